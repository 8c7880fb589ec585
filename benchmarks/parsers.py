"""Time at four times the size over time at the size, for hostile inputs. Linear is 4, quadratic 16.

Run it with `python -m benchmarks.parsers [WORD]`, where WORD picks cases by name.
"""

import json
import math
import random
import sys
import time
import timeit
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from axiom_tui.engine.checks.secrets import find_secrets
from axiom_tui.engine.compile.compiler import compile_plan
from axiom_tui.engine.compile.formats.read import read_plan
from axiom_tui.engine.compile.patches.apply import apply_patch
from axiom_tui.model.digests import digest_of
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.plan import PatchFormat
from axiom_tui.store.bundles import parse_bundle

Work = Callable[[], object]
Case = Callable[[int], Work]

SIZE = 2000
ROUNDS = 3
WORST_LINEAR_RATIO = 8
AXM_HEAD = 'axiom "2" plan p { intent "" '
JSON_HEAD = '{"apiVersion": "axiom.dev/v2", "kind": "Plan", "name": "p", "intent": "", '
YAML_HEAD = "apiVersion: axiom.dev/v2\nkind: Plan\nname: p\nintent: ''\n"


def numbered(template: str, count: int) -> str:
    return "".join(template.replace("#", str(number)) for number in range(count))


def patch(format: PatchFormat, text: str, body: str) -> Work:
    if format == "v4a":
        body = f"*** Begin Patch\n*** Update File: f\n{body}*** End Patch\n"
    return partial(apply_patch, text, format, body, "f")


def block(old: str) -> str:
    return f"<<<<<<< SEARCH\n{old}=======\n>>>>>>> REPLACE\n"


def removal(start: int, lines: int) -> str:
    return f"@@ -{start},{lines} +{start},0 @@\n" + "-a\n" * lines


def equal_lines(size: int) -> Work:
    return patch("unified", "a\n" * size * 10, "".join(removal(n * 9 + 1, 3) for n in range(size)))


def nested_hunks(size: int) -> Work:
    hunks = [removal(1, length) for length in range(1, math.isqrt(size * 20))]
    return patch("unified", "a\n" * size * 20, "".join(hunks))


def far_hints(size: int) -> Work:
    text = numbered("#\n", size) + "a\n" * size * 20 + numbered("#\n", size)
    return patch("unified", text, numbered(f"@@ -{size * 5} +1,0 @@\n-#\n", size))


