"""Paragraphs that scroll, for the body of a dialog."""

from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import Paragraph
from axiom_tui.ui.widgets.rows import RowPane
from axiom_tui.ui.widgets.segments import Segments, padded


class TextPane(RowPane):
    def __init__(self, ui: UiContext, name: str, paragraphs: list[Paragraph]) -> None:
        super().__init__(ui, name)
        self.paragraphs = paragraphs
        self._first: list[Paragraph] = []
        self.skipped = 0
        """How many of the paragraphs, from the first on, are shown elsewhere."""

    def start_with(self, paragraphs: list[Paragraph]) -> None:
        self._first = paragraphs
        self.redraw()

    def show(self, paragraphs: list[Paragraph]) -> None:
        self.paragraphs = paragraphs
        self.redraw()

    def lines_wanted(self, width: int, most: int) -> int:
        rows = map(self._paragraph, range(min(self.row_count, most)))
        return min(sum(len(each.lines(self.ui.styles, width - 1)) for each in rows), most)

    @property
    def row_count(self) -> int:
        return len(self._first) + max(len(self.paragraphs) - self.skipped, 0)

    def draw_row(self, row: int) -> list[Segments]:
        width = self.inner_width
        return [padded(line, width) for line in self._paragraph(row).lines(self.ui.styles, width)]

    def step(self, direction: int) -> None:
        self.scroll_lines(direction)

    def take_size(self) -> None:
        """There is no cursor to keep in view."""

    def _paragraph(self, row: int) -> Paragraph:
        first = self._first
        return first[row] if row < len(first) else self.paragraphs[row - len(first) + self.skipped]
