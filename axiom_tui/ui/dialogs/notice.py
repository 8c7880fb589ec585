"""Dialogs with nothing to type in: a notice, a choice, the help, and progress."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from textual import events

from axiom_tui.diff.visible import visible
from axiom_tui.model.errors import AxiomError
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.ui.dialogs.dialog import Dialog
from axiom_tui.ui.diff.pane import DiffPane
from axiom_tui.ui.diff.stream import Stream
from axiom_tui.ui.keymap import ACTIONS, Action, Keymap
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import BLANK, Paragraph, say
from axiom_tui.ui.widgets.rows import RowPane
from axiom_tui.ui.widgets.segments import Segments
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

    async def take_key(self, event: events.Key) -> None:
        if option := self._options.get(event.character or ""):
            if option.closes:
                await self.close()
            await option.go()
        else:
            await super().take_key(event)


class _LazyDiffPane(DiffPane):
    """Loads each file as it comes on screen, since an undo may hold more than fits in memory."""

    def draw_lines(self) -> list[Segments]:
        stream = self.stream
        first = max(stream.locate(self.top.row)[0], 0)
        for index, section in enumerate(stream.sections[first:], first):
            if stream.start_of(index) >= self.top.row + self.page:
                break
            if section.file.diff is None:
                # What cannot be read stays marked as not loaded, and the undo refuses it.
                with suppress(AxiomError, OSError):
                    section.file.load()
                    self.lay_out()
                    self.keep_cursor_on_screen()
        return super().draw_lines()


def diff_pane(ui: UiContext, files: list[FileChange], preamble: list[Paragraph]) -> DiffPane:
    pane = _LazyDiffPane(ui)
    pane.in_colour = True
    pane.show(Stream(files, ui.config.context), [*preamble, BLANK] if preamble else [])
    return pane


_KEY_COLUMN = 18
_SIGNS = {
    "● ✗ ◌": "A plan that can be approved, one that cannot, one whose files moved",
    "A M D R": "A file that is added, modified, deleted, renamed",
    "~": "What someone else did to a file; shown, never written",
    "✓ ·": "A file marked as viewed; one that has been on screen in full",
    "!": "A signal: our advice, which never changes the verdict",
    "✎": "Your comment, which goes to the agent with your decision",
    "⇥ · ‹U+200B›": "A tab, a trailing space, a character that would not show",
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
