"""The pane that draws a file's conflicts."""

from collections.abc import Callable
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.resolution import ConflictedFile, Hunk
from axiom_tui.diff.words import emphasis
from axiom_tui.model.wording import count
from axiom_tui.ui.diff.conflict_rows import SIDES, Block, ConflictRows, versions_of
from axiom_tui.ui.diff.painter import code_segments
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.rows import Line, RowPane
from axiom_tui.ui.widgets.segments import Segments, cells, elided, padded, safe, spread, wrapped
from axiom_tui.ui.widgets.styles import LineStyles

_LEAST_CONTEXT = 3
_LINES_PER_CONTEXT_LINE = 6
_LONGEST_LINE_BYTES = 600
_EXCERPT_BYTES = 200
_BYTES_BEFORE_A_DIFFERENCE = 60
_NEARBY_LINES = 8
_SIGNS = {"ours": "<", "theirs": ">", "base": "|"}


class ConflictPane(RowPane):
    def __init__(self, ui: UiContext, on_move: Callable[[Hunk], None]) -> None:
        """`on_move` hears of the conflict that a scroll or a click has come to."""
        super().__init__(ui, "body")
        self.shows_base = False
        self._on_move = on_move
        self._rows: ConflictRows | None = None
        self._parts: object = None
        self._hunk: Hunk | None = None
        self._line = 1
        self._digits = 1
        self._drawn: dict[int, list[Segments]] = {}

    def show(self, file: ConflictedFile, hunk: Hunk | None, line: int = 1) -> None:
        """Go to the conflict, or else to a leftover marker, or else to the line."""
        if self._rows is None or file.parts is not self._parts:
            self._rows, self._parts, self.top = ConflictRows(file), file.parts, Line(0)
        self._hunk, self._line = hunk, line
        self.take_size()

    def take_size(self) -> None:
        if self._rows is None:
            return
        context = max(self.page // _LINES_PER_CONTEXT_LINE, _LEAST_CONTEXT)
        self._rows.lay_out(context if self._hunk else None, self.shows_base)
        ends = ((each.first_number or 0) + len(each.lines) for each in self._rows.blocks)
        self._digits = len(str(max(ends, default=1)))
        self._drawn.clear()
        if self.size.height and self.row_count:
            self._reveal(self._wanted_rows(self._rows), context)
        self.redraw()

    @property
    def row_count(self) -> int:
        return self._rows.row_count if self._rows else 0

    def step(self, direction: int) -> None:
        self.scroll_lines(direction)

    def scroll_lines(self, lines: int) -> None:
        super().scroll_lines(lines)
        self.cursor_moved()

    def cursor_moved(self) -> None:
        """The keys act on a conflict that is on screen, if any is."""
        if self._hunk is None:
            return
        hunks = [hunk for line in self.shown_lines() if (hunk := self._hunk_at(line.row))]
        if hunks and self._hunk not in hunks:
            self._take(hunks[0])

    def click_line(self, y: int) -> None:
        shown = self.shown_lines()
        if y < len(shown) and (hunk := self._hunk_at(shown[y].row)):
            self._take(hunk)

    def draw_row(self, row: int) -> list[Segments]:
        if self._rows and row not in self._drawn:
            block, index = self._rows.locate(row)
            is_current = block.hunk is not None and block.hunk is self._hunk
            bar = Segment("▌" if is_current else " ", self.ui.styles.accent)
            self._drawn[row] = [[bar, *line] for line in self._draw(self._rows, block, index)]
        return self._drawn[row]

    def _wanted_rows(self, rows: ConflictRows) -> range:
        if self._hunk:
            return rows.rows_of(self._hunk)
        stray = rows.file.stray
        row = rows.row_of(stray) if stray else min(self._line, self.row_count) - 1
        return range(row, row + 1)

    def _hunk_at(self, row: int) -> Hunk | None:
        return self._rows.locate(row)[0].hunk if self._rows else None

    def _take(self, hunk: Hunk) -> None:
        self._hunk = hunk
        self._drawn.clear()
        self.redraw()
        self._on_move(hunk)

    def _reveal(self, rows: range, context: int) -> None:
        """With as much context above them as leaves room for all of them."""
        self.top = min(self.top, Line(self.row_count - 1))
        shown = self.shown_lines()
        if Line(rows.start) in shown and shown[-1].row >= min(rows.stop, self.row_count - 1):
            return
        room = self.page - sum(map(self.height_of, rows[: self.page]))
        self.top = self._walk(Line(rows.start), -max(min(room // 2, context + 1), 0))

    def _draw(self, rows: ConflictRows, block: Block, index: int) -> list[Segments]:
        styles, width = self.ui.styles, self.inner_width - 1
        if block.kind == "lines":
            return self._draw_line(rows, block, index, width)
        if block.hunk is None:
            words = f"{'⋯':>{self._digits}}   {count(len(block.shown), 'unchanged line')}"
            return [padded([Segment(words, styles.muted)], width)]
        left, right = self._heading(rows, block, block.hunk)
        is_first = block.version == versions_of(block.hunk, self.shows_base)[0]
        corner = "╰" if block.kind == "result" else "╭" if is_first else "├"
        rule = Segment(f"{corner}{'─' * self._digits} ", styles.muted)
        left = elided([rule, *left], width - cells(right) - 1)
        filler = Segment(" " + "─" * (width - cells([*left, *right]) - 2), styles.faint)
        return [spread([*left, filler] if len(filler.text) > 1 else left, right, width)]

    def _heading(self, rows: ConflictRows, block: Block, hunk: Hunk) -> tuple[Segments, Segments]:
        styles, side = self.ui.styles, block.version
        if side is None:
            return [self._result(rows, hunk)], []
        if side == "base":
            return [Segment("before either change", styles.muted)], []
        is_dropped = hunk.chosen and side not in hunk.chosen
        label = safe(hunk.labels[SIDES.index(side)], styles.muted if is_dropped else styles.strong)
        left = [Segment(side[0], styles.key), Segment(" "), label]
        if note := rows.describe(hunk, side):
            left.append(safe(f" ({note})", styles.warning))
        if is_dropped:
            return left, [Segment("✗ dropped", styles.muted)]
        return left, [Segment("✓ kept", styles.good)] if hunk.chosen else []

    def _result(self, rows: ConflictRows, hunk: Hunk) -> Segment:
        if not hunk.chosen:
            return Segment("Result: not chosen yet", self.ui.styles.warning)
        names = ", then ".join(hunk.labels[SIDES.index(side)] for side in hunk.chosen)
        note = count(sum(len(rows.lines(hunk, side)) for side in hunk.chosen), "line")
        if rows.file.is_whole:
            note = rows.describe(hunk, hunk.chosen[0]) or note
        return safe(f"Result: {names} ({note})", self.ui.styles.good)

    def _draw_line(
        self, rows: ConflictRows, block: Block, index: int, width: int
    ) -> list[Segments]:
        styles, line, opposite = self.ui.styles, block.lines[index], list[bytes]()
        sign, look = self._look(block)
        if block.hunk and block.version != "base":
            opposite = rows.lines(block.hunk, "theirs" if block.version == "ours" else "ours")
        middle = min(index, len(opposite) - 1)
        facing = opposite[middle] if opposite else line
        excerpt = _excerpt(line, facing)
        rest = _bare(line)[excerpt.end :]
        nearby = opposite[max(middle - _NEARBY_LINES, 0) : middle + _NEARBY_LINES + 1]
        text = _bare(line)[excerpt.start : excerpt.end].decode(errors="surrogateescape")
        words = [(*each, look.word) for each in _differences(line, nearby, excerpt)]
        segments = [
            *self._folded(excerpt.start),
            *code_segments(text, [words], styles, changed=block.hunk is not None),
            *self._folded(len(rest), differs=not _bare(facing).endswith(rest)),
            Segment(_ending(line, rows.file), styles.warning),
        ]
        number = "" if block.first_number is None else str(block.first_number + index)
        lines: list[Segments] = []
        for piece in wrapped(segments, width - self._digits - 3):
            gutter = Segment(("↪" if lines else number).rjust(self._digits), styles.muted)
            lines.append(
                padded([gutter, Segment(f" {sign} ", look.sign), *piece], width, look.body)
            )
        return lines

    def _look(self, block: Block) -> tuple[str, LineStyles]:
        styles, hunk, version = self.ui.styles, block.hunk, block.version
        if hunk is None or version is None:
            return " ", styles.same
        if version in hunk.chosen:
            return "+", styles.added
        if hunk.chosen or version == "base":
            sign = _SIGNS[version] if version == "base" else "-"
            return sign, LineStyles(styles.muted, styles.text, styles.muted)
        tint, word = Style(bgcolor=styles.band.bgcolor), Style(bold=True, underline=True)
        return _SIGNS[version], LineStyles(tint, styles.warning + word, styles.warning)

    def _folded(self, size: int, differs: bool = False) -> Segments:
        words = count(size, "byte") + (", with more differences" if differs else "")
        return [Segment(f"‹⋯ {words}›", self.ui.styles.accent)] if size else []


class _Excerpt(NamedTuple):
    start: int
    end: int


def _bare(line: bytes) -> bytes:
    return line[:-1].removesuffix(b"\r") if line.endswith(b"\n") else line


def _excerpt(line: bytes, opposite: bytes) -> _Excerpt:
    """Of a very long line, the part in which it begins to differ from the opposite one."""
    line = _bare(line)
    if len(line) <= _LONGEST_LINE_BYTES:
        return _Excerpt(0, len(line))
    from rapidfuzz.distance import Prefix

    common = 0 if line == _bare(opposite) else Prefix.similarity(line, opposite)
    start = max(common - _BYTES_BEFORE_A_DIFFERENCE, 0)
    return _Excerpt(*(_boundary(line, each) for each in (start, start + _EXCERPT_BYTES)))


def _boundary(line: bytes, place: int) -> int:
    """The nearest place from here on that is not inside a character."""
    place = min(place, len(line))
    following = line[place : place + 3]
    return place + len(following) - len(following.lstrip(bytes(range(0x80, 0xC0))))


def _differences(line: bytes, others: list[bytes], excerpt: _Excerpt) -> list[tuple[int, int]]:
    """The words in which the line differs from the most similar of the others."""
    if not others:
        return []
    is_whole = excerpt == (0, len(_bare(line)))
    span = slice(_LONGEST_LINE_BYTES) if is_whole else slice(*excerpt)
    own, *rest = (_bare(each)[span] + b"\n" for each in (line, *others))
    diff = FileDiff(own, b"".join(rest), as_text=True)
    return emphasis(diff, diff.old, 0) if diff.old.lines == [own] else []


def _ending(line: bytes, file: ConflictedFile) -> str:
    """Nothing for the ending that is usual in the file."""
    if file.is_whole:
        return ""
    if not line.endswith(b"\n"):
        return "‹no newline›"
    is_crlf = line.endswith(b"\r\n")
    return "" if is_crlf == (file.newline == b"\r\n") else "‹CRLF›" if is_crlf else "‹LF›"
