"""A file with conflicts, and what a person has chosen for them so far."""

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from axiom_tui.diff.merge import (
    CLOSING,
    DIVIDER,
    OPENING,
    Conflict,
    Labels,
    Merge,
    ended,
    lines_of,
    marker,
)

Side = Literal["ours", "theirs"]

_WITH_UNDERLINED_HEADINGS = ".md", ".markdown", ".rst"


@dataclass(eq=False)
class Hunk:
    """One conflict. If it is the whole file, a side may be absent."""

    ours: bytes | None
    theirs: bytes | None
    labels: Labels
    base: bytes | None = None
    """None if it is not known."""
    chosen: tuple[Side, ...] = ()
    """The sides that stay, in their order."""

    def text_of(self, side: Side) -> bytes | None:
        return self.ours if side == "ours" else self.theirs

    def result(self, newline: bytes) -> bytes:
        texts = [text for side in self.chosen if (text := self.text_of(side))]
        return b"".join([*(ended(each, newline) for each in texts[:-1]), *texts[-1:]])

    def marked(self, newline: bytes) -> bytes:
        conflict = Conflict(b"", self.ours or b"", self.theirs or b"", range(0), range(0))
        return conflict.marked(self.labels, newline)


Parts = list[bytes | Hunk]


class Stray(NamedTuple):
    part: int
    line: int
    """Within that part, from 0."""


class ConflictedFile:
    def __init__(
        self,
        path: str,
        merge: Merge,
        labels: Labels,
        labels_of: Callable[[Conflict], Labels] | None = None,
        masked: bool = False,
        notes: tuple[str, str] = ("", ""),
    ) -> None:
        """`notes` describe the two sides of a file that conflicts as a whole."""
        self.path = path
        self.merge = merge
        self.masked = masked
        self.notes = notes
        self.is_whole = merge.is_whole
        self.newline = merge.newline
        self.parts: Parts = [Hunk(merge.ours, merge.theirs, labels)] if merge.is_whole else []
        for part in merge.parts or ():
            if isinstance(part, Conflict):
                named = labels_of(part) if labels_of else labels
                self.parts.append(Hunk(part.ours, part.theirs, named, part.base))
            else:
                self.parts.append(part)
        self.stray: Stray | None = None
        """The first marker that belongs to no whole conflict."""
        self.copy: Path | None = None
        """Where the editor saved it last."""
        self._labels = {each.labels for each in self.hunks} or {labels}
        self._before_edits: list[tuple[Parts, Stray | None]] = []
        self._own_markers: Counter[bytes] | None = None
        """The lines of its own that look like markers."""

    @classmethod
    def from_markers(
        cls, path: str, content: bytes, labels: Labels, masked: bool = False
    ) -> "ConflictedFile":
        """For a file in which an earlier merge left markers."""
        file = cls(path, Merge(content, content, [content]), labels, masked=masked)
        lines = lines_of(content)
        own = Counter(lines[number].strip() for number in file._like_markers(lines))
        opened, closed = (
            sum(
                own.pop(line)
                for line in [*own]
                if any(each in line for each in file._markers(mark))
            )
            for mark in (OPENING, CLOSING)
        )
        own[DIVIDER] -= max(opened, closed)
        file._own_markers = +own
        file._read(content, {})
        return file

    @property
    def hunks(self) -> list[Hunk]:
        return [part for part in self.parts if isinstance(part, Hunk)]

    @property
    def is_resolved(self) -> bool:
        return self.stray is None and all(each.chosen for each in self.hunks)

    @property
    def is_edited(self) -> bool:
        return bool(self._before_edits)

    @property
    def side(self) -> Side | None:
        """What was chosen for a file that conflicts as a whole."""
        return next(iter(self.hunks[0].chosen), None) if self.is_whole else None

    def content(self) -> bytes | None:
        """With the choices so far, and markers around what is left."""
        if self.is_whole:
            return self.hunks[0].text_of(self.side or "ours")
        return b"".join(map(self._text, self.parts))

    def line_of(self, place: Hunk | Stray) -> int:
        """In `content`, from 1."""
        part, line = place if isinstance(place, Stray) else (self.parts.index(place), 0)
        return sum(self._text(each).count(b"\n") for each in self.parts[:part]) + line + 1

    def take_edit(self, content: bytes) -> None:
        """Conflicts that are still between their markers can still be chosen."""
        if self._own_markers is None:
            lines = lines_of(b"".join(_all_text(part, self.newline) for part in self.parts))
            self._own_markers = Counter(lines[n].strip() for n in self._like_markers(lines))
        self._before_edits.append((self.parts, self.stray))
        left = {hunk.marked(self.newline): hunk for hunk in self.hunks if not hunk.chosen}
        self._read(content, left)

    def take_back_edit(self) -> None:
        self.parts, self.stray = self._before_edits.pop()

    def _text(self, part: bytes | Hunk) -> bytes:
        if isinstance(part, bytes):
            return part
        return part.result(self.newline) if part.chosen else part.marked(self.newline)

    def _read(self, content: bytes, known: dict[bytes, Hunk]) -> None:
        lines = lines_of(content.removeprefix(BOM_UTF8))
        openings, closings = self._markers(OPENING), self._markers(CLOSING)
        self.parts = [BOM_UTF8] if content.startswith(BOM_UTF8) else []
        position = 0
        for start, end in _blocks(lines, openings, closings):
            hunk = known.get(b"".join(lines[start : end + 1]))
            # Markers add a line break to a side that has none, which only the file's end can do.
            if hunk and (end + 1 == len(lines) or _has_whole_lines(hunk)):
                hunk = Hunk(hunk.ours, hunk.theirs, hunk.labels, hunk.base)
            elif (middle := _divider_in(lines, start, end)) is not None:
                sides = b"".join(lines[start + 1 : middle]), b"".join(lines[middle + 1 : end])
                labels = openings[lines[start].rstrip()], closings[lines[end].rstrip()]
                is_reversed = labels not in self._labels and labels[::-1] in self._labels
                hunk = Hunk(*sides[::-1], labels[::-1]) if is_reversed else Hunk(*sides, labels)
            else:
                continue
            self.parts += [b"".join(lines[position:start]), hunk]
            position = end + 1
        self.parts.append(b"".join(lines[position:]))
        self.stray = self._first_stray()

    def _markers(self, mark: bytes) -> dict[bytes, str]:
        """Each with its label."""
        return {marker(mark, label).rstrip(): label for pair in self._labels for label in pair}

    def _first_stray(self) -> Stray | None:
        allowed = Counter(self._own_markers)
        for index, part in enumerate(self.parts):
            lines = lines_of(part) if isinstance(part, bytes) else []
            for number in self._like_markers(lines):
                allowed[lines[number].strip()] -= 1
                if allowed[lines[number].strip()] < 0:
                    return Stray(index, number)
        return None

    def _like_markers(self, lines: list[bytes]) -> Iterator[int]:
        """An editor may have indented a marker, or joined it to a line."""
        has_headings = self.path.lower().endswith(_WITH_UNDERLINED_HEADINGS)
        for number, line in enumerate(lines):
            if line.strip() == DIVIDER:
                if not (has_headings and _underlines(lines, number)):
                    yield number
            elif OPENING.rstrip() in line or CLOSING.rstrip() in line:
                yield number


