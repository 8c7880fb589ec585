"""The line at the bottom in which a search or a filter is typed."""

from collections.abc import Callable

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input, Label

from axiom_tui.diff.visible import escapes
from axiom_tui.ui.dialogs.dialog import Modal


class Field(Input):
    """Textual's Input, but each key has had its effect when `take_key` returns."""

    def __init__(self, value: str = "", is_suggestion: bool = False) -> None:
        """A suggestion starts out selected, so that typing replaces it."""
        super().__init__(value, select_on_focus=False, compact=True)
        self.cursor_blink = False
        self._is_suggestion = is_suggestion

    def on_mount(self) -> None:
        if self._is_suggestion:
            self.select_all()

    async def take_key(self, event: events.Key) -> None:
        if event.is_printable and event.character:
            self.take_text(event.character)
            return
        for binding in Input.BINDINGS:
            if isinstance(binding, tuple) or event.key not in binding.key.split(","):
                continue
            await self.run_action(binding.action)
            return

    def take_text(self, text: str) -> None:
        """A pasted line break is a space, never Enter; what would not show is left out."""
        line = " ".join(text.replace("\t", " ").splitlines())
        for escape in reversed(escapes(line)):
            if escape.kind == "hidden" or not line[escape.start].isprintable():
                line = line[: escape.start] + line[escape.end :]
        self.replace(line, *self.selection)


class Prompt(Modal):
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
