"""A diff laid out as rows. Only runs of rows are stored, so a huge file costs no more."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from operator import attrgetter
from typing import Literal, NamedTuple

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.headings import heading_above

RowKind = Literal["hunk", "same", "change"]


class Row(NamedTuple):
    """`old` and `new` index `Side.lines`. A hunk row stands for `hidden` lines from there on."""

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
    def __init__(self, diff: FileDiff, context: int, split: bool) -> None:
        self._diff = diff
        self._split = split
        self._blocks: list[_Block] = []
        self._length = 0
        self.hunk_starts: list[int] = []
        self._lay_out(context)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: int) -> Row:
        if index < 0:
            index += self._length
        if not 0 <= index < self._length:
            raise IndexError(index)
        block = self._blocks[bisect_right(self._blocks, index, key=attrgetter("first_row")) - 1]
        return self._row(block, index - block.first_row)

    def __iter__(self) -> Iterator[Row]:
        for block in self._blocks:
            for offset in range(self._height(block)):
                yield self._row(block, offset)

    def row_of(self, old: int | None, new: int | None) -> int:
        """The row that shows or hides the line. One past the end gives the last row."""
        if not self._blocks:
            return 0
        if new is not None:
            block = self._block_at(new, "new_start")
            offset = new - block.new_start
            if block.kind == "change" and not self._split:
                offset += block.old_count
        elif old is not None:
            block = self._block_at(old, "old_start")
            offset = old - block.old_start
        else:
            return 0
        return block.first_row + max(0, min(offset, self._height(block) - 1))

    def hunk_around(self, index: int) -> range:
        number = bisect_right(self.hunk_starts, index)
        ends = [*self.hunk_starts[number : number + 1], self._length]
        return range(self.hunk_starts[number - 1] if number else 0, ends[0])

    def changes_in(self, rows: range) -> list[Row]:
        found = map(self.__getitem__, range(max(rows.start, 0), min(rows.stop, self._length)))
        return [row for row in found if row.kind == "change"]

    def heading(self, row_index: int) -> str:
        """What encloses the first change under a hunk row. Not yet made visible."""
        row, edits = self[row_index], self._diff.edits
        if row.kind != "hunk" or row.old is None:
            return ""
        following = bisect_left(edits, row.old + row.hidden, key=attrgetter("old_start"))
        if following == len(edits):
            return ""
        edit = edits[following]
        if edit.old_count:
            return heading_above(self._diff.old, edit.old_start, edit.old_end)
        return heading_above(self._diff.new, edit.new_start, edit.new_end)

    def _lay_out(self, context: int) -> None:
        old = new = 0
        for number, edit in enumerate(self._diff.edits):
            if number == 0:
                self.hunk_starts.append(0)
            gap = edit.old_start - old
            hunk_row = self._add_gap(old, new, gap, context if number else 0, context)
            if number and hunk_row is not None:
                self.hunk_starts.append(hunk_row)
            self._add("change", edit.old_start, edit.new_start, edit.old_count, edit.new_count)
            old, new = edit.old_end, edit.new_end
        rest = len(self._diff.old.lines) - old
        shown = context if self._diff.edits or context >= rest else 0
        self._add_gap(old, new, rest, shown, 0)

    def _add_gap(self, old: int, new: int, length: int, top: int, bottom: int) -> int | None:
        """Add unchanged lines, showing `top` and `bottom` of them. Gives the hunk row, if any."""
        hidden = length - top - bottom
        if hidden <= 0:
            self._add("same", old, new, length, length)
            return None
        self._add("same", old, new, top, top)
        hunk_row = self._length
        self._add("hunk", old + top, new + top, hidden, hidden)
        self._add("same", old + top + hidden, new + top + hidden, bottom, bottom)
        return hunk_row

    def _add(self, kind: RowKind, old: int, new: int, old_count: int, new_count: int) -> None:
        if old_count or new_count:
            block = _Block(self._length, kind, old, new, old_count, new_count)
            self._blocks.append(block)
            self._length += self._height(block)

    def _block_at(self, index: int, start: str) -> _Block:
        return self._blocks[max(0, bisect_right(self._blocks, index, key=attrgetter(start)) - 1)]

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
