"""All the rows of a preview under one numbering: its preamble, then each file's section."""

from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import NamedTuple

from axiom_tui.model.feedback import Comment
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.ui.config.settings import Layout
from axiom_tui.ui.diff.section import Section
from axiom_tui.ui.widgets.paragraphs import Paragraph


class Place(NamedTuple):
    """A spot that outlasts a new layout: a section, and a line in it or else its header."""

    section: int
    old: int | None = None
    new: int | None = None


PREAMBLE = -1

# By the pane's width alone, so that the layout is the same from one file or plan to the next.
_NARROWEST_SPLIT = {"split": 40, "auto": 120}


def is_split(layout: Layout, width: int) -> bool:
    return layout != "unified" and width >= _NARROWEST_SPLIT[layout]


class Stream:
    def __init__(self, files: list[FileChange], context: int) -> None:
        self.preamble: list[Paragraph] = []
        self.sections = [Section(file, context) for file in files]
        self._starts = [0] * (len(files) + 1)
        self._hunks: list[int] | None = None
        self.bookmark: tuple[Place, Place] | None = None
        """The cursor and the top, from when the stream was last shown."""

    @property
    def row_count(self) -> int:
        return self._starts[-1]

    @property
    def is_loaded(self) -> bool:
        return bool(self.sections) and all(section.is_loaded for section in self.sections)

    def lay_out(self, preamble: list[Paragraph], split: bool) -> None:
        self.preamble = preamble
        for section in self.sections:
            section.lay_out(split)
        self._starts = list(accumulate(map(len, self.sections), initial=len(preamble)))
        self._hunks = None

    def follow_on_from(self, earlier: "Stream") -> None:
        """Keep the reader's place and what they have seen, in a plan made of the earlier one."""
        seen = {each.file.fingerprint for each in earlier.sections if each.seen}
        for section in self.sections:
            section.seen_before = section.file.fingerprint in seen

        def moved(place: Place) -> Place:
            if place.section == PREAMBLE:
                return place
            index = self.find(earlier.sections[place.section].file.path)
            if index is None:
                return Place(min(place.section, len(self.sections) - 1))
            return Place(index, place.old, place.new if place.old is None else None)

        if earlier.bookmark and self.sections:
            self.bookmark = moved(earlier.bookmark[0]), moved(earlier.bookmark[1])

    def hang(self, comments: list[Comment]) -> None:
        for section in self.sections:
            own = section.file.role == "change"
            section.comments = [each for each in comments if own and each.path == section.file.path]

    def locate(self, row: int) -> tuple[int, int]:
        """The row's section, or PREAMBLE, and its offset there."""
        section = min(bisect_right(self._starts, row), len(self.sections)) - 1
        return section, row if section == PREAMBLE else row - self._starts[section]

    def start_of(self, section: int) -> int:
        return self._starts[section]

    def place_of(self, row: int) -> Place:
        section, offset = self.locate(row)
        if section == PREAMBLE:
            return Place(PREAMBLE, new=offset)
        found = self.sections[section].row_at(offset)
        return Place(section, found.old, found.new) if found else Place(section)

    def row_of(self, place: Place) -> int:
        if place.section == PREAMBLE or place.section >= len(self.sections):
            return max(0, min(place.new or 0, len(self.preamble) - 1))
        offset = self.sections[place.section].offset_of(place.old, place.new)
        return self._starts[place.section] + offset

    @property
    def hunks(self) -> list[int]:
        if self._hunks is None:
            self._hunks = [
                start + offset
                for start, section in zip(self._starts, self.sections, strict=False)
                for offset in section.hunk_offsets()
            ]
        return self._hunks

    @property
    def files(self) -> list[int]:
        return self._starts[:-1]

    def find(self, path: str) -> int | None:
        """The plan's own change to the path, not someone else's drift."""
        for index, section in enumerate(self.sections):
            file = section.file
            if file.role == "change" and path in (file.path, file.renamed_from):
                return index
        return None


def neighbour(stops: list[int], row: int, direction: int) -> int | None:
    """The nearest stop after the row, or before it."""
    index = bisect_right(stops, row) if direction > 0 else bisect_left(stops, row) - 1
    return stops[index] if 0 <= index < len(stops) else None
