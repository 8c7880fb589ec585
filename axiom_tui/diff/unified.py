"""A change as a unified diff, which is what a model reads best."""

from collections.abc import Iterable, Iterator
from io import BytesIO

from axiom_tui.diff.edits import LineEdit, line_edits
from axiom_tui.model.bundle import is_plain_text

_CONTEXT = 3
_CUT = "\n[The diff is cut here.]\n"


def unified_diff(files: Iterable[tuple[str, bytes | None, bytes | None]], most_bytes: int) -> str:
    """From each file's path, old content and new content."""
    diff = bytearray()
    for path, old, new in files:
        for line in _file_lines(path.encode(), old, new):
            diff += line
            if len(diff) > most_bytes:
                return diff[: most_bytes - len(_CUT)].decode(errors="ignore") + _CUT
    return diff.decode()


def _file_lines(path: bytes, old: bytes | None, new: bytes | None) -> Iterator[bytes]:
    if old == new:
        return
    old_name = b"/dev/null" if old is None else b"a/" + path
    new_name = b"/dev/null" if new is None else b"b/" + path
    if not (is_plain_text(old or b"") and is_plain_text(new or b"")):
        yield b"Binary files %b and %b differ\n" % (old_name, new_name)
        return
    yield b"--- %b\n+++ %b\n" % (old_name, new_name)
    yield from hunk_lines(old or b"", new or b"")


def hunk_lines(old: bytes, new: bytes) -> Iterator[bytes]:
    old_lines, new_lines = BytesIO(old).readlines(), BytesIO(new).readlines()
    for hunk in _hunks(line_edits(old_lines, new_lines)):
        yield from _lines_of_hunk(hunk, old_lines, new_lines)


def _hunks(edits: list[LineEdit]) -> list[list[LineEdit]]:
    hunks: list[list[LineEdit]] = []
    for edit in edits:
        if hunks and edit.old_start - hunks[-1][-1].old_end <= 2 * _CONTEXT:
            hunks[-1].append(edit)
        else:
            hunks.append([edit])
    return hunks


def _lines_of_hunk(hunk: list[LineEdit], old: list[bytes], new: list[bytes]) -> Iterator[bytes]:
    first, last = hunk[0], hunk[-1]
    before, after = min(_CONTEXT, first.old_start), min(_CONTEXT, len(old) - last.old_end)
    old_range = _range(first.old_start - before, last.old_end + after)
    new_range = _range(first.new_start - before, last.new_end + after)
    yield b"@@ -%b +%b @@\n" % (old_range, new_range)
    position = first.old_start - before
    for edit in hunk:
        yield from _marked(b" ", old[position : edit.old_start])
        yield from _marked(b"-", old[edit.old_start : edit.old_end])
        yield from _marked(b"+", new[edit.new_start : edit.new_end])
        position = edit.old_end
    yield from _marked(b" ", old[position : position + after])


def _range(start: int, end: int) -> bytes:
    """An empty range names the line before it."""
    return b"%d,%d" % (start + 1 if end > start else start, end - start)


def _marked(mark: bytes, lines: list[bytes]) -> Iterator[bytes]:
    for line in lines:
        ending = b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n"
        yield mark + line + ending
