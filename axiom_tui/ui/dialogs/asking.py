"""A dialog with a line to type in."""

from collections.abc import Awaitable, Callable

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Label

from axiom_tui.ui.dialogs.dialog import Dialog
from axiom_tui.ui.dialogs.field import Field
from axiom_tui.ui.look import Look
from axiom_tui.ui.panes.rows import RowPane
from axiom_tui.ui.prose import Paragraph, say


class Asking(Dialog):
    def __init__(self, look: Look, title: str, body: RowPane | list[Paragraph], keys: str) -> None:
        super().__init__(look, title, body, keys)
        self.field = Field()
        self.field_lines = 1

    async def submit(self, text: str) -> None:
        raise NotImplementedError

    def compose_field(self) -> ComposeResult:
        yield Horizontal(Label("› "), self.field, id="entry")

    def set_foot(self, paragraphs: list[Paragraph]) -> None:
        self.foot.show(paragraphs)
        if self.is_mounted:
            self.fit()

    async def take_key(self, event: events.Key) -> None:
        if event.key == "escape":
            await self.close()
        elif event.key == "enter":
            await self.submit(self.field.value.strip())
        elif event.key == "ctrl+u" or not self.scroll_by_key(event.key):
            await self.field.take_key(event)

    def take_paste(self, text: str) -> None:
        self.field.take_text(text)


class Reason(Asking):
    def __init__(
        self, look: Look, name: str, draft: str, then: Callable[[str], Awaitable[None]]
    ) -> None:
        body = [say("Say why. The reason goes on record, for the agent and for later.")]
        super().__init__(look, f"Reject {name}", body, "Enter rejects ─ Esc cancels")
        self.field = Field(draft)
        self._then = then

    async def submit(self, text: str) -> None:
        if not text:
            self.set_foot(
                [say("A rejection needs a reason. To give none, dismiss the plan.", "bad")]
            )
            return
        await self.close()
        await self._then(text)
