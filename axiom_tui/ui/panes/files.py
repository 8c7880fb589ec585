"""Pane 2: the files of what the diff shows."""

from collections.abc import Callable

from rich.segment import Segment

from axiom_tui.ui.diff.header import counts, letter, viewed_sign
from axiom_tui.ui.diff.section import Section
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.list_pane import ListPane
from axiom_tui.ui.widgets.segments import Segments, cells, elided, safe, spread


class FilesPane(ListPane[Section]):
    def __init__(self, ui: UiContext, on_select: Callable[[], None]) -> None:
        super().__init__(ui, "files", on_select)
        self.with_findings: set[str | None] = set()
        self.with_signals: set[str | None] = set()

    def draw_item(self, item: Section, width: int) -> list[Segments]:
        styles, file = self.ui.styles, item.file
        right = counts(file, styles)
        if file.role == "change" and file.path in self.with_signals:
            right = [Segment("! ", styles.warning + styles.strong), *right]
        if file.role == "change" and file.path in self.with_findings:
            right = [Segment("✗ ", styles.bad), *right]
        left = [viewed_sign(item, styles), Segment(" "), letter(file, styles), Segment(" ")]
        path = elided([safe(file.title)], width - cells(left + right) - 1, keep_end=True)
        return [spread(left + path, right, width)]

    def key_of(self, item: Section) -> Section:
        return item

    def words_of(self, item: Section) -> str:
        return " ".join([item.file.title, *item.file.notes])

    def hint(self) -> str:
        return "The files of the selected plan or change appear here."

    def badge(self) -> Segments:
        changes = sum(each.file.role == "change" for each in self.all_items)
        return [Segment(f"({changes})")] if changes else []
