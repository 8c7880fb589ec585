"""Narrows an edit of very long lines down to the places in them that changed.

The lines are cut anew, so that what the two versions share becomes unchanged pieces. Those fold
away like unchanged lines, and each place that changed is a hunk of its own.
"""

import re
from collections.abc import Iterator
from io import BytesIO
from itertools import accumulate
from typing import NamedTuple

from axiom_tui.diff.edits import LineEdit, common_ends, line_edits
from axiom_tui.diff.side import Side, cut_near, pieces

_MARGIN_BYTES = 24
_SHORTEST_FOLD_BYTES = 100
# Past this many bytes in a file, only the common start and end of an edit are looked for.
_MOST_COMPARED_BYTES = 1_000_000
_WORD = re.compile(rb"\w{1,32}\W?|\W")


class _Shared(NamedTuple):
    """Bytes that both versions have, by where they start in each."""

    old: int
    new: int
    length: int


def narrowed(old: Side, new: Side, edits: list[LineEdit]) -> list[LineEdit]:
    """The same change in smaller edits. Both sides get the pieces that those refer to."""
    old_lines: list[bytes] = []
    new_lines: list[bytes] = []
    found: list[LineEdit] = []

    def keep(unchanged: list[bytes]) -> None:
        old_lines.extend(unchanged)
        new_lines.extend(unchanged)

    def change(removed: list[bytes], added: list[bytes]) -> None:
        old_start, new_start = len(old_lines), len(new_lines)
        old_lines.extend(removed)
        new_lines.extend(added)
        if removed or added:
            found.append(LineEdit(old_start, len(old_lines), new_start, len(new_lines)))

    position, budget = 0, _MOST_COMPARED_BYTES
    for edit in edits:
        keep(old.lines[position : edit.old_start])
        position = edit.old_end
        removed = old.lines[edit.old_start : edit.old_end]
        added = new.lines[edit.new_start : edit.new_end]
        if not (_holds_a_long_line(old, edit[:2]) and _holds_a_long_line(new, edit[2:])):
            change(removed, added)
            continue
        before, after = b"".join(removed), b"".join(added)
        old_at = new_at = 0
        shared, cost = _shared_in(before, after, budget)
        budget -= cost
        for fold in _folds(before, after, shared):
            change(_entries(before[old_at : fold.old]), _entries(after[new_at : fold.new]))
            old_at, new_at = fold.old + fold.length, fold.new + fold.length
            keep(_entries(before[fold.old : old_at]))
        change(_entries(before[old_at:]), _entries(after[new_at:]))
    keep(old.lines[position:])
    old.set_pieces(old_lines)
    new.set_pieces(new_lines)
    return found


def _holds_a_long_line(side: Side, span: tuple[int, int]) -> bool:
    return any(map(side.is_long, range(*span)))


def _entries(content: bytes) -> list[bytes]:
    return [piece for line in BytesIO(content).readlines() for piece in pieces(line)]


def _shared_in(before: bytes, after: bytes, budget: int) -> tuple[list[_Shared], int]:
    """In order, and how many bytes were compared word by word."""
    head, tail = common_ends(before, after)
    old, new = before[head : len(before) - tail], after[head : len(after) - tail]
    changes = [LineEdit(head, head + len(old), head, head + len(new))]
    cost = len(old) + len(new)
    if min(len(old), len(new)) < _SHORTEST_FOLD_BYTES or cost > budget:
        cost = 0
    else:
        changes = list(_changed_words(old, new, head))
    shared, old_at, new_at = [], 0, 0
    for each in changes:
        shared.append(_Shared(old_at, new_at, each.old_start - old_at))
        old_at, new_at = each.end
    return [*shared, _Shared(old_at, new_at, len(before) - old_at)], cost


def _changed_words(old: bytes, new: bytes, origin: int) -> Iterator[LineEdit]:
    """As edits whose ends count bytes, from `origin` on."""
    old_words, new_words = _WORD.findall(old), _WORD.findall(new)
    old_offsets = [*accumulate(map(len, old_words), initial=origin)]
    new_offsets = [*accumulate(map(len, new_words), initial=origin)]
    for old_start, old_end, new_start, new_end in line_edits(old_words, new_words):
        removed = b"".join(old_words[old_start:old_end])
        added = b"".join(new_words[new_start:new_end])
        if removed == added:  # a very long word that was only cut differently
            continue
        head, tail = common_ends(removed, added)
        yield LineEdit(
            old_offsets[old_start] + head,
            old_offsets[old_end] - tail,
            new_offsets[new_start] + head,
            new_offsets[new_end] - tail,
        )


def _folds(before: bytes, after: bytes, shared: list[_Shared]) -> Iterator[_Shared]:
    """What is long enough to fold, less a margin by which each change can be placed."""
    for old, new, length in shared:
        start, end = old, old + length
        if (old, new) != (0, 0):
            start = cut_near(before, min(start + _MARGIN_BYTES, end))
        if (end, new + length) != (len(before), len(after)):
            end = cut_near(before, max(end - _MARGIN_BYTES, start))
        if end - start >= _SHORTEST_FOLD_BYTES:
            yield _Shared(start, new + start - old, end - start)
