"""Gives a line's colours at once if they are known, and otherwise has them worked out."""

import threading
import time
import weakref
from array import array
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate, count
from weakref import WeakKeyDictionary

from axiom_tui.diff.side import Side
from axiom_tui.model.limits import MIB
from axiom_tui.ui.syntax.process import LexingProcess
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


__all__ = ["CLASSES", "Highlighter", "Span"]

_MARGIN_LINES = 500
_SECONDS_BETWEEN_CALLS = 0.03


class Highlighter:
    """`on_ready` is called from a background thread when spans that were asked for have arrived."""

    def __init__(self, on_ready: Callable[[], None]) -> None:
        self._on_ready = on_ready
        self._colourings: WeakKeyDictionary[Side, dict[str, Colouring]] = WeakKeyDictionary()
        self._process = LexingProcess()
        self._thread: threading.Thread | None = None
        self._changed = threading.Condition()
        # The lines that got None for an answer. The side that was asked for last comes last.
        self._asked: dict[Colouring, set[int]] = {}
        self._call_due = False
        self._next_call_at = 0.0
        self._closed = False

    def spans(self, path: str, side: Side, index: int) -> Sequence[Span] | None:
        """Offsets into `side.text(index)`, in order and apart. None means not yet."""
        if not 0 <= index < min(len(side.lines), MOST_LINES):
            return ()
        try:
            colouring = self._colourings[side][path]
        except KeyError:
            colouring = Colouring(path, side)
            self._colourings.setdefault(side, {})[path] = colouring
        if colouring.knows(index):
            return colouring.spans(index)
        with self._changed:
            if self._closed:
                return ()
            self._ask(colouring, index)
        return None

    @property
    def idle(self) -> bool:
        """Whether all that was asked for has arrived, and `on_ready` has been told."""
        with self._changed:
            return self._closed or not (self._asked or self._call_due)

    def close(self) -> None:
        """Does not wait for the thread, whose `on_ready` may be waiting for the caller."""
        with self._changed:
            self._closed = True
            self._asked.clear()
            self._changed.notify()
        self._process.kill()

    def _ask(self, colouring: Colouring, index: int) -> None:
        indexes = self._asked.pop(colouring, set())
        indexes.add(index)
        self._asked[colouring] = indexes
        self._changed.notify()
        if self._thread is None:
            self._thread = threading.Thread(target=self._work, name="syntax", daemon=True)
            self._thread.start()

    def _work(self) -> None:
        try:
            while self._wait_for_work():
                self._advance_latest()
                self._call_if_due()
        finally:
            self.close()
            self._process.stop()

    def _wait_for_work(self) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._asked or self._closed)
            return not self._closed

    def _advance_latest(self) -> None:
        with self._changed:
            if self._closed:
                return
            colouring = next(reversed(self._asked))
            furthest = max(self._asked[colouring])
        if not colouring.knows(furthest):
            start, stop = colouring.known_lines, furthest + _MARGIN_LINES
            colouring.add(self._process.read(colouring.key, start, stop, colouring.source))
        with self._changed:
            indexes = self._asked.get(colouring, set())
            if answered := set(filter(colouring.knows, indexes)):
                self._call_due = True
                indexes -= answered
                if not indexes:
                    del self._asked[colouring]

    def _call_if_due(self) -> None:
        with self._changed:
            can_wait = bool(self._asked) and time.monotonic() < self._next_call_at
            if self._closed or can_wait or not self._call_due:
                return
        self._on_ready()
        self._next_call_at = time.monotonic() + _SECONDS_BETWEEN_CALLS
        with self._changed:
            self._call_due = False
