"""Where runs of lines occur in a file.

A hunk must be shown to match only once, and scanning the rest of the file for each would be
quadratic. So one pass (Aho-Corasick) notes the longest run that starts at each line. A run occurs
wherever a run that begins with it was noted, and such runs are neighbours in sorted order.
"""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Sequence

LineSpan = tuple[str, ...]


class Occurrences:
    def __init__(self, lines: Sequence[str], spans: Iterable[LineSpan]) -> None:
        self._spans = sorted(set(spans) - {()})
        leaves = _starts_of_longest(lines, self._spans)
        # A segment tree: node n holds the starts of its children 2n and 2n + 1, sorted.
        self._tree: list[list[int]] = [[] for _ in leaves] + leaves
        for node in range(len(leaves) - 1, 0, -1):
            self._tree[node] = sorted(self._tree[2 * node] + self._tree[2 * node + 1])

    def first_from(self, span: LineSpan, index: int) -> int | None:
        """The first start of the run at or after the index."""
        found = [
            starts[bisect_left(starts, index)]
            for starts in self._starts_of(span)
            if starts and starts[-1] >= index
        ]
        return min(found, default=None)

    def last_before(self, span: LineSpan, index: int) -> int | None:
        found = [
            starts[bisect_left(starts, index) - 1]
            for starts in self._starts_of(span)
            if starts and starts[0] < index
        ]
        return max(found, default=None)

    def _starts_of(self, span: LineSpan) -> Iterator[list[int]]:
        """The few nodes that together cover every run that begins with this one."""
        first_leaf = len(self._spans)
        low = first_leaf + bisect_left(self._spans, span)
        high = first_leaf + bisect_right(self._spans, span, key=lambda other: other[: len(span)])
        while low < high:
            if low % 2:
                yield self._tree[low]
            if high % 2:
                yield self._tree[high - 1]
            low, high = (low + 1) // 2, high // 2


class _State:
    """Some last lines of a run. The file is read upwards, so that a match ends at its start."""

    __slots__ = ("fallback", "longest_run", "steps")

    def __init__(self) -> None:
        self.steps: dict[str, _State] = {}
        self.fallback = self
        self.longest_run: int | None = None

    def after(self, line: str) -> "_State":
        state = self
        while line not in state.steps and state.fallback is not state:
            state = state.fallback
        return state.steps.get(line, state)


def _starts_of_longest(lines: Sequence[str], spans: list[LineSpan]) -> list[list[int]]:
    """For each run, the indexes at which it is the longest to start, in order."""
    starts: list[list[int]] = [[] for _ in spans]
    state = _automaton(spans)
    for index in reversed(range(len(lines))):
        state = state.after(lines[index])
        if state.longest_run is not None:
            starts[state.longest_run].append(index)
    return [indexes[::-1] for indexes in starts]


def _automaton(spans: list[LineSpan]) -> _State:
    root = _State()
    for number, span in enumerate(spans):
        state = root
        for line in reversed(span):
            state = state.steps.setdefault(line, _State())
        state.longest_run = number
    waiting = deque([root])
    while waiting:
        parent = waiting.popleft()
        for line, state in parent.steps.items():
            state.fallback = root if parent is root else parent.fallback.after(line)
            if state.longest_run is None:
                state.longest_run = state.fallback.longest_run
            waiting.append(state)
    return root
