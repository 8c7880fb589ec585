"""Pane 3: draws a stream, and keeps the reader's place while the stream changes."""

import asyncio
import re
import sys
from collections.abc import Callable

from rich.segment import Segment

from axiom_tui.ui.diff.header import pinned_header
from axiom_tui.ui.diff.painter import Painted, Painter
from axiom_tui.ui.diff.section import WHOLE_FILE, Section
from axiom_tui.ui.diff.stream import PREAMBLE, Place, Stream, is_split
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import Paragraph
from axiom_tui.ui.widgets.rows import Line, RowPane
from axiom_tui.ui.widgets.segments import Segments, padded

_MOST_PAINTED_ROWS = 600
_ROWS_AT_A_TIME = 6
_PAUSE_SECONDS = 0.002
_THE_END = Place(PREAMBLE, new=sys.maxsize), Place(PREAMBLE, new=sys.maxsize)


class DiffPane(RowPane):
    """`on_change` hears of every move, and of every file that has now been seen whole."""

    MARGIN = 2

    def __init__(self, ui: UiContext, on_change: Callable[[], None] = lambda: None) -> None:
        super().__init__(ui, "diff")
        self._on_change = on_change
        self.stream = Stream([], ui.config.context)
        self.column = 0
        self.pattern: re.Pattern[str] | None = None
        self.selection_start: int | None = None
        self.in_colour = False
        self.steady = False
        """Whether what is drawn now will stay long enough to count as seen."""
        self._painted: dict[int, Painted] = {}
        self._ahead: asyncio.TimerHandle | None = None
        self._on_screen: list[Line] = []
        self.text_width = 0
        self._first: list[Paragraph] = []
        self._laid_out_for: object = None
        self._awaited_end: int | None = None
        """The last row, while the cursor is to stay at the end of a stream that is loading."""
        self._lines_seen: dict[int, set[int]] = {}

    def show(self, stream: Stream, preamble: list[Paragraph]) -> None:
        preamble = [*self._first, *preamble]
        if stream is not self.stream:
            self.stream.bookmark = self.bookmark()
            self.stream, self.column, self.selection_start = stream, 0, None
            self.top, self._awaited_end = Line(0), None
            self._lay_out(preamble, stream.bookmark)
            if stream.bookmark == _THE_END:
                self._stay_at_the_end()
        else:
            self._lay_out(preamble, self.bookmark())

    def start_with(self, paragraphs: list[Paragraph]) -> None:
        if paragraphs != self._first:
            own, self._first = self.stream.preamble[len(self._first) :], paragraphs
            self._lay_out([*paragraphs, *own], self.bookmark())

    def lay_out(self) -> None:
        """Catch up with loading, folding, view settings or a new width."""
        self._lay_out(self.stream.preamble, self.bookmark())

    def bookmark(self) -> tuple[Place, Place] | None:
        if (self.cursor, self.top) == (0, Line(0)):
            return None
        return self.stream.place_of(self.cursor), self.stream.place_of(self.top.row)

    def repaint(self) -> None:
        self._painted.clear()
        self.redraw()

    def add_colour(self) -> None:
        self.in_colour = True
        plain = {row for row, each in self._painted.items() if each.awaits_colour}
        self._painted = {row: each for row, each in self._painted.items() if row not in plain}
        if any(line.row in plain for line in self._on_screen):
            self.redraw()
        else:
            self._paint_ahead_soon(sorted(plain))

    @property
    def section_index(self) -> int | None:
        """The file under the cursor. The preamble counts as the first."""
        return max(self.stream.locate(self.cursor)[0], 0) if self.stream.sections else None

    @property
    def section(self) -> Section | None:
        index = self.section_index
        return None if index is None else self.stream.sections[index]

    @property
    def new_line(self) -> int:
        """The line of the file's new version that the cursor is at, or is above."""
        index, offset = self.stream.locate(self.cursor)
        return self.section.new_line_at(0 if index == PREAMBLE else offset) if self.section else 1

    @property
    def selection(self) -> range:
        anchor = self.cursor if self.selection_start is None else self.selection_start
        return range(min(anchor, self.cursor), max(anchor, self.cursor) + 1)

    @property
    def runs_off_to_the_right(self) -> bool:
        return any(self._paint(line.row).runs_off for line in self.shown_lines())

    def uncover(self, place: Place, lines_above: int) -> None:
        """Go to a line, also one in a folded file or outside the context shown."""
        self.lay_out()  # a file that has only just loaded may fold itself
        section = self.stream.sections[place.section]
        section.folded = False
        self.lay_out()
        row = section.row_at(section.offset_of(place.old, place.new))
        if row and row.kind == "hunk":
            section.context, section.folds_long_lines = WHOLE_FILE, False
            self.lay_out()
        self.jump_to(self.stream.row_of(place), lines_above)

    def reveal_match(self) -> None:
        """Bring the first match of the cursor's row on screen, from the side or from below."""
        if not self.ui.config.wrap:
            self.column = self._paint(self.cursor).column_of_match
            self.repaint()
        line = Line(self.cursor, self._paint(self.cursor).line_of_match)
        if line not in self._uncovered_lines():
            self.top = line
            self.scroll_lines(-(self.page // 2))

    def jump_to(self, row: int, lines_above: int = 0) -> None:
        """Put the row near the top, unless the whole stream is on screen anyway."""
        self.cursor = max(0, min(row, self.row_count - 1))
        self.top = Line(self.cursor)
        self.scroll_lines(-lines_above)
        self.cursor_moved()

    def show_hunk(self, row: int) -> None:
        """Go to a hunk's first change, with as much of what leads up to it as leaves it room."""
        index, offset = self.stream.locate(row)
        section, start = self.stream.sections[index], row - offset
        if section.rows and offset:
            start_of_hunk = section.rows.hunk_around(offset - section.first_row).start
            # One more row, for the file's header or for the pinned header to cover.
            start += section.first_row + start_of_hunk - 1
        lines_above = sum(map(self.height_of, range(max(start, row - self.page), row)))
        self.jump_to(row, min(lines_above, self.page // 2))

    def move_to_the_end(self) -> None:
        self._stay_at_the_end()
        self.cursor_moved()

    def draw_lines(self) -> list[Segments]:
        if self._laid_out_for != self._view_settings:  # a diff in a dialog has changed them
            self.lay_out()
        return super().draw_lines()

    @property
    def row_count(self) -> int:
        return self.stream.row_count

    def height_of(self, row: int) -> int:
        return len(self._paint(row).lines)

    def draw_row(self, row: int) -> list[Segments]:
        styles, marker = self.ui.styles, Segment(" ")
        if row in self.selection and self.selection_start is not None:
            marker = Segment("█", styles.accent)
        elif row == self.cursor and (self.is_active or row):
            marker = Segment("▌", styles.accent if self.is_active else styles.muted)
        return [[marker, *line] for line in self._paint(row).lines]

    def finish_frame(self, shown: list[Line], lines: list[Segments]) -> None:
        self._on_screen = shown
        if section := self._pinned(shown):
            header = pinned_header(section, self.ui.styles, self.text_width)
            lines[0], shown = [Segment(" "), *header], shown[1:]
        if self.steady and self.screen.is_active:
            self._note_seen(shown)
        if self.in_colour:
            self._paint_ahead_soon(self._rows_around(shown))

    def click_line(self, y: int) -> None:
        if y > 0 or not self._pinned(self.shown_lines()):
            super().click_line(y)

    def on_unmount(self) -> None:
        self._paint_ahead_soon([])

    def cursor_moved(self) -> None:
        self._on_change()

    def turn_wheel(self, lines: int) -> None:
        if self.row_count:
            self.scroll_lines(lines)
            self.keep_cursor_on_screen()
            self.cursor_moved()

    def take_size(self) -> None:
        if max(self.inner_width - 1, 1) != self.text_width:
            self.lay_out()
        if all(line.row != self.cursor for line in self._uncovered_lines()):
            self.reveal_cursor()

    @property
    def _view_settings(self) -> object:
        return self.ui.config.layout, self.ui.config.wrap

    def _stay_at_the_end(self) -> None:
        self.cursor = max(self.row_count - 1, 0)
        self.top = Line(self.cursor)
        self.scroll_lines(self.height_of(self.cursor) if self.row_count else 0)
        self._awaited_end = None if self.stream.is_loaded else self.cursor
        if not self.stream.sections:  # the stream that it stands in for takes this over
            self.stream.bookmark = _THE_END

    def _uncovered_lines(self) -> list[Line]:
        shown = self.shown_lines()
        return shown[1:] if self._pinned(shown) else shown

    def _pinned(self, shown: list[Line]) -> Section | None:
        """The file whose header covers the top line."""
        if len(shown) < 2:
            return None
        index, offset = self.stream.locate(shown[0].row)
        return self.stream.sections[index] if index != PREAMBLE and offset > 0 else None

    def _lay_out(self, preamble: list[Paragraph], bookmark: tuple[Place, Place] | None) -> None:
        stream, offset = self.stream, self.top.offset
        anchor = None if self.selection_start is None else stream.place_of(self.selection_start)
        self.text_width = max(self.inner_width - 1, 1)
        wants_the_end, self._awaited_end = self.cursor == self._awaited_end, None
        self._laid_out_for = self._view_settings
        self.column = 0 if self.ui.config.wrap else self.column
        stream.lay_out(preamble, is_split(self.ui.config.layout, self.text_width))
        self.cursor, top = map(stream.row_of, bookmark) if bookmark else (0, 0)
        self.top = Line(top, offset)
        self.selection_start = stream.row_of(anchor) if anchor else None
        self._lines_seen.clear()
        self.repaint()
        if offset and self.row_count:  # the top row may take fewer lines now
            self.top = Line(top, min(offset, self.height_of(top) - 1))
        if wants_the_end:
            self._stay_at_the_end()

    def _paint(self, row: int) -> Painted:
        if row not in self._painted:
            if len(self._painted) > _MOST_PAINTED_ROWS:
                near = range(row - _MOST_PAINTED_ROWS // 3, row + _MOST_PAINTED_ROWS // 3)
                self._painted = {
                    each: self._painted[each] for each in near if each in self._painted
                }
            self._painted[row] = self._paint_afresh(row)
        return self._painted[row]

    def _rows_around(self, shown: list[Line]) -> list[int]:
        first, last = shown[0].row, shown[-1].row
        below = range(last + 1, min(last + 1 + self.page, self.row_count))
        above = range(first - 1, max(first - 1 - self.page, -1), -1)
        return [row for row in (*below, *above) if row not in self._painted]

    def _paint_ahead_soon(self, rows: list[int]) -> None:
        """While the reader reads, get the next page and the last ready, colour and all."""
        if self._ahead:
            self._ahead.cancel()
        if rows:
            self._ahead = asyncio.get_running_loop().call_later(
                _PAUSE_SECONDS, self._paint_ahead, rows
            )

    def _paint_ahead(self, rows: list[int]) -> None:
        for row in rows[:_ROWS_AT_A_TIME]:
            if row < self.row_count:
                self._paint(row)
        self._paint_ahead_soon(rows[_ROWS_AT_A_TIME:])

    def _paint_afresh(self, row: int) -> Painted:
        section, offset = self.stream.locate(row)
        if section == PREAMBLE:
            lines = self.stream.preamble[offset].lines(self.ui.styles, self.text_width)
            return Painted([padded(line, self.text_width) for line in lines])
        painter = Painter(self.ui, self.text_width, self.column, self.pattern, self.in_colour)
        return painter.paint(self.stream.sections[section], offset)

    def _note_seen(self, shown: list[Line]) -> None:
        """A row is seen once each of its lines has been on screen, at once or in turn."""
        earlier, self._lines_seen = self._lines_seen, {}
        for row, offset in shown:
            self._lines_seen.setdefault(row, earlier.get(row, set())).add(offset)
        for row, offsets in self._lines_seen.items():
            index, offset = self.stream.locate(row)
            painted = self._paint(row)
            cut_off = painted.runs_off or self.column
            if index == PREAMBLE or cut_off or len(offsets) < len(painted.lines):
                continue
            section = self.stream.sections[index]
            if not section.seen:
                section.saw(offset)
                if section.seen:
                    self.call_later(self._on_change)
