"""A pane to read, and a few ways on."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from textual import events

from axiom_tui.review.file_change import FileChange
from axiom_tui.ui.dialogs.notice import Notice
from axiom_tui.ui.diff.pane import DiffPane
from axiom_tui.ui.diff.stream import Stream
from axiom_tui.ui.ink import Tone
from axiom_tui.ui.look import Look
from axiom_tui.ui.panes.rows import RowPane
from axiom_tui.ui.prose import BLANK, Paragraph


class Way(NamedTuple):
    key: str
    words: str
    go: Callable[[], Awaitable[None]]
    closes: bool = True


class Choice(Notice):
    def __init__(
        self, look: Look, title: str, pane: RowPane, ways: list[Way], tone: Tone = "bad"
    ) -> None:
        super().__init__(look, title, pane, tone)
        self.offer(ways, "closes")

    def offer(self, ways: list[Way], escape: str) -> None:
        self._ways = {way.key: way for way in ways}
        offered = (f"{way.key} {way.words}" for way in ways)
        self.say_keys(" ─ ".join([*offered, "j k scroll", f"Esc {escape}"]))

    async def take_key(self, event: events.Key) -> None:
        if way := self._ways.get(event.character or ""):
            if way.closes:
                await self.close()
            await way.go()
        else:
            await super().take_key(event)


def diff_pane(look: Look, files: list[FileChange], preamble: list[Paragraph]) -> DiffPane:
    pane = DiffPane(look)
    pane.in_colour = True
    pane.show(Stream(files, look.config.context), [*preamble, BLANK] if preamble else [])
    return pane
