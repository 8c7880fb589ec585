"""Shown while work takes long enough to notice."""

from collections.abc import Callable

from textual import events

from axiom_tui.ui.dialogs.dialog import Dialog
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import Paragraph, say

_BAR_CELLS = 30


class ProgressDialog(Dialog):
    WIDTH = 64

    def __init__(self, ui: UiContext, title: str, on_cancel: Callable[[], object]) -> None:
        super().__init__(ui, title, [], "")
        self._on_cancel = on_cancel
        self._can_cancel = True
        self.foot.paragraphs = [say("Starting…")]

    def report(self, activity: str, done: int, total: int, can_cancel: bool) -> None:
        self._can_cancel = can_cancel
        line = say(f"{activity}…")
        if total > 1:
            filled = _BAR_CELLS * done // total
            rest = f"{'─' * (_BAR_CELLS - filled)} {done}/{total}"
            line = Paragraph(
                (("━" * filled, "accent"), (rest, "muted")), (f"{activity:<15}", "text")
            )
        self.foot.show([line])
        self.say_keys("Esc cancels" if can_cancel else "it finishes even if you quit")

    async def take_key(self, event: events.Key) -> None:
        if event.key == "escape" and self._can_cancel:
            self._on_cancel()
