"""Paragraphs that scroll, for the body of a dialog."""

from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import Paragraph
from axiom_tui.ui.widgets.rows import RowPane
from axiom_tui.ui.widgets.segments import Segments, padded


class TextPane(RowPane):
    def __init__(self, ui: UiContext, name: str, paragraphs: list[Paragraph]) -> None:
        super().__init__(ui, name)
        self.paragraphs = paragraphs

    def show(self, paragraphs: list[Paragraph]) -> None:
        self.paragraphs = paragraphs
        self.redraw()

    def lines_wanted(self, width: int, most: int) -> int:
        wanted = (len(each.lines(self.ui.styles, width - 1)) for each in self.paragraphs[:most])
        return min(sum(wanted), most)

    @property
    def row_count(self) -> int:
        return len(self.paragraphs)

    def draw_row(self, row: int) -> list[Segments]:
        width = self.inner_width
        return [padded(line, width) for line in self.paragraphs[row].lines(self.ui.styles, width)]

    def step(self, direction: int) -> None:
        self.scroll_lines(direction)

    def take_size(self) -> None:
        """There is no cursor to keep in view."""
