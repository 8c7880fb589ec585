"""The app: it hands each key, in order, to a dialog or to the action that the key names."""

import asyncio
import gc
import inspect
import os
import signal
import sys
from contextlib import suppress
from typing import ClassVar

from textual import events
from textual.app import App
from textual.binding import BindingType
from textual.driver import Driver

from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.review.workspace import Workspace
from axiom_tui.ui.actions import ACTIONS, Keymap
from axiom_tui.ui.commands.deciding import Deciding
from axiom_tui.ui.commands.moving import Moving
from axiom_tui.ui.commands.reading import Reading
from axiom_tui.ui.commands.searching import Searching
from axiom_tui.ui.commands.undoing import Undoing
from axiom_tui.ui.config import load_config
from axiom_tui.ui.desk import Desk
from axiom_tui.ui.dialogs.dialog import Overlay
from axiom_tui.ui.dialogs.help import help_dialog
from axiom_tui.ui.dialogs.notice import Notice
from axiom_tui.ui.dialogs.palette import Palette
from axiom_tui.ui.diff.pane import DiffPane
from axiom_tui.ui.errands import Errands
from axiom_tui.ui.ink import Ink, textual_theme
from axiom_tui.ui.look import Look
from axiom_tui.ui.prose import BLANK, say
from axiom_tui.ui.syntax.highlighter import Highlighter
from axiom_tui.ui.themes import (
    DEFAULT_THEME,
    TERMINAL_THEME,
    ThemeFile,
    built_in_theme,
    load_theme,
    theme_paths,
)

_FIRST_SCREEN_SECONDS = 1.0
_SUBJECT_SECONDS = 0.5
_START_UP_SECONDS = 5.0
# Background threads must hand the interpreter back quickly, or a key waits for them.
_THREAD_TURN_SECONDS = 0.001
_ENDING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")


