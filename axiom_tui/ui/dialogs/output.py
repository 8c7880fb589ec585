"""The output of the verify command, as it comes or as it was recorded."""

from rich.segment import Segment

from axiom_tui.diff.visible import harmless
from axiom_tui.ui.dialogs.notice import Choice, Option
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import Paragraph
from axiom_tui.ui.widgets.rows import RowPane
from axiom_tui.ui.widgets.segments import Segments, padded, wrapped


class _Log(RowPane):
    """It follows the end for as long as the end is on screen."""

    def __init__(self, ui: UiContext) -> None:
        super().__init__(ui, "body")
        self._output: list[str] = []

    @property
    def row_count(self) -> int:
        return len(self._output)

    def show(self, lines: list[str]) -> None:
        shown = self.shown_lines() if self.size.height else []
        follows = not shown or shown[-1].row == self.row_count - 1
        self._output = lines
        if follows:
            self.move_to_the_end()
        self.redraw()

    def draw_row(self, row: int) -> list[Segments]:
        width = self.inner_width
        text = harmless(self._output[row]).expandtabs().rstrip()
        return [padded(line, width) for line in wrapped([Segment(text)], width)]


class OutputDialog(Choice):
    def __init__(self, ui: UiContext, name: str) -> None:
        self._log = _Log(ui)
        super().__init__(ui, f"Test {name}", self._log, [], "accent")

    def show(self, lines: list[str], status: Paragraph, options: list[Option], escape: str) -> None:
        self._log.show(lines)
        self.foot.show([status])
        self.offer(options, escape)
        if self.is_mounted:
            self.fit()
