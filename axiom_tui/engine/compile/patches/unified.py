"""The unified format, as `diff -u` and `git diff` write it."""

import re
from itertools import pairwise, takewhile

from axiom_tui.engine.compile.patches.hunks import Hunk, bad_hunk, bad_line, is_hunk_line
from axiom_tui.model.errors import AxiomError, Code

_HEADER = re.compile(
    r"@@ -(?P<start>\d{1,15})(?:,(?P<old>\d{1,15}))? \+\d{1,15}(?:,(?P<new>\d{1,15}))? @@", re.ASCII
)
_HEADER_FORM = "`@@ -START,COUNT +START,COUNT @@`"
_NO_NEWLINE_MARK = "\\"


def parse(lines: list[str]) -> list[Hunk]:
    starts = [index for index, line in enumerate(lines) if line.startswith("@@")]
    if not starts:
        raise AxiomError(Code.PATCH_FORMAT, f"it has no hunk. Start each with {_HEADER_FORM}.")
    return [
        _read_hunk(Hunk(number, start + 1), lines[start], lines[start + 1 : end])
        for number, (start, end) in enumerate(pairwise([*starts, len(lines)]), start=1)
    ]


def _read_hunk(hunk: Hunk, header_line: str, body: list[str]) -> Hunk:
    header = _HEADER.match(header_line)
    if header is None:
        raise bad_hunk(hunk, f"has a faulty header. Write it as {_HEADER_FORM}.")
    old_count, new_count = int(header["old"] or 1), int(header["new"] or 1)
    for patch_line, line in enumerate(body, start=hunk.patch_line + 1):
        has_all_old_lines = len(hunk.old) >= old_count
        if line.startswith(_NO_NEWLINE_MARK) or (line == "" and has_all_old_lines):
            continue
        if has_all_old_lines and line.startswith(("--- ", "diff ")):
            raise bad_line(patch_line, "starts a second file. Give each file its own artifact.")
        if not is_hunk_line(line):
            raise bad_line(patch_line, "must start with a space, `-` or `+`.")
        hunk.take(line)
    if (len(hunk.old), len(hunk.new)) != (old_count, new_count):
        raise bad_hunk(
            hunk,
            f"has {len(hunk.old)} old and {len(hunk.new)} new lines, but its header says "
            f"{old_count} and {new_count}. Correct the counts.",
        )
    # The header's start includes the leading context already, yet AXIOM subtracts it.
    # Choosing another of several matches would give another digest.
    leading_context = list(takewhile(lambda line: line[:1] in ("", " "), body))
    hunk.near = int(header["start"]) - 1 - len(leading_context)
    return hunk
