"""Cuts a long region that has no anchors into windows, one after another."""

from array import array
from bisect import bisect_left
from collections.abc import Sequence
from math import ceil

from axiom_tui.diff.anchors import Anchor

WINDOW_LINES = 2000


class Windows:
    """Gives each side the same share of what it has left, so that a window's ends belong together.

    Lines that only one side has do not count: they match nothing and cost git next to nothing.
    """

    def __init__(self, old: Sequence[bytes], new: Sequence[bytes], origin: Anchor) -> None:
        shared = set(old).intersection(new)
        self._old = _indexes_of(shared, old, origin[0])
        self._new = _indexes_of(shared, new, origin[1])
        self._end = (origin[0] + len(old), origin[1] + len(new))

    def end(self, start: Anchor, length: int) -> Anchor:
        """Where a window ends whose longer side holds `length` shared lines."""
        old_at, new_at = bisect_left(self._old, start[0]), bisect_left(self._new, start[1])
        old_left, new_left = len(self._old) - old_at, len(self._new) - new_at
        if max(old_left, new_left) <= length or not (old_left and new_left):
            return self._end
        share = length / max(old_left, new_left)
        old_last = old_at + ceil(old_left * share) - 1
        new_last = new_at + ceil(new_left * share) - 1
        return self._old[old_last] + 1, self._new[new_last] + 1


def _indexes_of(wanted: set[bytes], lines: Sequence[bytes], origin: int) -> Sequence[int]:
    return array("I", (index for index, line in enumerate(lines, origin) if line in wanted))
