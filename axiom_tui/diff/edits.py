"""Which lines changed. git's algorithm holds the GIL, so it only ever gets a window of them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from axiom_tui.diff.regions import WINDOW_LINES, Anchor, Windows, find_anchors

# Past either, nobody reads edit by edit: what remains is shown as replaced.
MOST_EDITS = 100_000
MOST_COMPARED_LINES = 2_500_000

# Single lines tell ordinary files apart; a repetitive file needs runs of them.
_ANCHOR_WIDTHS = (1, 16)
_TRUSTED_LINES = WINDOW_LINES * 3 // 4
_TRIM_STEPS = (512, 16, 1)
_FIRST_LINES = 600
_LONGEST_SLIDE = 20


class LineEdit(NamedTuple):
    """`old[old_start:old_end]` became `new[new_start:new_end]`."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int

    @property
    def old_count(self) -> int:
        return self.old_end - self.old_start

    @property
    def new_count(self) -> int:
        return self.new_end - self.new_start

    @property
    def start(self) -> Anchor:
        return self.old_start, self.new_start

    @property
    def end(self) -> Anchor:
        return self.old_end, self.new_end


def line_edits(old: Sequence[bytes], new: Sequence[bytes]) -> list[LineEdit]:
    """The edits between two `Side.lines`, in order, with unchanged lines between any two."""
    comparison = _Comparison(old, new)
    comparison.compare(LineEdit(0, len(old), 0, len(new)), _ANCHOR_WIDTHS)
    edits: list[LineEdit] = []
    for edit in comparison.edits:
        if edit.old_start == edit.old_end or edit.new_start == edit.new_end:
            room = edit.old_start - (edits[-1].old_end + 1 if edits else 0)
            edit = _slid(edit, old if edit.old_count else new, room)
        edits.append(edit)
    return edits


def first_edits(old: Sequence[bytes], new: Sequence[bytes]) -> list[LineEdit] | None:
    """Enough edits for a first screen, or None if finding them all takes no longer."""
    head, tail = common_ends(old, new)
    if min(len(old), len(new)) - head - tail <= WINDOW_LINES:
        return None
    end = head + _FIRST_LINES
    edits = line_edits(old[:end], new[:end])
    # The two ends do not belong together, so the edits near them may be none of the real ones.
    trusted = end - _FIRST_LINES // 4
    return [edit for edit in edits if max(edit.end) <= trusted] or edits[:1]


def common_ends(old: Sequence[object], new: Sequence[object]) -> tuple[int, int]:
    """The lengths of the start and of the end that the two share. They do not overlap."""
    head, old_end, new_end = 0, len(old), len(new)
    for step in _TRIM_STEPS:
        while head + step <= min(old_end, new_end) and (
            old[head : head + step] == new[head : head + step]
        ):
            head += step
    for step in _TRIM_STEPS:
        while head + step <= min(old_end, new_end) and (
            old[old_end - step : old_end] == new[new_end - step : new_end]
        ):
            old_end -= step
            new_end -= step
    return head, len(old) - old_end


def _trimmed(old: Sequence[bytes], new: Sequence[bytes], region: LineEdit) -> LineEdit:
    old_start, old_end, new_start, new_end = region
    old, new = old[old_start:old_end], new[new_start:new_end]
    head, tail = common_ends(old, new)
    return LineEdit(old_start + head, old_end - tail, new_start + head, new_end - tail)


class _Comparison:
    """Works from top to bottom. A region is an Edit that may still hold unchanged lines."""

    def __init__(self, old: Sequence[bytes], new: Sequence[bytes]) -> None:
        self._old = old
        self._new = new
        self._compared_lines = 0
        self.edits: list[LineEdit] = []

    def compare(self, region: LineEdit, widths: Sequence[int]) -> None:
        region = _trimmed(self._old, self._new, region)
        if not self._can_afford(region):
            self._add([region])
            return
        old, new = self._lines(region)
        if _fits(region) or _share_no_line(old, new):
            self._add(self._edits_in(region))
        elif widths:
            for part in _parts(region, find_anchors(old, new, widths[0])):
                self.compare(part, widths[1:])
        else:
            self._compare_by_windows(region, Windows(old, new, region.start))

    def _compare_by_windows(self, rest: LineEdit, windows: Windows) -> None:
        while rest.start != rest.end:
            window = _between(rest.start, windows.end(rest.start, WINDOW_LINES))
            if not self._can_afford(window):
                self._add([rest])
                return
            edits = self._edits_in(window)
            resume = window.end
            if window != rest:
                edits, resume = _trusted_part(
                    edits, window, windows.end(rest.start, _TRUSTED_LINES)
                )
            self._add(edits)
            rest = _between(resume, rest.end)

    def _can_afford(self, region: LineEdit) -> bool:
        lines = self._compared_lines + region.old_count + region.new_count
        return len(self.edits) < MOST_EDITS and lines <= MOST_COMPARED_LINES

    def _edits_in(self, region: LineEdit) -> list[LineEdit]:
        old, new = self._lines(region)
        if _share_no_line(old, new):
            return [region]
        self._compared_lines += len(old) + len(new)
        return _git_edits(old, new, region)

    def _lines(self, region: LineEdit) -> tuple[Sequence[bytes], Sequence[bytes]]:
        old_start, old_end, new_start, new_end = region
        return self._old[old_start:old_end], self._new[new_start:new_end]

    def _add(self, edits: list[LineEdit]) -> None:
        """Take the edits of one region, of which the first may touch the last one so far."""
        if not edits or not (edits[0].old_count or edits[0].new_count):
            return
        first = edits[0]
        if self.edits and self.edits[-1].old_end == first.old_start:
            last = self.edits.pop()
            first = first._replace(old_start=last.old_start, new_start=last.new_start)
        self.edits += [first, *edits[1:]]


