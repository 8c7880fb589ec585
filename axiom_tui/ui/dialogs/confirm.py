"""Confirming a write by typing the start of its digest."""

from collections.abc import Awaitable, Callable
from string import hexdigits

from textual import events
from textual.message import Message
from textual.timer import Timer

from axiom_tui.model.digests import PREFIX, hex_of
from axiom_tui.ui.dialogs.dialog import key_name
from axiom_tui.ui.dialogs.question import InputDialog
from axiom_tui.ui.diff.pane import DiffPane
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import BLANK, Paragraph, say
from axiom_tui.ui.widgets.rows import RowPane

ARMING_SECONDS = 0.4


def may_be_of_a_digest(key: str) -> bool:
    return len(key) == 1 and key in hexdigits + PREFIX


class Confirm(InputDialog):
    """Everything in it is fixed when it opens. `then` gets the digest that it showed."""

    def __init__(
        self,
        ui: UiContext,
        title: str,
        body: RowPane | list[Paragraph],
        digest: str,
        verb: str,
        then: Callable[[str], Awaitable[None]],
        remarks: list[Paragraph],
        quick: bool = False,
    ) -> None:
        keys = ["↑ ↓ PgDn scroll", "Esc cancels"]
        if isinstance(body, DiffPane):
            keys.insert(1, f"{ui.keys.label('next_hunk')} next hunk")
        super().__init__(ui, title, body, " ─ ".join(keys))
        self._digest = digest
        self._verb = verb
        self._then = then
        self._remarks = remarks
        self._quick = quick
        self._armed_at: float | None = None
        self._pause: Timer | None = None
        self._prompt()

    def on_mount(self) -> None:
        self._start_the_pause()

    async def take_key(self, event: events.Key) -> None:
        if event.key != "ctrl+y":
            is_typing = self.field.value or may_be_of_a_digest(key_name(event))
            if is_typing or not await self.read_by_key(event):
                await super().take_key(event)
        elif self._armed_at and event.time >= self._armed_at:
            await self._confirm()
        elif not self._armed_at:  # a key that is held down never lets the pause end
            self._start_the_pause()

    async def submit(self, text: str) -> None:
        typed = hex_of(text.lower())
        if len(typed) >= self.ui.config.confirm_chars and hex_of(self._digest).startswith(typed):
            await self._confirm()
            return
        self.field.clear()
        self._prompt(mistaken=True)

    async def _confirm(self) -> None:
        await self.close()
        await self._then(self._digest)

    def _start_the_pause(self) -> None:
        if self._pause:
            self._pause.stop()
        if self._quick:
            self._pause = self.set_timer(ARMING_SECONDS, self._arm)

    def _arm(self) -> None:
        # A message carries the clock that keys are stamped with. One typed earlier must not count.
        self._armed_at = Message().time
        self._prompt()

    def _prompt(self, mistaken: bool = False) -> None:
        length, digits = self.ui.config.confirm_chars, hex_of(self._digest)
        digest = Paragraph(
            ((PREFIX, "muted"), (digits[:length], "key"), (digits[length:], "muted"))
        )
        ask = f"Type the digest's first {length} characters and Enter to {self._verb}"
        ask += ", or press Ctrl-y." if self._armed_at else "."
        line = say(f"No match. {ask}", "bad") if mistaken else say(ask)
        self.set_foot([BLANK, *self._remarks, digest, line])
