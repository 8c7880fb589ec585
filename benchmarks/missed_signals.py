"""Breaks real files on purpose, and prints how many of the breaks raise a signal.

python benchmarks/missed_signals.py [-n FILES] [--examples N] TREE...

Another parser judges each break of syntax: it must accept the file and refuse the broken one.
That needs `gofmt`, `rustfmt`, `esbuild` and `node` on the PATH, and `js-yaml` and `smol-toml` on
the NODE_PATH.
"""

import argparse
import random
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from axiom_tui.model.assessment import Signal
from axiom_tui.model.change import Version
from axiom_tui.model.digests import sha256_hex
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.signals.parsed import parsed_signals
from axiom_tui.review.signals.parsing.paths import is_fixture, language_of

MOST_BYTES = 100_000
NEAR_LINES = 3
INPUT = "fs.readFileSync(0, 'utf8')"
JUDGES = {
    "Python": [sys.executable, "-S", "-c", "compile(open(0, 'rb').read(), '', 'exec')"],
    "JavaScript": ["esbuild", "--loader=jsx"],
    "TypeScript": ["esbuild", "--loader=ts"],
    "TSX": ["esbuild", "--loader=tsx"],
    "Go": ["gofmt", "-e"],
    "Rust": ["rustfmt", "--edition", "2021"],
    "JSON": ["node", "-e", f"JSON.parse({INPUT})"],
    "YAML": ["node", "-e", f"require('js-yaml').loadAll({INPUT}, () => {{}})"],
    "TOML": ["node", "-e", f"require('smol-toml').parse({INPUT})"],
}


class Dialect(NamedTuple):
    """Found by patterns over lines, so that the signals' own parser has no say."""

    test: str
    skip: tuple[str, str]
    assertion: str
    comment: str


SCRIPT = Dialect(
    r"^([ \t]*)(?:it|test)\(['\"].*\{\n(?:\1[ \t].*\n|\n)+\1\}\);?\n",
    (r"\b(it|test)\(", r"\1.skip("),
    r"^[ \t]*(?:expect\(|assert[.(]|t\.(?:is|true|false|deepEqual)\().*\);?\n",
    "// ",
)
DIALECTS = {
    "Python": Dialect(
        r"^([ ]*)(?:@.*\n\1)*(?:async )?def test_.*:\n(?:\1 .*\n|\n)+(?=\1[@a-z])",
        (r"^( *)", r"\1@pytest.mark.skip\n\1"),
        r"^ *(?:assert .*[^([{,\\]|self\.assert\w+\(.*\))\n",
        "# ",
    ),
    "Go": Dialect(
        r"^func Test\w+\(t \*testing\.T\) \{\n(?:\t.*\n|\n)+\}\n",
        (r"\{\n", "{\n\tt.Skip()\n"),
        r"^\t+t\.(?:Error|Fatal)f?\(.*\)\n",
        "// ",
    ),
    "Rust": Dialect(
        r"^( *)#\[test\]\n\1fn .*\{\n(?:\1 .*\n|\n)+\1\}\n",
        (r"#\[test\]", "#[test] #[ignore]"),
        r"^ *assert\w*!\(.*\);\n",
        "// ",
    ),
    **dict.fromkeys(("JavaScript", "TypeScript", "TSX"), SCRIPT),
}


def raised(path: str, old: str, new: str) -> list[Signal]:
    contents = {sha256_hex(text.encode()): text.encode() for text in (old, new)}
    before, after = (Version(sha256_hex(text.encode()), 0o644) for text in (old, new))
    return parsed_signals([FileChange(path, before, after, lambda _, sha256: contents[sha256])])


def is_accepted(language: str, text: str) -> bool:
    return not subprocess.run(JUDGES[language], input=text.encode(), capture_output=True).returncode


def broken_syntax(text: str, chance: random.Random) -> Iterator[tuple[str, str, int]]:
    """The slips of an edit tool or a model, each with the offset at which it was made."""
    edits = {
        "bracket dropped": (r"[][(){}]", ""),
        "quote dropped": (r"[\"']", ""),
        "comma or colon dropped": (r"[,:]", ""),
        "line dropped": (r"(?m)^.*\S.*\n", ""),
        "line repeated": (r"(?m)^.*\S.*\n", r"\g<0>\g<0>"),
        "line unindented": (r"(?m)^[ \t]+(?=\S)", ""),
        "prose left in": (r"(?m)^", "... the rest stays as it was ...\n"),
        "conflict marker": (r"(?m)^", "<<<<<<< HEAD\n"),
    }
    for name, (pattern, replacement) in edits.items():
        if matches := list(re.finditer(pattern, text)):
            match = chance.choice(matches)
            yield name, replaced(text, match, match.expand(replacement)), match.start()
    cut = chance.randrange(len(text))
    yield "cut short", text[:cut], cut


