"""The app: it hands each key, in order, to a dialog or to the action that the key names."""

import asyncio
import gc
import os
import signal
import sys
from functools import cached_property, partial
from importlib import import_module
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.app import App
from textual.binding import BindingType
from textual.driver import Driver
from textual.screen import Screen

from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.review.state.project import Project
from axiom_tui.ui.config.settings import load_config
from axiom_tui.ui.config.themes import DEFAULT_THEME, TERMINAL_THEME, built_in_theme, load_theme
from axiom_tui.ui.config.view import with_remembered_view
from axiom_tui.ui.controller import Controller, InboxShown
from axiom_tui.ui.dialogs.dialog import Modal, key_name
from axiom_tui.ui.diff.pane import DiffPane
from axiom_tui.ui.keymap import Keymap
from axiom_tui.ui.panes.bars import ActionClicked
from axiom_tui.ui.prefetch import Prefetch
from axiom_tui.ui.syntax.highlighter import Highlighter
from axiom_tui.ui.terminal.notifications import Notifier
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.styles import Styles
from axiom_tui.ui.workers.hook_servers import HookServers
from axiom_tui.ui.workers.notify_command import NotifyCommand
from axiom_tui.ui.workers.wiring import WiringWatch

if TYPE_CHECKING:
    from axiom_tui.agents.notes.channel import Channel
    from axiom_tui.ui.actions.dispatch import Dispatch

_FIRST_SCREEN_SECONDS = 1.0
# Long enough for the output thread to hand the first frame to the terminal.
_OUTPUT_SECONDS = 0.005
# Background threads must hand the interpreter back quickly, or a key waits for them.
_THREAD_TURN_SECONDS = 0.001
_ENDING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")
_NEEDED_AFTER_THE_FIRST_PAINT = ("rapidfuzz.distance", "axiom_tui.ui.actions.dispatch")
_NEEDED_FOR_A_NEW_PLAN = (
    "pygit2",
    "axiom_tui.review.policy.assessment",
    "axiom_tui.review.signals.collect",
)


