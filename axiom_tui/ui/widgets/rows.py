"""A Line API pane of rows. Only the rows on screen are ever drawn or measured."""

from typing import NamedTuple

from rich.segment import Segment
from textual import events

from axiom_tui.ui.widgets.canvas import Canvas
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import Paragraph
from axiom_tui.ui.widgets.segments import Segments, padded

_WHEEL_LINES = 3


class Line(NamedTuple):
    """One line of a row. A row that wraps has several."""

    row: int
    offset: int = 0


class RowPane(Canvas):
    """The view is positioned by its top line, so the total height is never needed."""

    MARGIN = 0
    """Lines kept between the cursor and the edge."""

    def __init__(self, ui: UiContext, name: str) -> None:
        super().__init__(ui, name)
        self.cursor = 0
        self.top = Line(0)
        self.is_active = False
        self._dragging = False

    @property
    def row_count(self) -> int:
        raise NotImplementedError

    def draw_row(self, row: int) -> list[Segments]:
        """The row's lines, each `inner_width` cells wide."""
        raise NotImplementedError

    def height_of(self, row: int) -> int:
        return len(self.draw_row(row))

    def when_empty(self) -> list[Paragraph]:
        return []

    def start_with(self, paragraphs: list[Paragraph]) -> None:
        """As a dialog's body: show first what the dialog has no other room for."""

    def cursor_moved(self) -> None:
        """Called when the user has moved the cursor."""

    def finish_frame(self, shown: list[Line], lines: list[Segments]) -> None:
        """A last word on the lines that are about to go on screen."""

    @property
    def inner_width(self) -> int:
        return max(self.size.width - 1, 1)

    @property
    def page(self) -> int:
        return max(self.size.height, 1)

    def move_to(self, row: int) -> None:
        self.cursor = max(0, min(row, self.row_count - 1))
        self.reveal_cursor()
        self.cursor_moved()

    def move_to_the_end(self) -> None:
        self.move_to(self.row_count - 1)
        self.scroll_lines(self.height_of(self.cursor) if self.row_count else 0)

    def step(self, direction: int) -> None:
        """One row on; or one line, inside a row that is taller than the pane."""
        if not self.row_count:
            return
        shown, height = self.shown_lines(), self.height_of(self.cursor)
        edge = Line(self.cursor, height - 1 if direction > 0 else 0)
        on_screen = any(line.row == self.cursor for line in shown)
        covered = direction < 0 and edge == self.top and self.MARGIN and self.cursor
        if on_screen and (edge not in shown or (covered and height > 1)):
            self.scroll_lines(direction)
        elif on_screen and direction < 0 and self._is_tall(self.cursor - 1):
            # Revealing the row would jump to its start, past all its other lines.
            self.cursor -= 1
            self.scroll_lines(-1)
            self.cursor_moved()
        else:
            self.move_to(self.cursor + direction)

    def turn_pages(self, pages: float) -> None:
        lines = int(pages * max(self.page - min(self.MARGIN, 2), 1)) or int(pages * 2)
        if self.row_count:
            cursor = self._walk(max(Line(self.cursor), self.top), lines)
            before = self.top
            self.scroll_lines(lines)
            self.cursor = cursor.row
            if self.top != before:
                self.keep_cursor_on_screen()
            self.cursor_moved()

    def scroll_lines(self, lines: int) -> None:
        if self.row_count:
            self.top = self._clamped(self._walk(self.top, lines))
            self.redraw()

    def reveal_cursor(self) -> None:
        if not self.size.height:
            self.await_size()
        elif self.row_count:
            margin = min(self.MARGIN, (self.page - 1) // 2)
            last = Line(self.cursor, self.height_of(self.cursor) - 1)
            highest = self._walk(Line(self.cursor), -margin)
            lowest = self._walk(last, margin + 1 - self.page)
            self.top = self._clamped(min(max(self.top, lowest), highest))
        self.redraw()

    def keep_cursor_on_screen(self) -> None:
        rows = [line.row for line in self.shown_lines()]
        first = rows[min(self.MARGIN, len(rows) - 1)] if self.top != Line(0) else 0
        self.cursor = max(first, min(self.cursor, rows[-1]))

    def shown_lines(self) -> list[Line]:
        shown: list[Line] = []
        (row, offset), page = self.top, self.page
        while len(shown) < page and row < self.row_count:
            height = self.height_of(row)
            shown += [Line(row, each) for each in range(min(offset, height - 1), height)]
            row, offset = row + 1, 0
        return shown[:page]

    def take_size(self) -> None:
        self.reveal_cursor()

    def draw_lines(self) -> list[Segments]:
        styles, width = self.ui.styles, self.inner_width
        if self.row_count:
            self.top = self._clamped(self.top)
            shown = self.shown_lines()
            rows = {row: self.draw_row(row) for row in dict.fromkeys(line.row for line in shown)}
            lines = [rows[row][offset] for row, offset in shown]
            self.finish_frame(shown, lines)
        else:
            shown = []
            hints = (line for each in self.when_empty() for line in each.lines(styles, width - 1))
            lines = [padded([Segment(" "), *line], width) for line in hints]
        lines += [padded([], width)] * (self.page - len(lines))
        thumb = self._thumb(shown)
        bar, gap = Segment("▐", styles.faint), Segment(" ")
        return [[*line, bar if y in thumb else gap] for y, line in enumerate(lines[: self.page])]

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.turn_wheel(_WHEEL_LINES)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.turn_wheel(-_WHEEL_LINES)

    def turn_wheel(self, lines: int) -> None:
        self.scroll_lines(lines)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        offset = event.get_content_offset(self)
        if offset is None or not self.row_count:
            return
        if offset.x == self.inner_width:
            self._dragging = True
            self.capture_mouse()
            self._drag_to(offset.y)
        else:
            self.click_line(offset.y)

    def click_line(self, y: int) -> None:
        if y < len(shown := self.shown_lines()):
            self.cursor = shown[y].row
            self.redraw()
            self.cursor_moved()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._dragging:
            self._drag_to(event.get_content_offset_capture(self).y)

    def on_mouse_up(self) -> None:
        self._dragging = False
        self.release_mouse()

    def _is_tall(self, row: int) -> bool:
        return row >= 0 and self.height_of(row) > max(self.page - self.MARGIN, 1)

    def _drag_to(self, y: int) -> None:
        share = max(0.0, min(y / max(self.page - 1, 1), 1.0))
        self.top = Line(round(share * (self.row_count - 1)))
        self.turn_wheel(0)

    def _thumb(self, shown: list[Line]) -> range:
        if not shown:
            return range(0)
        at_start, at_end = shown[0] == Line(0), shown[-1] == self._last_line()
        if at_start and at_end:
            return range(0)
        rows = shown[-1].row - shown[0].row + 1
        length = max(1, min(self.page * rows // self.row_count, self.page - 1))
        room = self.page - length
        start = room if at_end else min(self.page * shown[0].row // self.row_count, room)
        return range(start, start + length)

    def _last_line(self) -> Line:
        return Line(self.row_count - 1, self.height_of(self.row_count - 1) - 1)

    def _clamped(self, top: Line) -> Line:
        """No further down than where the last line is at the bottom."""
        if top.row + self.page < self.row_count:
            return top
        return min(top, self._walk(self._last_line(), 1 - self.page))

    def _walk(self, start: Line, lines: int) -> Line:
        row, offset = min(start.row, self.row_count - 1), start.offset + lines
        while offset < 0 and row > 0:
            row -= 1
            offset += self.height_of(row)
        while offset >= (height := self.height_of(row)) and row < self.row_count - 1:
            row, offset = row + 1, offset - height
        return Line(row, max(0, min(offset, height - 1)))
