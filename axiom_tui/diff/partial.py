"""Leaving some of a file's changed lines out."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

from axiom_tui.diff.edits import LineEdit
from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.rows import Row
from axiom_tui.diff.side import Side

_Line = tuple[Side, int]


def can_pick(diff: FileDiff) -> bool:
    """Whether lines of both sides can stand in one file."""
    same_encoding = not diff.old.present or diff.old.encoding == diff.new.encoding
    return diff.new.present and not diff.binary and same_encoding


def without(diff: FileDiff, unwanted: Iterable[Row]) -> bytes:
    """The new side, in which these rows' lines are neither removed nor added."""
    rows = list(unwanted)
    kept, dropped = {row.old for row in rows}, {row.new for row in rows}
    lines: list[_Line] = []
    position = 0
    for edit in diff.edits:
        lines += [(diff.new, index) for index in range(position, edit.new_start)]
        lines += _picked(diff, edit, kept, dropped)
        position = edit.new_end
    lines += [(diff.new, index) for index in range(position, len(diff.new.lines))]
    newline = b"\r\n" if (diff.new.newline or diff.old.newline) == "CRLF" else b"\n"
    ended = [_ended(line, newline) for line in lines[:-1]]
    return diff.new.encoded(ended + [side.lines[index] for side, index in lines[-1:]])


def _picked(
    diff: FileDiff, edit: LineEdit, kept: set[int | None], dropped: set[int | None]
) -> Iterator[_Line]:
    old, new = range(edit.old_start, edit.old_end), range(edit.new_start, edit.new_end)
    is_touched = not (kept.isdisjoint(old) and dropped.isdisjoint(new))
    if is_touched and (any(map(diff.old.is_piece, old)) or any(map(diff.new.is_piece, new))):
        kept, dropped = set(old), set(new)  # half of a very long line is no line
    for before, after in zip_longest(old, new):
        if before is not None and before in kept:
            yield diff.old, before
        if after is not None and after not in dropped:
            yield diff.new, after


def _ended(line: _Line, newline: bytes) -> bytes:
    """A side's last line may lack the break that it needs now that another follows."""
    side, index = line
    content = side.lines[index]
    is_last = index == len(side.lines) - 1
    return content + newline if is_last and not content.endswith(b"\n") else content