class ReviewApp(App[None], inherit_bindings=False):
    CSS_PATH = "app.tcss"
    TITLE = "axiom-tui"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = []

    def __init__(
        self, *projects: Project, remote: "Channel | None" = None, prefetch: Prefetch | None = None
    ) -> None:
        """`remote` reaches agents other than those of our own server and hook."""
        # Under NO_COLOR, Textual would otherwise draw the terminal's own colours black on black.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.animation_level = "none"
        self._disable_tooltips = self._disable_notifications = True  # unused, and slow to mount
        self._projects = projects
        self._remote = remote
        self._prefetch = prefetch or Prefetch()
        self._failure: Exception | None = None
        self._awaits_first_paint = False
        self._dispatch: Dispatch | None = None
        config = with_remembered_view(load_config())
        try:
            theme = load_theme(TERMINAL_THEME if self.no_color else config.theme)
        except AxiomError as error:
            config.mistakes.append(error.message)
            config.theme, theme = DEFAULT_THEME, built_in_theme(DEFAULT_THEME)
        highlighter = Highlighter(lambda: self.controller.threads.call(self._add_colour))
        self.ui = UiContext(config, Keymap(config.keys), Styles(theme), highlighter)
        self.ui.apply_theme(self, theme)
        self.stylesheet.set_variables(self.get_css_variables())
        self._styled_for = self.current_theme

    @cached_property
    def controller(self) -> Controller:
        controller = Controller(self._projects, self.ui, self._prefetch)
        controller.assessments.on_outdated = controller.read_again
        return controller

    @cached_property
    def _notifier(self) -> Notifier:
        config, controller, command = self.ui.config, self.controller, None
        if config.notify_command:
            complain = partial(controller.view.footer.tell, tone="bad")
            command = NotifyCommand(config.notify_command, controller.threads, complain)
        return Notifier(self.send_to_terminal, config.notify_terminal, command)

    @cached_property
    def _hook_servers(self) -> HookServers:
        return HookServers(self._projects, self.controller.threads, self.controller.view)

    @property
    def dispatch(self) -> "Dispatch":
        """The actions load at the first key, so that the first paint does not wait for them."""
        if self._dispatch is None:
            from axiom_tui.ui.actions.dispatch import Dispatch

            self._dispatch = Dispatch(self.controller, self._remote)
        return self._dispatch

    def send_to_terminal(self, sequence: str) -> None:
        if self._driver and not self.is_headless:
            self._driver.write(sequence)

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
        from axiom_tui.ui.terminal.driver import ClosableDriver

        return ClosableDriver

    def refresh_css(self, animate: bool = True) -> None:
        """Textual would parse and apply all styles a second time for the first theme."""
        if self.current_theme is not self._styled_for:
            self._styled_for = self.current_theme
            super().refresh_css(animate)

    def get_default_screen(self) -> Screen[None]:
        return self.controller.view

    async def action_quit(self) -> None:
        self.dispatch.general.do_quit()

    async def on_mount(self) -> None:
        """Nothing is painted before this returns, so the first frame holds the first diff."""
        self._quit_on_signals()
        await asyncio.wait(
            [asyncio.create_task(self._open_controller())], timeout=_FIRST_SCREEN_SECONDS
        )
        if self.ui.config.mistakes:
            await self.dispatch.general.show_config_errors()
        self._awaits_first_paint = True

    def post_display_hook(self) -> None:
        self.controller.let_workers_go_on()
        if self._awaits_first_paint:
            self._awaits_first_paint = False
            self.set_timer(_OUTPUT_SECONDS, self._after_first_paint)

    def on_unmount(self) -> None:
        self.ui.highlighter.close()
        if self._dispatch:
            self._dispatch.verify.stop()
        for project in self._projects:
            project.guard_runs.close()
        self._hook_servers.close()
        self.controller.close()
        self._notifier.close()

    def on_inbox_shown(self, message: InboxShown) -> None:
        if self._dispatch:
            self._dispatch.auto_approve.approve_next()
        snapshot, automatic = self.controller.snapshot, self.controller.automatic
        undecided = [
            plan
            for plan in snapshot.plans
            if (plan.is_undecided and not plan.is_sent_back) or plan.state == "diverged"
        ]
        for_a_person = [plan for plan in undecided if plan.key not in automatic]
        quietly = message.by_reviewer or self.controller.deciding
        self._notifier.follow(for_a_person, snapshot, quietly)

    def on_diff_replaced(self) -> None:
        if self._dispatch:
            self._dispatch.search.search_again()

    async def on_action_clicked(self, message: ActionClicked) -> None:
        if self.screen is self.controller.view:  # the first of two clicks may have opened a dialog
            await self.dispatch.perform(message.action)

    async def on_event(self, event: events.Event) -> None:
        overlay = self.screen if self.screen_stack and isinstance(self.screen, Modal) else None
        if isinstance(event, events.Key) and not event.is_forwarded:
            await self._take_key(event, overlay)
        elif isinstance(event, events.Paste) and overlay:
            overlay.take_paste(event.text)
        else:
            await super().on_event(event)

    def _handle_exception(self, error: Exception) -> None:
        """Textual would print a traceback, with whatever text the locals hold."""
        self._failure = self._failure or coded(error)
        super()._handle_exception(error)

    def _print_error_renderables(self) -> None:
        if self.is_headless:
            super()._print_error_renderables()

    async def _open_controller(self) -> None:
        try:
            await self.controller.open()
        except Exception as error:  # nobody awaits this task to its end
            self._handle_exception(error)
            self.controller.plans_loaded.set()  # or a key typed ahead would hold up the exit

    async def _take_key(self, event: events.Key, overlay: Modal | None) -> None:
        if self.dispatch.general.quitting:  # what follows was typed for the shell
            return
        self._after_first_paint()
        action = self.ui.keys.action_for(key_name(event))
        if overlay and not (action == "quit" and not event.is_printable):
            await overlay.take_key(event)
        elif action:
            await self.dispatch.perform(action)

    def _add_colour(self) -> None:
        for screen in self.screen_stack:
            for pane in screen.query(DiffPane):
                pane.add_colour()

    def _after_first_paint(self) -> None:
        """Also called for a key that comes sooner, which may need what this starts."""
        if self.controller.loader.first_painted.is_set():
            return
        _load_pydantic()
        if not gc.isenabled():
            gc.freeze()
            gc.enable()
        controller = self.controller
        controller.start_background_work()
        WiringWatch(list(controller.projects), controller.threads, controller.view).start()
        self._hook_servers.start()
        self.controller.threads.run(self._load_the_rest)

    def _load_the_rest(self) -> None:
        for name in _NEEDED_AFTER_THE_FIRST_PAINT:
            import_module(name)
        self.controller.threads.call(self._add_colour)
        for name in _NEEDED_FOR_A_NEW_PLAN:
            import_module(name)

    def _quit_on_signals(self) -> None:
        if self.is_headless or sys.platform == "win32":
            return
        for name in _ENDING_SIGNALS:
            number = getattr(signal, name)
            asyncio.get_running_loop().add_signal_handler(number, self.call_later, self.action_quit)


def _load_pydantic() -> None:
    """Before the threads that need it start: two that load it at once can trip each other up."""
    from axiom_tui.model.bundle import Bundle

    Bundle.model_rebuild()
