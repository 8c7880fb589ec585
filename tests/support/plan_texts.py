"""One plan, written in each format."""

import json

DOCUMENT = {
    "apiVersion": "axiom.dev/v2",
    "kind": "Plan",
    "name": "greet",
    "intent": "2026-01-31",
    "capabilities": ["fs"],
    "metadata": {"on": "no", "sizes": [1, 2.5, None, True]},
    "checks": [{"id": "plan", "predicate": "manifest.noDeletes", "params": {}}],
    "artifacts": [
        {"path": "run", "mode": "0755", "source": {"type": "inline", "content": "é // x\n END\n"}},
        {
            "path": "a",
            "op": "overwrite",
            "source": {
                "type": "patch",
                "format": "unified",
                "preImage": "absent",
                "body": "@@ -0,0 +1 @@\n+a\n",
            },
        },
    ],
}
YAML = """\
apiVersion: axiom.dev/v2
kind: Plan
name: greet
intent: 2026-01-31
capabilities: [fs]
metadata: {on: no, sizes: [0x1, 2.5, ~, true]}
checks:
  - {id: plan, predicate: manifest.noDeletes, params: {}}
artifacts:
  - path: run
    mode: 0755
    source:
      type: inline
      content: |
        é // x
         END
  - path: a
    op: overwrite
    source:
      type: patch
      format: unified
      preImage: absent
      body: |
        @@ -0,0 +1 @@
        +a
"""
AXM = """\
// A comment
axiom "2"
plan greet {
  intent "2026-01-31" /* and another */
  capabilities [fs]
  meta {"on": "no", "sizes": [1.0, 2.5, null, true]}
  check plan using manifest.noDeletes
  artifact "run" {
    mode 0755
    inline <<END
é // x
 END

END
  }
  artifact "a" {
    op overwrite
    patch unified absent <<END
@@ -0,0 +1 @@
+a
END
  }
}
"""
TEXTS = {"json": json.dumps(DOCUMENT, indent=2, ensure_ascii=False), "yaml": YAML, "axm": AXM}
