"""The line at the bottom in which a search or a filter is typed."""

from collections.abc import Callable

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Label

from axiom_tui.ui.dialogs.field import Field
from axiom_tui.ui.dialogs.overlay import Overlay


class Prompt(Overlay):
    """`on_text` hears each change. Enter keeps the text; Esc drops it."""

    def __init__(self, label: str, on_text: Callable[[str], None], examples: str = "") -> None:
        super().__init__()
        self._label = label
        self._on_text = on_text
        self._field = Field()
        self._field.placeholder = examples

    def compose(self) -> ComposeResult:
        yield Horizontal(Label(f" {self._label} /"), self._field, id="entry")

    async def take_key(self, event: events.Key) -> None:
        before = self._field.value
        if event.key == "escape":
            self._on_text("")
        if event.key in ("enter", "escape"):
            await self.close()
            return
        await self._field.take_key(event)
        if self._field.value != before:
            self._on_text(self._field.value)

    def take_paste(self, text: str) -> None:
        self._field.take_text(text)
        self._on_text(self._field.value)
