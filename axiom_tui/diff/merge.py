"""Three-way merge of bytes, line by line. Unlike in git, edits on neighbouring lines merge."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple

from axiom_tui.diff.edits import LineEdit, line_edits

OPENING, DIVIDER, CLOSING = b"<<<<<<< ", b"=======", b">>>>>>> "

Labels = tuple[str, str]
"""What to call our side and theirs."""


class Conflict(NamedTuple):
    base: bytes
    ours: bytes
    theirs: bytes
    ours_lines: range
    """Where `ours` stands in our file, counted from 0."""
    theirs_lines: range

    def marked(self, labels: Labels, newline: bytes) -> bytes:
        opening, closing = marker(OPENING, labels[0]), marker(CLOSING, labels[1])
        pieces = opening, self.ours, DIVIDER, self.theirs, closing
        return b"".join(ended(each, newline) for each in pieces)


class Merge(NamedTuple):
    """Ours is what is there, and theirs is the change that comes to it. None is an absent file."""

    ours: bytes | None
    theirs: bytes | None
    parts: list[bytes | Conflict] | None
    """None if the result is an absent file, or if the file conflicts as a whole."""
    is_whole: bool = False
    """Whether it conflicts with no lines to merge, so that one side has to be chosen."""
    joined: tuple[range, ...] = ()
    """The lines of the result, from 0, in which edits of the two sides meet."""
    converted_to: bytes | None = None
    """The line ending to which one side converted the file. All the parts have it."""

    @property
    def conflicts(self) -> list[Conflict]:
        return [part for part in self.parts or () if isinstance(part, Conflict)]

    @property
    def is_clean(self) -> bool:
        return not (self.is_whole or self.conflicts)

    @property
    def newline(self) -> bytes:
        if self.converted_to:
            return self.converted_to
        return b"\r\n" if b"\r\n" in (self.ours or self.theirs or b"") else b"\n"

    def content(self, labels: Labels | None = None) -> bytes | None:
        """Without `labels` for the markers, each conflict goes to theirs.

        With them, a file that conflicts as a whole stays ours.
        """
        if self.is_whole:
            return self.ours if labels else self.theirs
        if self.parts is None:
            return None
        newline = self.newline

        def text(conflict: Conflict) -> bytes:
            return conflict.marked(labels, newline) if labels else conflict.theirs

        return b"".join(text(part) if isinstance(part, Conflict) else part for part in self.parts)


def three_way(base: bytes | None, ours: bytes | None, theirs: bytes | None) -> Merge:
    """A binary file, or one that only one side deleted, conflicts as a whole."""
    if base == ours or theirs in (base, ours):
        result = theirs if base == ours else ours
        return Merge(ours, theirs, None if result is None else [result])
    if ours is None or theirs is None or any(b"\0" in each for each in (base or b"", ours, theirs)):
        return whole_conflict(ours, theirs)
    texts = base or b"", ours, theirs
    bodies = [each.removeprefix(BOM_UTF8) for each in texts]
    # A conversion of the line endings belongs to the file, and is no edit of each line.
    endings = {ending for side in bodies[1:] if (ending := _conversion(bodies[0], side))}
    newline = endings.pop() if len(endings) == 1 else None
    original, *sides = (lines_of(_converted(each, newline) if newline else each) for each in bodies)
    parts, joined = (_compared(*sides), []) if base is None else _merged(original, sides)
    # A byte order mark belongs to the file, whatever becomes of its first line.
    in_base, in_ours, in_theirs = (each.startswith(BOM_UTF8) for each in texts)
    if in_theirs if in_ours == in_base else in_ours:
        parts.insert(0, BOM_UTF8)
    return Merge(ours, theirs, parts, joined=tuple(joined), converted_to=newline)


def whole_conflict(ours: bytes | None, theirs: bytes | None) -> Merge:
    return Merge(ours, theirs, None, is_whole=True)


def has_markers(content: bytes, labels: Labels) -> bool:
    """With either label on either side."""
    return any(marker(mark, label) in content for mark in (OPENING, CLOSING) for label in labels)


def marker(mark: bytes, label: str) -> bytes:
    """One line, whatever the label holds."""
    return mark + " ".join(label.split()).encode(errors="replace")


def lines_of(content: bytes) -> list[bytes]:
    """Only LF ends a line."""
    return BytesIO(content).readlines()


def ended(text: bytes, newline: bytes) -> bytes:
    return text if not text or text.endswith(b"\n") else text + newline


def _conversion(base: bytes, side: bytes) -> bytes | None:
    """The ending that all lines of the side have, if some of them had the other in the base."""
    newline = b"\r\n" if b"\r\n" in side else b"\n"
    if not _ends_all_lines(newline, side) or _ends_all_lines(newline, base):
        return None
    others = b"".join(line for line in lines_of(base) if not _ends_all_lines(newline, line))
    new_lines = set(lines_of(side)).difference(lines_of(base))
    return None if new_lines.isdisjoint(lines_of(_converted(others, newline))) else newline


def _ends_all_lines(newline: bytes, text: bytes) -> bool:
    return text.count(b"\r\n") == (text.count(b"\n") if newline == b"\r\n" else 0)


def _converted(text: bytes, newline: bytes) -> bytes:
    return re.sub(rb"\r?\n", newline, text)


def _merged(
    base: list[bytes], sides: list[list[bytes]]
) -> tuple[list[bytes | Conflict], list[range]]:
    parts: list[bytes | Conflict] = []
    joined: list[range] = []
    # Nothing can follow a last line that has no line break.
    is_open = any(side and not side[-1].endswith(b"\n") for side in sides)
    open_end = len(base) if is_open else None
    position = length = 0
    shifts = [0, 0]
    last_start = None
    for start, end, edits in _clusters([line_edits(base, side) for side in sides], open_end):
        spans = []
        for side in (0, 1):
            first = start + shifts[side]
            shifts[side] += sum(edit.new_count - edit.old_count for edit in edits[side])
            spans.append(range(first, end + shifts[side]))
        ours, theirs = (b"".join(sides[n][spans[n].start : spans[n].stop]) for n in (0, 1))
        parts.append(b"".join(base[position:start]))
        length += start - position
        result = range(length, length + len(spans[0 if edits[0] else 1]))
        if edits[0] and edits[1] and ours != theirs:
            parts.append(Conflict(b"".join(base[start:end]), ours, theirs, *spans))
            last_start = None
        else:
            parts.append(ours if edits[0] else theirs)
            if start == position and last_start is not None:
                is_chained = joined and joined[-1].stop == result.start
                joined.append(range(joined.pop().start if is_chained else last_start, result.stop))
            last_start = result.start
        position, length = end, result.stop
    return [*parts, b"".join(base[position:])], joined


def _compared(ours: list[bytes], theirs: list[bytes]) -> list[bytes | Conflict]:
    """Both sides made the file, so whatever differs between them conflicts."""
    parts: list[bytes | Conflict] = []
    position = 0
    for start, end, their_start, their_end in line_edits(ours, theirs):
        texts = b"".join(ours[start:end]), b"".join(theirs[their_start:their_end])
        parts.append(b"".join(ours[position:start]))
        parts.append(Conflict(b"", *texts, range(start, end), range(their_start, their_end)))
        position = end
    return [*parts, b"".join(ours[position:])]


def _clusters(
    sides: list[list[LineEdit]], open_end: int | None
) -> Iterator[tuple[int, int, tuple[list[LineEdit], list[LineEdit]]]]:
    """Stretches of the base, each with the edits of both sides that overlap in it.

    Edits that only meet count as overlapping at `open_end`.
    """
    in_order = sorted((edit, side) for side, edits in enumerate(sides) for edit in edits)
    index = 0
    while index < len(in_order):
        start, end = in_order[index][0][:2]
        cluster: tuple[list[LineEdit], list[LineEdit]] = [], []
        while index < len(in_order):
            edit, side = in_order[index]
            meets = edit.old_start == end == open_end
            if not (edit.old_start < end or edit[:2] == (start, end) or meets):
                break
            cluster[side].append(edit)
            end, index = max(end, edit.old_end), index + 1
        yield start, end, cluster
