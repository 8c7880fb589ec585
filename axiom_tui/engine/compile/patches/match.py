"""Finding the one place of each hunk, or saying why there is none."""

from axiom_tui.engine.compile.patches.hunks import Hunk
from axiom_tui.engine.compile.patches.occurrences import Occurrences
from axiom_tui.model.errors import AxiomError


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