def _between(start: Anchor, end: Anchor) -> LineEdit:
    return LineEdit(start[0], end[0], start[1], end[1])


def _fits(region: LineEdit) -> bool:
    return max(region.old_count, region.new_count) <= WINDOW_LINES


def _share_no_line(old: Sequence[bytes], new: Sequence[bytes]) -> bool:
    if not old or not new:
        return True
    # The shortcut spares a long file its set, which would hold the GIL for long.
    middle = len(old) // 2
    return set(old[middle : middle + WINDOW_LINES]).isdisjoint(new) and set(old).isdisjoint(new)


def _parts(region: LineEdit, anchors: list[Anchor]) -> Iterator[LineEdit]:
    """Cut the region at as few anchors as will make its parts fit a window."""
    cuts = [(region.old_start + old, region.new_start + new) for old, new in anchors]
    part = _between(region.start, region.start)
    for cut in [*cuts, region.end]:
        if _fits(longer := _between(part.start, cut)):
            part = longer
        else:
            yield part
            part = _between(part.end, cut)
    yield part


def _trusted_part(
    edits: list[LineEdit], window: LineEdit, trusted: Anchor
) -> tuple[list[LineEdit], Anchor]:
    """The edits to keep from a window, and where the next window starts.

    git lines up the window's two ends, which only roughly belong together, so its last edits go.
    """
    for kept, edit in enumerate(edits):
        if edit.old_start >= trusted[0] or edit.new_start >= trusted[1]:
            return edits[:kept], edit.start
    return edits, window.end


def _git_edits(old: Sequence[bytes], new: Sequence[bytes], region: LineEdit) -> list[LineEdit]:
    import pygit2

    # The patch points into both buffers and does not keep them alive.
    old_buffer, new_buffer = _buffer(old), _buffer(new)
    patch = pygit2.Patch.create_from(
        old_buffer,
        new_buffer,
        flag=pygit2.enums.DiffOption.FORCE_TEXT,
        context_lines=0,
        interhunk_lines=0,
    )
    edits = []
    for hunk in patch.hunks:
        old_count, new_count = hunk.old_lines, hunk.new_lines
        # git counts from 1, but names an empty range by the line before it.
        old_start = region.old_start + hunk.old_start - bool(old_count)
        new_start = region.new_start + hunk.new_start - bool(new_count)
        edits.append(LineEdit(old_start, old_start + old_count, new_start, new_start + new_count))
    return edits


def _buffer(lines: Sequence[bytes]) -> bytes:
    """One line for each entry. A last sign tells a piece from the same bytes with an LF."""
    return b"".join([line[:-1] + b".\n" if line[-1] == 0x0A else line + b"+\n" for line in lines])


def _slid(edit: LineEdit, lines: Sequence[bytes], room: int) -> LineEdit:
    """Move a block that was only added or only removed up to where it reads as a whole."""
    start, end = edit[:2] if edit.old_count else edit[2:]
    reach = 0
    while reach < min(room, _LONGEST_SLIDE) and lines[start - reach - 1] == lines[end - reach - 1]:
        reach += 1
    if not reach:
        return edit

    def awkwardness(distance: int) -> tuple[bool, int]:
        first, last = lines[start - distance], lines[end - distance - 1]
        return not last.isspace(), len(first) - len(first.lstrip())

    best = min(range(reach + 1), key=awkwardness)
    return LineEdit(*(index - best for index in edit))
