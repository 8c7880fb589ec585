"""Dialogs with nothing to type in: a notice, a choice, the help, and progress."""

import re
import time
from collections.abc import Awaitable, Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from textual import events

from axiom_tui.diff.visible import visible
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.ui.dialogs.confirm import may_be_of_a_digest
from axiom_tui.ui.dialogs.dialog import Dialog, key_name
from axiom_tui.ui.keymap import ACTIONS, Action, Keymap
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import BLANK, Paragraph, say
from axiom_tui.ui.widgets.rows import RowPane
from axiom_tui.ui.widgets.styles import Tone

# The start of a digest and a space. What follows is the reason for an undo, in any letters.
_DIGEST_THEN_WORDS = re.compile(r"[0-9a-fA-F]{4} ")
_VERBS = {
    "reject": "rejects",
    "waive": "waives",
    "dismiss": "dismisses",
    "merge": "merges",
    "recover": "recovers",
}
_WAYS_ON = {
    Code.CHECKS_FAILED: ["reject", "waive"],
    Code.PREIMAGE_CHANGED: ["merge", "reject", "dismiss"],
    Code.CONFLICT: ["merge", "reject", "dismiss"],
    Code.CONFIRM_DIGEST_MISMATCH: [],
    Code.LOCKED: [],
}


class Option(NamedTuple):
    key: str
    words: str
    go: Callable[[], Awaitable[None]]
    closes: bool = True


class Notice(Dialog):
    """It swallows what was typed for a confirmation, so that none of that acts as a command.

    `advised` names the actions that its text advises. It offers their keys, and honours them.
    A key that a digest may hold is offered after Esc.
    """

    def __init__(
        self,
        ui: UiContext,
        title: str,
        body: RowPane | list[Paragraph],
        tone: Tone = "bad",
        advised: Sequence[str] = (),
    ) -> None:
        super().__init__(ui, title, body, "", tone)
        self._typed = ""
        self._options: dict[str, Option] = {}
        self._advised = advised
        offered = []
        for action in advised:
            for key in ui.keys.labels(action)[:1]:
                keys = f"Esc {key}" if may_be_of_a_digest(key) else key
                offered.append(f"{keys} {_VERBS[action]}")
        self.say_keys(" ─ ".join([*offered, "Esc closes"]))

    async def take_key(self, event: events.Key) -> None:
        key = key_name(event)
        action = self.ui.keys.action_for(key)
        self._typed += event.character or ""
        if event.key in ("escape", "enter"):
            await self.close()
        elif event.is_printable and _DIGEST_THEN_WORDS.search(self._typed):
            self.tell("Typing is ignored here")
        elif option := self._options.get(key):
            if option.closes:
                await self.close()
            await option.go()
        elif action and action in self._advised and not may_be_of_a_digest(key):
            await self.close()
            await self.review_app.dispatch.perform(action)
        elif event.key in ("q", "question_mark"):
            await self.close()
        else:
            await self.read_by_key(event)

    async def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.app.call_later(self.close)


def advised_by(blocker: AxiomError) -> list[str]:
    """The ways on from what keeps a plan from being approved."""
    if "interrupted" in blocker.details:
        return ["recover"]
    return _WAYS_ON.get(blocker.code, ["reject", "dismiss"])


class Choice(Notice):
    def __init__(
        self,
        ui: UiContext,
        title: str,
        body: RowPane | list[Paragraph],
        options: list[Option],
        tone: Tone = "bad",
    ) -> None:
        super().__init__(ui, title, body, tone)
        self.offer(options, "closes")

    def offer(self, options: list[Option], escape: str) -> None:
        self._options = {option.key: option for option in options}
        offered = (f"{option.key} {option.words}" for option in options)
        self.say_keys(" ─ ".join([*offered, "j k scroll", f"Esc {escape}"]))


_KEY_COLUMN = 18
_SIGNS = {
    "● ✗ ◌": "A plan that can be approved, one that cannot, one whose files moved",
    "=": "A plan that shares a file with another waiting plan",
    "A M D R": "A file that is added, modified, deleted, renamed",
    "~": "What someone else did to a file; shown, never written",
    "✓ ·": "A file marked as viewed, or a marked plan; a file that was on screen in full",
    "!": "A signal: our advice, which never changes the verdict",
    "✎": "Your comment, which goes to the agent with your decision",
    "⇥ · ‹U+200B›": "A tab, a trailing space, a character that would not show",
    "⋯": "Unchanged lines, or the unchanged part of a long line, folded",
    "↪ »": "A line that goes on: wrapped, or off to the side",
}


def help_dialog(ui: UiContext) -> Notice:
    paragraphs = []
    for group, actions in groupby(ACTIONS.values(), key=lambda action: action.group):
        paragraphs += [say(group, "strong"), *(_line(each, ui.keys) for each in actions), BLANK]
    paragraphs.append(say("Signs", "strong"))
    for sign, meaning in _SIGNS.items():
        paragraphs.append(
            Paragraph(((meaning, "text"),), (f"  {sign}".ljust(_KEY_COLUMN), "accent"))
        )
    dialog = Notice(ui, "Help", paragraphs, "accent")
    dialog.say_keys("j k Space scroll ─ Esc closes")
    return dialog


def _line(action: Action, keys: Keymap) -> Paragraph:
    labels = visible(" ".join(keys.labels(action.name)))
    lead = f"  {labels} ".ljust(_KEY_COLUMN)
    return Paragraph(((action.title, "text"),), (lead, "accent"))


_BAR_CELLS = 30
_TYPING_PAUSE_SECONDS = 0.5
_MOST_ECHOED = 20


class ProgressDialog(Dialog):
    """It takes no key but Esc, and says so. A key kept for later would act on something unseen."""

    WIDTH = 64

    def __init__(self, ui: UiContext, title: str, on_cancel: Callable[[], object]) -> None:
        super().__init__(ui, title, [], "")
        self._on_cancel = on_cancel
        self._can_cancel = True
        self._ignored = ""
        self._typing_ends_at = 0.0
        self._line = say("Starting…")
        self._show()

    @property
    def seconds_until_typing_ends(self) -> float:
        """To close sooner would hand the second half of a sentence to the panes, as commands."""
        return max(self._typing_ends_at - time.monotonic(), 0)

    def report(self, activity: str, done: int, total: int, can_cancel: bool) -> None:
        self._can_cancel = can_cancel
        self._line = say(f"{activity}…")
        if total > 1:
            filled = _BAR_CELLS * done // total
            rest = f"{'─' * (_BAR_CELLS - filled)} {done}/{total}"
            self._line = Paragraph(
                (("━" * filled, "accent"), (rest, "muted")), (f"{activity:<15}", "text")
            )
        self._show()
        self.say_keys("Esc cancels" if can_cancel else "it finishes even if you quit")

    async def take_key(self, event: events.Key) -> None:
        if event.key == "escape" and self._can_cancel:
            self._on_cancel()
        else:
            self.take_paste((event.is_printable and event.character) or f" {event.key.title()} ")

    def take_paste(self, text: str) -> None:
        self._ignored += text
        self._typing_ends_at = time.monotonic() + _TYPING_PAUSE_SECONDS
        self._show()

    def _show(self) -> None:
        typed = self._ignored[-_MOST_ECHOED:].strip()
        ignored = say(f"Busy, so this was ignored: {typed}", "warning")
        self.foot.show([self._line, ignored] if self._ignored else [self._line])
        if self.is_mounted:
            self.fit()
