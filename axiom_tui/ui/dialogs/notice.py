"""A dialog that only tells."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from textual import events

from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.ui.dialogs.dialog import Dialog
from axiom_tui.ui.diff.pane import DiffPane
from axiom_tui.ui.diff.stream import Stream
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import BLANK, Paragraph
from axiom_tui.ui.widgets.rows import RowPane
from axiom_tui.ui.widgets.styles import Tone

_AS_IN_A_PAGER = {"j": "down", "k": "up", "space": "pagedown", "b": "pageup"}


class Notice(Dialog):
    """It swallows what was typed for a confirmation, so that none of that acts as a command."""

    def __init__(
        self, ui: UiContext, title: str, body: RowPane | list[Paragraph], tone: Tone = "bad"
    ) -> None:
        super().__init__(ui, title, body, "Esc closes", tone)

    async def take_key(self, event: events.Key) -> None:
        if event.key in ("escape", "enter", "q", "question_mark"):
            await self.close()
        else:
            self.scroll_by_key(_AS_IN_A_PAGER.get(event.key, event.key))

    async def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.app.call_later(self.close)


class Option(NamedTuple):
    key: str
    words: str
    go: Callable[[], Awaitable[None]]
    closes: bool = True


class Choice(Notice):
    def __init__(
        self, ui: UiContext, title: str, pane: RowPane, options: list[Option], tone: Tone = "bad"
    ) -> None:
        super().__init__(ui, title, pane, tone)
        self.offer(options, "closes")

    def offer(self, options: list[Option], escape: str) -> None:
        self._options = {option.key: option for option in options}
        offered = (f"{option.key} {option.words}" for option in options)
        self.say_keys(" ─ ".join([*offered, "j k scroll", f"Esc {escape}"]))

    async def take_key(self, event: events.Key) -> None:
        if option := self._options.get(event.character or ""):
            if option.closes:
                await self.close()
            await option.go()
        else:
            await super().take_key(event)


def diff_pane(ui: UiContext, files: list[FileChange], preamble: list[Paragraph]) -> DiffPane:
    pane = DiffPane(ui)
    pane.in_colour = True
    pane.show(Stream(files, ui.config.context), [*preamble, BLANK] if preamble else [])
    return pane
