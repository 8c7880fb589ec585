"""A line to type in, fed one key at a time."""

from textual import events
from textual.widgets import Input

from axiom_tui.diff.visible import marks


class Field(Input):
    """Textual's Input, but each key has had its effect when `take_key` returns."""

    def __init__(self, value: str = "") -> None:
        super().__init__(value, select_on_focus=False, compact=True)
        self.cursor_blink = False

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
        for mark in reversed(marks(line)):
            if mark.kind == "hidden" or not line[mark.start].isprintable():
                line = line[: mark.start] + line[mark.end :]
        self.replace(line, *self.selection)