class ReviewApp(App[None], inherit_bindings=False):
    CSS_PATH = "app.tcss"
    TITLE = "axiom-tui"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = []

    desk: Desk
    errands: Errands

    def __init__(self, workspace: Workspace) -> None:
        # Under NO_COLOR, Textual would otherwise draw the terminal's own colours black on black.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.animation_level = "none"
        self._workspace = workspace
        self._performers: list[object] = []
        self._failure: Exception | None = None
        self._quitting = False
        config = load_config()
        try:
            theme = load_theme(TERMINAL_THEME if self.no_color else config.theme)
        except AxiomError as error:
            config.mistakes.append(error.message)
            config.theme, theme = DEFAULT_THEME, built_in_theme(DEFAULT_THEME)
        highlighter = Highlighter(lambda: self.desk.background.post(self._add_colour))
        self.look = Look(config, Keymap(config.keys), Ink(theme), highlighter)
        self._wear(config.theme, theme)

    def run_to_the_end(self) -> int:
        sys.setswitchinterval(_THREAD_TURN_SECONDS)
        self.run()
        if self._failure:
            raise self._failure
        if self.return_code:  # Textual's input thread gave up, as on bytes that are not UTF-8
            message = "The terminal's input could not be read. Check that it is set to UTF-8."
            raise AxiomError(Code.INTERNAL, message)
        return 0

    def get_driver_class(self) -> type[Driver]:
        if sys.platform == "win32":
            return super().get_driver_class()
        from axiom_tui.ui.driver import ClosableDriver

        return ClosableDriver

    async def action_quit(self) -> None:
        self.do_quit()

    async def on_mount(self) -> None:
        desk = Desk(self._workspace, self.look, self.perform_later, self._handle_exception)
        self.desk = desk
        self.errands = errands = Errands(self, desk)
        searching = Searching(desk, errands)
        self._performers = [
            self,
            searching,
            Moving(desk, searching),
            Reading(desk, errands),
            Deciding(desk, errands),
            Undoing(desk, errands),
        ]
        self._quit_on_signals()
        await asyncio.wait([asyncio.create_task(self._open_desk())], timeout=_FIRST_SCREEN_SECONDS)
        await self.push_screen(desk.screen)
        desk.screen.call_after_refresh(self._after_first_paint)
        if mistakes := self.look.config.mistakes:
            body = [*map(say, mistakes), BLANK, say("The default stands in for each.", "muted")]
            await self.push_screen(Notice(self.look, "Mistakes in your settings", body, "warning"))

    def on_unmount(self) -> None:
        self.look.highlighter.close()
        if self._performers:
            self.desk.close()

    async def on_event(self, event: events.Event) -> None:
        overlay = self.screen if self.screen_stack and isinstance(self.screen, Overlay) else None
        if isinstance(event, events.Key) and not event.is_forwarded and self._performers:
            await self._take_key(event, overlay)
        elif isinstance(event, events.Paste) and overlay:
            overlay.take_paste(event.text)
        else:
            await super().on_event(event)

    async def perform(self, action: str) -> None:
        self.desk.screen.footer.hush()
        await self._wait_for_the_object_of(action)
        name = f"do_{action}"
        outcome = next(getattr(each, name) for each in self._performers if hasattr(each, name))()
        if inspect.isawaitable(outcome):
            await outcome

    def perform_later(self, action: str) -> None:
        async def unless_a_dialog_opened() -> None:  # as the first of two clicks may have
            if self.screen is self.desk.screen:
                await self.perform(action)

        self.call_later(unless_a_dialog_opened)

    async def do_help(self) -> None:
        await self.push_screen(help_dialog(self.look))

    async def do_palette(self) -> None:
        await self.push_screen(Palette(self.look, self.perform, self.use_theme))

    async def do_next_theme(self) -> None:
        names, current = list(theme_paths()), self.look.config.theme
        following = names.index(current) + 1 if current in names else 0
        await self.use_theme(names[following % len(names)])

    def do_quit(self) -> None:
        self._quitting = True
        self.errands.cancel()
        if write := self.errands.write_in_progress:
            self.desk.screen.footer.tell("Quitting as soon as the write has finished.")
            write.add_done_callback(lambda _: self.exit())
        else:
            self.exit()

    async def use_theme(self, name: str) -> None:
        if self.no_color:
            self.desk.screen.footer.tell("NO_COLOR is set, so no theme applies.")
            return
        self.look.config.theme = name
        try:
            self._wear(name, load_theme(name))
        except AxiomError as error:
            await self.errands.explain(f"The theme {name} cannot be used", error)
            return
        self.desk.screen.repaint()
        self.desk.screen.footer.tell(
            f'Theme {name}. To keep it, put theme = "{name}" in config.toml.'
        )

    def _handle_exception(self, error: Exception) -> None:
        """Textual would print a traceback, with whatever text the locals hold."""
        self._failure = self._failure or coded(error)
        super()._handle_exception(error)

    def _print_error_renderables(self) -> None:
        if self.is_headless:
            super()._print_error_renderables()

    async def _open_desk(self) -> None:
        try:
            await self.desk.open()
        except Exception as error:  # nobody awaits this task to its end
            self._handle_exception(error)
            self.desk.has_the_plans.set()  # or a key typed ahead would hold up the exit

    async def _take_key(self, event: events.Key, overlay: Overlay | None) -> None:
        if self._quitting:  # what follows was typed for the shell
            return
        printable = event.is_printable and event.key != "space"
        action = self.look.keys.action_for((printable and event.character) or event.key)
        if self.screen is self.desk.screen or (action == "quit" and not event.is_printable):
            if action:
                await self.perform(action)
        elif overlay:
            await overlay.take_key(event)

    async def _wait_for_the_object_of(self, action: str) -> None:
        """A key typed ahead acts on what is about to be shown, not on an empty pane."""
        if ACTIONS[action].group == "App":
            return
        await _wait_for(self.desk.has_the_plans, _START_UP_SECONDS)
        if self.desk.screen.focus_name == "journal":
            await _wait_for(self.desk.has_the_history, _START_UP_SECONDS)
        if self.desk.subject and self._needs_the_diff(action):
            await _wait_for(self.desk.subject.opened, _SUBJECT_SECONDS)

    def _needs_the_diff(self, action: str) -> bool:
        """Running down a list need not wait for each diff on the way."""
        in_a_source = self.desk.screen.focus_name in ("plans", "journal")
        return not (in_a_source and ACTIONS[action].group == "Move")

    def _wear(self, name: str, theme: ThemeFile) -> None:
        self.look.ink = Ink(theme)
        self.register_theme(textual_theme(f"axiom {name}", theme))
        self.theme = f"axiom {name}"

    def _add_colour(self) -> None:
        for screen in self.screen_stack:
            for pane in screen.query(DiffPane):
                pane.add_colour()

    def _after_first_paint(self) -> None:
        gc.freeze()
        gc.enable()
        self.desk.go_deep()

    def _quit_on_signals(self) -> None:
        if self.is_headless or sys.platform == "win32":
            return
        for name in _ENDING_SIGNALS:
            asyncio.get_running_loop().add_signal_handler(getattr(signal, name), self.do_quit)


async def _wait_for(event: asyncio.Event, seconds: float) -> None:
    if not event.is_set():
        with suppress(TimeoutError):
            await asyncio.wait_for(event.wait(), seconds)
