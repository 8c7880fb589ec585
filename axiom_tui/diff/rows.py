"""A diff laid out as rows. Each is worked out when asked for, so a huge file costs little."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from operator import attrgetter
from typing import Literal, NamedTuple

from axiom_tui.diff.edits import LineEdit
from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.headings import heading_above

RowKind = Literal["hunk", "same", "change"]

# The headings of one file share this many lines of looking back, or thousands would take minutes.
_LINES_FOR_HEADINGS = 200_000


class Row(NamedTuple):
    """`old` and `new` index `Side.lines`. A hunk row stands for `hidden` entries from there on."""

    kind: RowKind
    old: int | None
    new: int | None
    hidden: int = 0


class _Block(NamedTuple):
    first_row: int
    kind: RowKind
    old_start: int
    new_start: int
    old_count: int
    new_count: int


class Rows:
    """A step is a gap of unchanged lines and the edit after it. The last step's edit is empty."""

    def __init__(
        self, diff: FileDiff, context: int, split: bool, folds_long_lines: bool = True
    ) -> None:
        self._diff = diff
        self._split = split
        old_end, new_end = len(diff.old.lines), len(diff.new.lines)
        self._edits = edits = [*diff.edits, LineEdit(old_end, old_end, new_end, new_end)]
        gap_starts = [0, *(edit.old_end for edit in diff.edits)]
        self._gaps = [edit.old_start - start for start, edit in zip(gap_starts, edits, strict=True)]
        self._contexts = self._context_of_each_gap(context)
        if folds_long_lines and diff.has_long_lines:
            self._contexts = [self._without_long_lines(step) for step in range(len(edits))]
        self._starts = list(accumulate(self._heights(), initial=0))
        self._hunks = [
            step
            for step, (top, bottom) in enumerate(self._contexts[:-1])
            if step == 0 or self._gaps[step] > top + bottom
        ]
        self.first_changes = [self._starts[step] + self._gap_height(step) for step in self._hunks]
        """The first changed row of each hunk."""

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> Row:
        if index < 0:
            index += len(self)
        if not 0 <= index < len(self):
            raise IndexError(index)
        blocks = self._blocks(bisect_right(self._starts, index) - 1)
        block = blocks[bisect_right(blocks, index, key=attrgetter("first_row")) - 1]
        return self._row(block, index - block.first_row)

    def __iter__(self) -> Iterator[Row]:
        for step in range(len(self._edits)):
            for block in self._blocks(step):
                for offset in range(self._height(block)):
                    yield self._row(block, offset)

    def row_of(self, old: int | None, new: int | None) -> int:
        """The row that shows or hides the line. One past the end gives the last row."""
        index, side = (old, "old") if new is None else (new, "new")
        if index is None or not len(self):
            return 0
        step = bisect_right(self._edits, index, key=attrgetter(f"{side}_end"))
        if step == len(self._edits):
            return len(self) - 1
        blocks, start_of = self._blocks(step), attrgetter(f"{side}_start")
        block = blocks[max(bisect_right(blocks, index, key=start_of) - 1, 0)]
        offset: int = index - start_of(block)
        if side == "new" and block.kind == "change" and not self._split:
            offset += block.old_count
        return block.first_row + max(0, min(offset, self._height(block) - 1))

    def hunk_around(self, index: int) -> range:
        """A hunk starts at the row that hides the lines above it."""
        number = bisect_right(self._hunks, index, key=self._start_of_hunk)
        starts = map(self._start_of_hunk, self._hunks[max(number - 1, 0) : number + 1])
        start, end = [*starts, len(self)][:2] if self._hunks else (0, len(self))
        return range(start, end)

    def changes_in(self, rows: range) -> list[Row]:
        found = map(self.__getitem__, range(max(rows.start, 0), min(rows.stop, len(self))))
        return [row for row in found if row.kind == "change"]

    def heading(self, row: Row) -> str:
        """What encloses the first change under a hunk row. Not yet made visible."""
        edits = self._diff.edits
        if row.kind != "hunk" or row.old is None:
            return ""
        following = bisect_left(edits, row.old + row.hidden, key=attrgetter("old_start"))
        if following == len(edits):
            return ""
        edit, reach = edits[following], _LINES_FOR_HEADINGS // len(self._hunks)
        if edit.old_count:
            return heading_above(self._diff.old, edit.old_start, edit.old_end, reach)
        return heading_above(self._diff.new, edit.new_start, edit.new_end, reach)

    def _context_of_each_gap(self, context: int) -> list[tuple[int, int]]:
        """How many lines show at its top, and at its bottom."""
        diff = self._diff
        if not diff.edits:
            return [(context if context >= self._gaps[0] else 0, 0)]
        between = [(context, context)] * (len(diff.edits) - 1)
        return [(0, context), *between, (context if diff.is_complete else 0, 0)]

    def _without_long_lines(self, step: int) -> tuple[int, int]:
        def count(indexes: range) -> int:
            long = (number for number, index in enumerate(indexes) if self._diff.old.is_long(index))
            return next(long, len(indexes))

        (top, bottom), end = self._contexts[step], self._edits[step].old_start
        gap = range(end - self._gaps[step], end)
        return count(gap[:top]), count(gap[::-1][:bottom])

    def _heights(self) -> Iterator[int]:
        steps = zip(self._gaps, self._contexts, self._edits, strict=True)
        for gap, (top, bottom), (old_start, old_end, new_start, new_end) in steps:
            removed, added = old_end - old_start, new_end - new_start
            changed = max(removed, added) if self._split else removed + added
            yield min(gap, top + bottom + 1) + changed

    def _gap_height(self, step: int) -> int:
        top, bottom = self._contexts[step]
        return min(self._gaps[step], top + bottom + 1)

    def _start_of_hunk(self, step: int) -> int:
        return self._starts[step] + self._contexts[step][0]

    def _blocks(self, step: int) -> list[_Block]:
        edit, gap, (top, bottom) = self._edits[step], self._gaps[step], self._contexts[step]
        row, old, new = self._starts[step], edit.old_start - gap, edit.new_start - gap
        parts: list[tuple[RowKind, int]] = [("same", gap)]
        if gap > top + bottom:
            parts = [("same", top), ("hunk", gap - top - bottom), ("same", bottom)]
        blocks = []
        for kind, length in parts:
            if length:
                blocks.append(_Block(row, kind, old, new, length, length))
                row, old, new = row + self._height(blocks[-1]), old + length, new + length
        if edit.start != edit.end:
            blocks.append(_Block(row, "change", old, new, edit.old_count, edit.new_count))
        return blocks

    def _height(self, block: _Block) -> int:
        if block.kind == "hunk":
            return 1
        if block.kind == "change" and not self._split:
            return block.old_count + block.new_count
        return max(block.old_count, block.new_count)

    def _row(self, block: _Block, offset: int) -> Row:
        if block.kind == "hunk":
            return Row("hunk", block.old_start, block.new_start, block.old_count)
        new_offset = offset
        if block.kind == "change" and not self._split:
            new_offset -= block.old_count
        old = block.old_start + offset if offset < block.old_count else None
        new = block.new_start + new_offset if 0 <= new_offset < block.new_count else None
        return Row(block.kind, old, new)
