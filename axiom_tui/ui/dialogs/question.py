"""A dialog with a line to type in."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Label

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.ui.dialogs.dialog import Dialog
from axiom_tui.ui.dialogs.prompt import Field
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import Paragraph, say
from axiom_tui.ui.widgets.rows import RowPane

_Answer = TypeVar("_Answer")


class InputDialog(Dialog):
    def __init__(
        self, ui: UiContext, title: str, body: RowPane | list[Paragraph], keys: str
    ) -> None:
        super().__init__(ui, title, body, keys)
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


class Question(InputDialog):
    """`read` turns what was typed into the answer, or raises with what is wrong."""

    def __init__(
        self,
        ui: UiContext,
        title: str,
        body: list[Paragraph],
        verb: str,
        read: Callable[[str], _Answer],
        then: Callable[[_Answer], Awaitable[None]],
        draft: str = "",
    ) -> None:
        super().__init__(ui, title, body, f"Enter {verb} ─ Esc cancels")
        self.field = Field(draft)
        self._read = read
        self._then: Callable[[Any], Awaitable[None]] = then

    async def submit(self, text: str) -> None:
        try:
            answer = self._read(text)
        except AxiomError as error:
            self.set_foot([say(error.message, "bad")])
            return
        await self.close()
        await self._then(answer)


def required(complaint: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if not text:
            raise AxiomError(Code.USAGE, complaint)
        return text

    return read