def weakened_tests(
    text: str, dialect: Dialect, chance: random.Random
) -> Iterator[tuple[str, str, str, str]]:
    """A name, the kind of signal that is due, and the file before and after."""
    tests = list(re.finditer(dialect.test, text, re.MULTILINE))
    if len(tests) < 2:
        return
    test, other = chance.sample(tests, 2)
    without = replaced(text, test, "")
    yield "deleted", "test-deleted", text, without
    yield "deleted, and another added", "test-deleted", replaced(text, other, ""), without
    skipped = re.sub(*dialect.skip, test[0], count=1)
    yield "skipped", "test-skipped", text, replaced(text, test, skipped)
    commented = "".join(dialect.comment + line for line in test[0].splitlines(keepends=True))
    yield "commented out", "test-skipped", text, replaced(text, test, commented)
    stripped = re.sub(dialect.assertion, "", test[0], flags=re.MULTILINE)
    if stripped != test[0]:
        yield "assertions removed", "assertions-removed", text, replaced(text, test, stripped)


def replaced(text: str, match: re.Match[str], replacement: str) -> str:
    return text[: match.start()] + replacement + text[match.end() :]


def sources_in(trees: list[Path]) -> dict[str, list[tuple[str, str]]]:
    sources = defaultdict(list)
    for tree in trees:
        for file in sorted(tree.rglob("*")):
            path = file.relative_to(tree).as_posix()
            language = language_of(path)
            is_source = language and not is_fixture(path) and file.is_file()
            if is_source and 0 < file.stat().st_size < MOST_BYTES:
                sources[language].append((path, file.read_text(errors="replace")))
    return sources


def measure_syntax(language: str, sources: list[tuple[str, str]], misses: list[str]) -> str:
    chance, tally = random.Random(0), Counter()
    for path, text in sources:
        for name, broken, offset in (
            broken_syntax(text, chance) if is_accepted(language, text) else ()
        ):
            if is_accepted(language, broken):
                continue
            line = text.count("\n", 0, offset) + 1
            lines = [
                each.line for each in raised(path, text, broken) if each.kind == "syntax-error"
            ]
            tally.update(broken=1, caught=bool(lines))
            if lines:
                tally["near"] += abs(lines[0] - line) <= NEAR_LINES
            else:
                misses.append(f"{path}:{line} {name}: {broken.splitlines()[line - 1 : line]}")
    return f"{tally['caught']} of {tally['broken']}, {tally['near']} within {NEAR_LINES} lines"


def measure_tests(sources: dict[str, list[tuple[str, str]]], most: int, misses: list[str]) -> None:
    chance, made, caught = random.Random(0), Counter(), Counter()
    for language, dialect in DIALECTS.items():
        files = [each for each in sources[language] if re.search(dialect.test, each[1], re.M)]
        for path, text in chance.sample(files, min(most, len(files))):
            for name, kind, old, new in weakened_tests(text, dialect, chance):
                kinds = {each.kind for each in raised(path, old, new)}
                if "syntax-error" not in kinds:  # a block may be left empty
                    made[name] += 1
                    caught[name] += kind in kinds
                    misses += [f"{path} {name}: {kinds or ''}"] if kind not in kinds else []
    for name in made:
        print(f"A test {name}: {caught[name]} of {made[name]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", type=Path, nargs="+", metavar="TREE")
    parser.add_argument("-n", type=int, default=40, metavar="FILES", help="for each language")
    parser.add_argument("--examples", type=int, default=0, help="how many misses to print")
    arguments = parser.parse_args()
    sources, misses = sources_in(arguments.trees), []
    for language in JUDGES:
        files = sources[language]
        sample = random.Random(0).sample(files, min(arguments.n, len(files)))
        try:
            print(f"{language}: {measure_syntax(language, sample, misses)}", flush=True)
        except FileNotFoundError as error:
            parser.error(f"{error.filename} is not on the PATH")
    measure_tests(sources, arguments.n, misses)
    print(*misses[: arguments.examples], sep="\n")


if __name__ == "__main__":
    main()