def _all_text(part: bytes | Hunk, newline: bytes) -> bytes:
    if isinstance(part, bytes):
        return part
    return ended(part.ours or b"", newline) + (part.theirs or b"")


def _has_whole_lines(hunk: Hunk) -> bool:
    return all(not side or side.endswith(b"\n") for side in (hunk.ours, hunk.theirs))


def _blocks(
    lines: list[bytes], openings: Iterable[bytes], closings: Iterable[bytes]
) -> Iterator[tuple[int, int]]:
    """The lines of each opening marker and of the closing one that follows it."""
    start = None
    for number, line in enumerate(lines):
        if line.startswith(OPENING) and line.rstrip() in openings:
            start = number
        elif start is not None and line.startswith(CLOSING) and line.rstrip() in closings:
            yield start, number
            start = None


def _divider_in(lines: list[bytes], start: int, end: int) -> int | None:
    """None unless it is clear which line divides the sides."""
    found = [n for n in range(start, end) if lines[n].rstrip() == DIVIDER]
    if found[1:]:
        found = [n for n in found if not _underlines(lines, n)]
    return found[0] if len(found) == 1 else None


def _underlines(lines: list[bytes], number: int) -> bool:
    """Markdown and reStructuredText write the same line under a heading of seven letters."""
    above = lines[number - 1].rstrip().decode(errors="replace") if number else ""
    return len(above) == len(DIVIDER) and above.replace(" ", "").isalnum()
