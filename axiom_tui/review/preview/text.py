"""A diff as text that is safe to print, and users' text as Markdown in which it stays text."""

import re
from collections.abc import Callable, Iterable, Iterator

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.rows import Row, Rows
from axiom_tui.diff.visible import visible
from axiom_tui.review.preview.file_change import FileChange

Paint = Callable[[str, str | None], str]
"""Gives text a colour, by name."""

_CONTEXT_LINES = 3
_SIGN_COLOURS = {"+": "green", "-": "red", " ": None}


def _unpainted(text: str, colour: str | None) -> str:
    return text


def diff_lines(files: Iterable[FileChange], paint: Paint = _unpainted) -> Iterator[str]:
    for file in files:
        diff = file.load()
        notes = f" ({', '.join(file.notes)})" if file.notes else ""
        header = f"{file.letter} {visible(file.title)}{notes}  +{diff.added} -{diff.removed}"
        yield ""
        yield paint(header, "bold")
        yield from (f"! {line}" for line in [file.missing, *diff.summaries] if line)
        yield from content_lines(diff, paint)


def diff_text(files: Iterable[FileChange]) -> str:
    """The same diff for a document."""
    return "".join(f"{line}\n" for line in diff_lines(files)).removeprefix("\n")


def content_lines(diff: FileDiff, paint: Paint = _unpainted) -> Iterator[str]:
    rows = Rows(diff, _CONTEXT_LINES, split=False)
    width = len(str(max(diff.old.line_count, diff.new.line_count)))
    for row in rows:
        if row.kind == "hunk":
            heading = visible(rows.heading(row).strip())
            gap = f"@@ {diff.unchanged(row.new or 0, row.hidden)} @@ {heading}"
            yield paint(gap.rstrip(), "cyan")
        else:
            yield _content_line(diff, row, width, paint)


def _content_line(diff: FileDiff, row: Row, width: int, paint: Paint) -> str:
    old = diff.number(diff.old, row.old) if row.old is not None else None
    new = diff.number(diff.new, row.new) if row.new is not None else None
    sign = " " if row.kind == "same" else "-" if row.new is None else "+"
    side, index = (diff.old, row.old or 0) if row.new is None else (diff.new, row.new)
    text = visible(side.text(index)) + diff.ending(side, index)
    return f"{old or '':>{width}} {new or '':>{width}} {paint(sign + text, _SIGN_COLOURS[sign])}"


_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~#$]")


def plain(text: str) -> str:
    """For one line, also in a table."""
    return _SPECIAL.sub(r"\\\g<0>", visible(" ".join(text.splitlines())))


def fenced(text: str, language: str = "") -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(longest + 1, 3)
    return "\n".join([fence + language, text.rstrip("\r\n"), fence])
