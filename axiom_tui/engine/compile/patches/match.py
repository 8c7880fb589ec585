"""Finding the one place of each hunk, or saying why there is none."""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from axiom_tui.engine.compile.patches.hunks import Hunk
from axiom_tui.model.errors import AxiomError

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


def apply_hunks(lines: list[str], hunks: list[Hunk]) -> list[str]:
    file = _File(lines, hunks)
    result: list[str] = []
    done = 0
    for hunk in hunks:
        start = file.place(hunk, done)
        result += lines[done:start] + hunk.new
        done = start + len(hunk.old)
    return result + lines[done:]


class _File:
    """`floor` is the index of the first line that a hunk may use."""

    def __init__(self, lines: list[str], hunks: list[Hunk]) -> None:
        self._lines = lines
        anchors = [(hunk.below,) for hunk in hunks if hunk.below is not None]
        self._found = Occurrences(lines, [tuple(hunk.old) for hunk in hunks] + anchors)

    def place(self, hunk: Hunk, floor: int) -> int:
        if hunk.below is not None:
            floor = self._anchor(hunk, hunk.below, floor) + 1
        if hunk.at_end:
            return self._at_end(hunk, floor)
        if hunk.old:
            return self._match(hunk, floor)
        if self._lines and hunk.below is None:
            raise hunk.misfit(
                "has no old lines, so it fits only an empty file, and this one has content. "
                "Include the lines beside the change."
            )
        return floor

    def _anchor(self, hunk: Hunk, anchor: str, floor: int) -> int:
        first = self._found.first_from((anchor,), floor)
        if first is None:
            raise hunk.misfit(
                f"has text after `@@` that equals no line{_from_line(floor)}. "
                "Give a whole line that is not indented, or a bare `@@` and context lines."
            )
        second = self._found.first_from((anchor,), first + 1)
        if second is not None:
            raise hunk.misfit(
                f"has text after `@@` that equals several lines, first {first + 1} and "
                f"{second + 1}. Give a line that occurs once."
            )
        return first

    def _at_end(self, hunk: Hunk, floor: int) -> int:
        start = len(self._lines) - len(hunk.old)
        if start < floor or self._lines[start:] != hunk.old:
            raise hunk.misfit(
                "does not match the end of the file. Copy its last lines exactly, "
                "or remove `*** End of File`."
            )
        return start

    def _match(self, hunk: Hunk, floor: int) -> int:
        span = tuple(hunk.old)
        first = self._found.first_from(span, floor)
        if first is None:
            raise self._no_match(hunk, floor)
        second = self._found.first_from(span, first + 1)
        if second is None:
            return first
        if hunk.near is None:
            raise _several(hunk, first, second)
        return first if hunk.near <= first else self._nearest(hunk, hunk.near)

    def _nearest(self, hunk: Hunk, near: int) -> int:
        span = tuple(hunk.old)
        above, below = self._found.last_before(span, near), self._found.first_from(span, near)
        starts = [start for start in (above, below) if start is not None]
        if len(starts) == 2 and near - starts[0] == starts[1] - near:
            raise _several(hunk, *starts)
        return min(starts, key=lambda start: abs(start - near))

    def _no_match(self, hunk: Hunk, floor: int) -> AxiomError:
        earlier = self._found.last_before(tuple(hunk.old), floor)
        if earlier is not None:
            return hunk.misfit(
                f"has no match{_from_line(floor)}, only at line {earlier + 1}. "
                "Put the changes in the file's order, without overlap."
            )
        return hunk.misfit(f"has no match{_from_line(floor)}. {self._advice(hunk)}")

    def _advice(self, hunk: Hunk) -> str:
        present = set(self._lines)
        for number, line in enumerate(hunk.old, start=1):
            if line in present:
                continue
            if line + "\r" in present:
                return "The file's lines end in CRLF, so the patch's lines must too."
            if line.strip() in {each.strip() for each in present}:
                return f"Its old line {number} differs in whitespace. Copy the line exactly."
            return f"Its old line {number} is not in the file. Copy whole lines exactly."
        return "Its old lines are all in the file, but not in this sequence. Read the file again."


def _several(hunk: Hunk, first: int, second: int) -> AxiomError:
    return hunk.misfit(
        f"has several matches, as at lines {first + 1} and {second + 1}. "
        "Include more lines around the change."
    )


def _from_line(floor: int) -> str:
    return f" from line {floor + 1} on" if floor else ""
