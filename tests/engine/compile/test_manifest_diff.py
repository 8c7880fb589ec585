from axiom_tui.engine.compile.manifest_diff import diff_manifests
from axiom_tui.model.digests import sha256_hex
from tests.support.projects import sealed


def test_only_content_counts(root):
    old = sealed(root, "old", {"gone": "1", "edit": "1", "drop": "1", "mode": "1"})
    files = {"new": None, "edit": "2", "drop": None, "mode": "1"}
    new = sealed(root, "new", files, executable=["mode"])
    assert diff_manifests(old.manifest, new.manifest).to_wire() == {
        "added": ["new"],
        "removed": ["gone"],
        "changed": [
            {"path": "drop", "from": sha256_hex(b"1"), "to": None},
            {"path": "edit", "from": sha256_hex(b"1"), "to": sha256_hex(b"2")},
        ],
    }