def two_kinds_of_line(size: int) -> Work:
    choose = random.Random(0).choices
    runs = ["".join(choose(["a\n", "b\n"], k=40)) for _ in range(size // 2)]
    return patch("search-replace", "".join(runs), "".join(map(block, runs)))


def plan(name: str, text: str) -> Work:
    return partial(read_plan, text.encode(), name)


def bundle(**changes: object) -> Work:
    document = JSON_HEAD + '"artifacts": [{"path": "f", "op": "delete"}]}'
    wire = compile_plan(read_plan(document.encode()), None).bundle.to_wire()
    wire["manifest"] |= {key: value for key, value in changes.items() if key != "blobs"}
    wire["blobs"] = changes.get("blobs", {})
    return partial(parse_bundle, json.dumps(wire).encode(), "The bundle")


def checks(count: int, params: object) -> list[object]:
    return [{"id": f"{n:09}", "predicate": "a.b", "params": params} for n in range(count)]


def secrets(piece: bytes, head: bytes = b"") -> Case:
    return lambda size: partial(find_secrets, head + piece * (size * 100 // len(piece)), pii=True)


CASES: dict[str, Case] = {
    "unified: equal lines": equal_lines,
    "unified: hunks that contain each other": nested_hunks,
    "unified: far line numbers": far_hints,
    "unified: a long near miss": lambda n: patch(
        "unified", ("a\n" * (n * 10 - 1) + "b\n") * 4, removal(1, n * 10)
    ),
    "v4a: anchors": lambda n: patch(
        "v4a", numbered("#\n" + "a\n" * 10, n), numbered("@@ #\n+b\n", n)
    ),
    "v4a: common context": lambda n: patch(
        "v4a", numbered("a\n" * 10 + "#\n", n), numbered("@@\n a\n a\n-#\n", n)
    ),
    "search-replace: two kinds of line": two_kinds_of_line,
    "search-replace: never closed": lambda n: patch(
        "search-replace", "", "<<<<<<< SEARCH\n" * n * 50
    ),
    "axm: artifacts": lambda n: plan(
        "p.axm", AXM_HEAD + numbered('artifact "f#" { inline <<T\na\nT\n}', n // 4) + "}"
    ),
    "axm: open heredoc": lambda n: plan(
        "p.axm", AXM_HEAD + 'artifact "f" { inline ' + "<<T\nTT\n" * n * 50
    ),
    "axm: open comments": lambda n: plan("p.axm", AXM_HEAD + "/* " * n * 100),
    "axm: open string": lambda n: plan("p.axm", AXM_HEAD + 'meta {"' + '\\"' * n * 100),
    "axm: nesting": lambda n: plan("p.axm", AXM_HEAD + 'meta {"a":' + "[" * n + "]" * n + "}}"),
    "yaml: keys": lambda n: plan("p.yaml", YAML_HEAD + numbered("k#: 1\n", n)),
    "yaml: one line": lambda n: plan("p.yaml", "[" + "[a], " * n + "]"),
    "yaml: aliases": lambda n: plan("p.yaml", "- &a [a, b]\n" + "- &a [*a, *a]\n" * n),
    "yaml: repeated alias": lambda n: plan("p.yaml", "- &a [a, b]\n" + "- *a\n" * n),
    "yaml: nesting": lambda n: plan("p.yaml", "[" * n),
    "yaml: repeated nesting": lambda n: plan("p.yaml", f"- {'[' * 250}{']' * 250}\n" * (n // 1000)),
    "yaml: block text": lambda n: plan("p.yaml", "a: |\n" + "  a\n\n" * n * 10),
    "yaml: digits": lambda n: plan("p.yaml", "1" * n * 100 + "x"),
    "json: faults": lambda n: plan("p.json", JSON_HEAD + numbered('"k#": [1], ', n) + '"z": 0}'),
    "json: late infinity": lambda n: plan("p.json", "[" + '"\\"", 1, ' * n * 10 + "1e999]"),
    "bundle: checks": lambda n: bundle(checks=checks(n, {"😀": 0.5})),
    "bundle: faults": lambda n: bundle(checks=[{"x": 1}] * n),
    "bundle: long path": lambda n: bundle(preImage=[{"path": "/ " * n * 50, "sha256": "absent"}]),
    "bundle: combining marks": lambda n: bundle(
        preImage=[{"path": "a" + "\u0301\u0316" * n * 10, "sha256": "absent"}]
    ),
    "bundle: blobs": lambda n: bundle(
        blobs={digest_of(b"%d" % i): {"encoding": "utf8", "data": str(i)} for i in range(n)}
    ),
    "secrets: token starts": secrets(b"eyJ"),
    "secrets: key headers": secrets(b"-----BEGIN A "),
    "secrets: one key header": secrets(b"PRIVATE KEY ", head=b"-----BEGIN "),
    "secrets: names": secrets(b"token= new token"),
    "secrets: open value": secrets(b"pwd=", head=b'pwd="'),
    "secrets: exempt values": secrets(b'pwd="example '),
    "secrets: host": secrets(b"a.1", head=b"a@"),
    "secrets: host labels": secrets(b".aa1", head=b"a@"),
    "secrets: at signs": secrets(b"a@a"),
    "secrets: digits": secrets(b"1 "),
}


def seconds(work: Work) -> float:
    """Processor time without garbage collection, which would make the ratios jump."""

    def attempt() -> None:
        with suppress(AxiomError):
            work()

    return min(timeit.repeat(attempt, timer=time.process_time, repeat=ROUNDS, number=1))


def main(word: str = "") -> int:
    ratios = []
    for name, case in CASES.items():
        if word in name:
            small, large = seconds(case(SIZE)), seconds(case(4 * SIZE))
            ratios.append(large / small)
            print(f"{name:40} {small * 1000:8.1f} ms {large * 1000:8.1f} ms {ratios[-1]:5.1f}")
    return int(any(ratio > WORST_LINEAR_RATIO for ratio in ratios))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
