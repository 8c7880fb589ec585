"""A pane that lists things, one of which is selected."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from rich.segment import Segment

from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import Paragraph, say
from axiom_tui.ui.widgets.rows import Line, RowPane
from axiom_tui.ui.widgets.segments import Segments, padded

_Item = TypeVar("_Item")


class ListPane(RowPane, Generic[_Item]):
    def __init__(self, ui: UiContext, name: str, on_select: Callable[[], None]) -> None:
        super().__init__(ui, name)
        self._on_select = on_select
        self.all_items: Sequence[_Item] = ()
        self.items: Sequence[_Item] = ()
        self.filter = ""

    def draw_item(self, item: _Item, width: int) -> list[Segments]:
        raise NotImplementedError

    def key_of(self, item: _Item) -> Hashable:
        """What keeps an item selected while the list changes around it."""
        raise NotImplementedError

    def words_of(self, item: _Item) -> str:
        """What the filter searches."""
        raise NotImplementedError

    def hint(self) -> str:
        """What will appear in the pane, and how."""
        raise NotImplementedError

    def badge(self) -> Segments:
        """A few cells for the pane's title."""
        return []

    @property
    def row_count(self) -> int:
        return len(self.items)

    @property
    def selected(self) -> _Item | None:
        return self.items[self.cursor] if self.items else None

    def lines_wanted(self, width: int, most: int) -> int:
        """A filter does not change it, so the panes keep still while one is typed."""
        if not self.items:
            lines = sum(len(each.lines(self.ui.styles, width)) for each in self.when_empty())
            return max(lines, len(self.all_items))
        return self.lines_of(self.all_items[:most], width)

    def lines_of(self, items: Sequence[_Item], width: int) -> int:
        return len(items)

    def set_items(self, items: Sequence[_Item], from_the_top: bool = False) -> None:
        selected = None if from_the_top else self.selected
        self.all_items = items
        self.items = self.narrowed(items) if self.filter.strip() else items
        if from_the_top:
            self.cursor, self.top = 0, Line(0)
        if selected is None or not self.select(self.key_of(selected)):
            self.cursor = max(0, min(self.cursor, self.row_count - 1))
            self.reveal_cursor()

    def narrowed(self, items: Sequence[_Item]) -> Sequence[_Item]:
        words = self.filter.casefold().split()
        return [each for each in items if self.matches(each, words)]

    def set_filter(self, text: str) -> None:
        self.filter = text
        self.set_items(self.all_items)
        self.cursor_moved()

    def select(self, key: Hashable) -> bool:
        for row, item in enumerate(self.items):
            if self.key_of(item) == key:
                self.cursor = row
                self.reveal_cursor()
                return True
        return False

    def cursor_moved(self) -> None:
        self._on_select()

    def draw_row(self, row: int) -> list[Segments]:
        styles, width = self.ui.styles, self.inner_width
        style, marker = None, " "
        if row == self.cursor:
            style, marker = (styles.cursor, "▌") if self.is_active else (styles.idle_cursor, " ")
        lines = self.draw_item(self.items[row], width - 1)
        if style and style.reverse:  # reversed, each colour would be a patch of its own
            return [
                padded([*Segment.strip_styles([Segment(" "), *each])], width, style)
                for each in lines
            ]
        return [padded([Segment(marker, styles.accent), *line], width, style) for line in lines]

    def when_empty(self) -> list[Paragraph]:
        if self.all_items:
            back = self.ui.keys.label("back")
            return [say(f"Nothing matches “{self.filter}”. {back} drops the filter.", "muted")]
        return [say(self.hint(), "muted")]

    def matches(self, item: _Item, words: list[str]) -> bool:
        text = self.words_of(item).casefold()
        return all(word in text for word in words)
