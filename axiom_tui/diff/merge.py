"""Three-way merge of bytes, line by line."""

from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple

from axiom_tui.diff.edits import LineEdit, line_edits

_OPENING, _CLOSING = b"<<<<<<< ", b">>>>>>> "


class Merged(NamedTuple):
    content: bytes | None
    """With markers where lines conflict. None is an absent file."""
    conflicts: int = 0


def merge(
    base: bytes | None,
    ours: bytes | None,
    theirs: bytes | None,
    labels: tuple[str, str] | None,
    joins_neighbours: bool = False,
) -> Merged:
    """A binary file, or one that only one side deleted, conflicts as a whole and stays `ours`.

    Without `labels` for the markers, each conflict is counted and goes to `theirs`.
    As in git, edits on neighbouring lines conflict, unless it `joins_neighbours`.
    """
    if base == ours:
        return Merged(theirs)
    if theirs in (base, ours):
        return Merged(ours)
    if ours is None or theirs is None or any(b"\0" in each for each in (base or b"", ours, theirs)):
        return Merged(ours if labels else theirs, conflicts=1)
    original, *sides = (BytesIO(each).readlines() for each in (base or b"", ours, theirs))
    parts, position, conflicts = [], 0, 0
    touching = range(len(original) + 1)
    if joins_neighbours:  # but nothing can follow a last line that has no line break
        is_open = any(side and not side[-1].endswith(b"\n") for side in sides)
        touching = touching[-1:] if is_open else range(0)
    for start, end, edits in _clusters([line_edits(original, side) for side in sides], touching):
        one, other = (_stretch(original, sides[n], edits[n], start, end) for n in (0, 1))
        parts += original[position:start]
        position = end
        if not edits[0] or not edits[1] or one == other:
            parts.append(one if edits[0] else other)
        else:
            conflicts += 1
            newline = b"\r\n" if b"\r\n" in ours else b"\n"
            parts.append(_marked(one, other, labels, newline) if labels else other)
    return Merged(b"".join([*parts, *original[position:]]), conflicts)


def has_markers(content: bytes, labels: tuple[str, str]) -> bool:
    """With either label on either side."""
    return any(
        mark + label.encode() in content for mark in (_OPENING, _CLOSING) for label in labels
    )


def _clusters(
    sides: list[list[LineEdit]], touching: range
) -> Iterator[tuple[int, int, tuple[list[LineEdit], list[LineEdit]]]]:
    """Stretches of the base, each with the edits of both sides that overlap in it.

    Edits that only meet count as overlapping at the places in `touching`.
    """
    in_order = sorted((edit, side) for side, edits in enumerate(sides) for edit in edits)
    index = 0
    while index < len(in_order):
        start, end = in_order[index][0][:2]
        cluster: tuple[list[LineEdit], list[LineEdit]] = [], []
        while index < len(in_order):
            edit, side = in_order[index]
            meets = edit.old_start == end and end in touching
            if not (edit.old_start < end or edit[:2] == (start, end) or meets):
                break
            cluster[side].append(edit)
            end, index = max(end, edit.old_end), index + 1
        yield start, end, cluster


def _stretch(
    base: list[bytes], side: list[bytes], edits: list[LineEdit], start: int, end: int
) -> bytes:
    """What one side has in place of `base[start:end]`."""
    if not edits:
        return b"".join(base[start:end])
    first, last = edits[0], edits[-1]
    lines_before, lines_after = first.old_start - start, end - last.old_end
    return b"".join(side[first.new_start - lines_before : last.new_end + lines_after])


def _marked(ours: bytes, theirs: bytes, labels: tuple[str, str], newline: bytes) -> bytes:
    def ended(text: bytes) -> bytes:
        return text if not text or text.endswith(b"\n") else text + newline

    opening, closing = _OPENING + labels[0].encode(), _CLOSING + labels[1].encode()
    return b"".join(map(ended, [opening, ours, b"=======", theirs, closing]))
