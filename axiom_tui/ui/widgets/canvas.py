"""A Line API widget that finishes each distinct line only once."""

from rich.segment import Segment
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.segments import Segments, content

_Finished = dict[tuple[Segment, ...], Strip]


class Canvas(Widget):
    """Textual would style, filter and encode every line anew after a scroll by one.

    Here it draws only the border. Lines that were in the last frame are handed over as they are.
    """

    ALLOW_SELECT = False

    def __init__(self, ui: UiContext, name: str) -> None:
        super().__init__(id=name)
        self.ui = ui
        self._lines: list[Segments] | None = None
        self._drawn_at = Size()
        self._titles: object = None
        self._border: dict[int, Strip] = {}
        self._border_for: object = None
        self._finished: _Finished = {}
        self._finished_for: object = None

    def draw_lines(self) -> list[Segments]:
        """One for each line inside the border, exactly as wide as that."""
        raise NotImplementedError

    def take_size(self) -> None:
        """Called before the first frame at a new size."""

    def set_titles(self, title: Segments, subtitle: Segments) -> None:
        base = self.ui.styles.base
        if (title, subtitle, base) != self._titles:
            self._titles = title, subtitle, base
            self.border_title, self.border_subtitle = content(title, base), content(subtitle, base)

    def await_size(self) -> None:
        """For a pane that is hidden: call `take_size` when it shows, even at its old size."""
        self._drawn_at = Size()

    def redraw(self) -> None:
        self._lines = None
        self.refresh()

    def render_line(self, y: int) -> Strip:
        return Strip.blank(self._drawn_at.width)

    def render_lines(self, crop: Region) -> list[Strip]:
        if self.size != self._drawn_at:
            self._drawn_at = self.size
            self.take_size()
            self._lines = None
        if self._lines is None:
            self._lines = self.draw_lines()
        border_for = self.outer_size, self.styles.border_top, self.ui.styles, self._titles
        if border_for != self._border_for:
            self._border, self._border_for = {}, border_for
        top, width = self.styles.gutter.top, self.outer_size.width
        inside = self._finish(self._lines, self._border_line(top))
        strips = [
            inside[y - top] if 0 <= y - top < self._drawn_at.height else self._border_line(y)
            for y in crop.line_range
        ]
        return strips if crop.width == width else [each.crop(*crop.column_span) for each in strips]

    def _border_line(self, y: int) -> Strip:
        if y not in self._border:
            self._border[y] = super().render_lines(Region(0, y, self.outer_size.width, 1))[0]
        return self._border[y]

    def _finish(self, lines: list[Segments], blank: Strip) -> list[Strip]:
        gutter, width, styles = self.styles.gutter, blank.cell_length, self.ui.styles
        left, right = [*blank.crop(0, gutter.left)], [*blank.crop(width - gutter.right, width)]
        earlier = self._finished if (left, right, styles) == self._finished_for else {}
        self._finished, self._finished_for = {}, (left, right, styles)
        filters, threads = self.get_line_filters(), self.styles.background
        strips = []
        for line in map(tuple, lines):
            strip = earlier.get(line)
            if strip is None:
                styled = [*Segment.apply_style(line, styles.base)]
                for each in filters:
                    styled = each.apply(styled, threads)
                strip = Strip([*left, *styled, *right], width)
            self._finished[line] = strip
            strips.append(strip)
        return strips
