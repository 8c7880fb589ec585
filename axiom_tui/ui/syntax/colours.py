"""The spans known so far for one side of a file, packed into arrays."""

import weakref
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, count

from axiom_tui.diff.side import Side
from axiom_tui.model.limits import MIB
from axiom_tui.ui.syntax.protocol import CLASSES, Chunk, LexSource

Span = tuple[int, int, str]

# Whatever lies beyond either limit stays plain.
MOST_LINES = 200_000
MOST_BYTES = 8 * MIB

_keys = count()


class Colouring:
    """One thread may `add` while others read. It does not keep its side alive."""

    def __init__(self, path: str, side: Side) -> None:
        self.key = next(_keys)
        self._path = path
        self._side = weakref.ref(side)
        self._numbers = array("H")
        # Line n owns `_numbers[_bounds[n] : _bounds[n + 1]]`.
        self._bounds = array("I", [0])
        self._complete = False

    @property
    def known_lines(self) -> int:
        return len(self._bounds) - 1

    def knows(self, index: int) -> bool:
        return self._complete or index < self.known_lines or self._side() is None

    def spans(self, index: int) -> Sequence[Span]:
        if index >= self.known_lines:
            return ()
        numbers = self._numbers
        places = range(self._bounds[index], self._bounds[index + 1], 3)
        return tuple([(numbers[at], numbers[at + 1], CLASSES[numbers[at + 2]]) for at in places])

    def add(self, chunk: Chunk) -> None:
        # In this order, a reader never finds a line whose numbers are still to come.
        self._numbers.extend(chunk.numbers)
        for line_count in chunk.counts:
            self._bounds.append(self._bounds[-1] + line_count)
        self._complete = chunk.last

    def source(self) -> LexSource:
        side = self._side()
        lines = [] if side is None else side.lines[:MOST_LINES]
        sizes = list(accumulate(map(len, lines)))
        return LexSource(self._path, lines[: bisect_right(sizes, MOST_BYTES)])
