"""A dialog that only tells."""

from textual import events

from axiom_tui.ui.dialogs.dialog import Dialog
from axiom_tui.ui.ink import Tone
from axiom_tui.ui.look import Look
from axiom_tui.ui.panes.rows import RowPane
from axiom_tui.ui.prose import Paragraph

_AS_IN_A_PAGER = {"j": "down", "k": "up", "space": "pagedown", "b": "pageup"}


class Notice(Dialog):
    """It swallows what was typed for a confirmation, so that none of that acts as a command."""

    def __init__(
        self, look: Look, title: str, body: RowPane | list[Paragraph], tone: Tone = "bad"
    ) -> None:
        super().__init__(look, title, body, "Esc closes", tone)

    async def take_key(self, event: events.Key) -> None:
        if event.key in ("escape", "enter", "q", "question_mark"):
            await self.close()
        else:
            self.scroll_by_key(_AS_IN_A_PAGER.get(event.key, event.key))

    async def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.app.call_later(self.close)
