"""The command palette: every action and every theme, found by a few words."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult

from axiom_tui.ui.config.themes import theme_paths
from axiom_tui.ui.dialogs.question import InputDialog
from axiom_tui.ui.keymap import ACTIONS
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.list_pane import ListPane
from axiom_tui.ui.widgets.segments import Segments, safe, spread

Perform = Callable[[str], Awaitable[None]]

_MOST_LINES = 14
_STEPS = {"down": 1, "tab": 1, "ctrl+n": 1, "up": -1, "shift+tab": -1, "ctrl+p": -1}


class Command(NamedTuple):
    title: str
    name: str
    keys: str
    run: Callable[[], Awaitable[None]]


class _Commands(ListPane[Command]):
    def draw_item(self, item: Command, width: int) -> list[Segments]:
        styles = self.ui.styles
        left = [safe(item.title), safe(f"  {item.name}" if item.name else "", styles.muted)]
        return [spread(left, [safe(item.keys, styles.accent)], width)]

    def key_of(self, item: Command) -> str:
        return item.title

    def words_of(self, item: Command) -> str:
        return f"{item.title} {item.name}"

    def hint(self) -> str:
        return "No command has those words."


class Palette(InputDialog):
    def __init__(self, ui: UiContext, perform: Perform, use_theme: Perform) -> None:
        self._list = _Commands(ui, "body", on_select=lambda: None)
        self._list.is_active = True
        super().__init__(ui, "Commands", self._list, "↑ ↓ choose ─ Enter runs ─ Esc cancels")
        self._commands = [
            Command(each.title, name, " ".join(ui.keys.labels(name)), partial(perform, name))
            for name, each in ACTIONS.items()
        ]
        self._commands += [
            Command(f"Theme: {name}", "", "", partial(use_theme, name)) for name in theme_paths()
        ]
        self._find()

    def compose_parts(self) -> ComposeResult:
        yield from self.compose_field()
        yield self.body

    def body_size(self, width: int, height: int) -> tuple[int, int]:
        return min(self.WIDTH, width), min(_MOST_LINES, height)

    async def take_key(self, event: events.Key) -> None:
        typed = self.field.value
        if event.key in _STEPS:
            self._list.step(_STEPS[event.key])
            return
        await super().take_key(event)
        if self.field.value != typed:
            self._find()

    def take_paste(self, text: str) -> None:
        super().take_paste(text)
        self._find()

    async def submit(self, text: str) -> None:
        command = self._list.selected
        if command and self.app.screen is self:  # a double click runs it once
            await self.close()
            await command.run()

    async def on_click(self, event: events.Click) -> None:
        if event.widget is self._list:
            self.app.call_later(self.submit, "")

    def _find(self) -> None:
        """Commands that begin with what was typed come first."""
        typed = self.field.value.casefold().strip()

        def rank(command: Command) -> bool:
            return not (command.title.casefold().startswith(typed) or command.name == typed)

        words = typed.split()
        found = [each for each in self._commands if self._list.matches(each, words)]
        self._list.set_items(sorted(found, key=rank), from_the_top=True)
