"""Help, the palette, themes and quitting."""

from collections.abc import Awaitable, Callable

from axiom_tui.model.errors import AxiomError
from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.actions.tasks import Tasks
from axiom_tui.ui.config.files import config_folder
from axiom_tui.ui.config.themes import load_theme, theme_paths
from axiom_tui.ui.controller import Controller
from axiom_tui.ui.dialogs.notice import Notice, help_dialog
from axiom_tui.ui.dialogs.palette import Palette
from axiom_tui.ui.widgets.paragraphs import BLANK, say


class GeneralActions(Actions):
    def __init__(
        self, controller: Controller, tasks: Tasks, perform: Callable[[str], Awaitable[None]]
    ) -> None:
        super().__init__(controller, tasks)
        self._perform = perform
        self.quitting = False

    async def do_help(self) -> None:
        await self._app.push_screen(help_dialog(self._ui))

    async def do_palette(self) -> None:
        await self._app.push_screen(Palette(self._ui, self._perform, self.use_theme))

    async def do_next_theme(self) -> None:
        names, current = list(theme_paths()), self._ui.config.theme
        following = names.index(current) + 1 if current in names else 0
        await self.use_theme(names[following % len(names)])

    def do_quit(self) -> None:
        self.quitting = True
        self._tasks.cancel()
        if write := self._tasks.write_in_progress:
            self._tell("Quitting as soon as the write has finished.")
            write.add_done_callback(lambda _: self._app.exit())
        else:
            self._app.exit()

    async def use_theme(self, name: str) -> None:
        if self._app.no_color:
            self._tell("NO_COLOR is set, so no theme applies.")
            return
        self._ui.config.theme = name
        try:
            self._ui.apply_theme(self._app, load_theme(name))
        except AxiomError as error:
            await self._tasks.explain(f"The theme {name} cannot be used", error)
            return
        self._view.repaint()
        self._tell(f'Theme {name}. To keep it, put theme = "{name}" in config.toml.')

    async def show_config_errors(self) -> None:
        mistakes = map(say, self._ui.config.mistakes)
        body = [
            *mistakes,
            BLANK,
            say(f"Defaults stand in. Your settings are in {config_folder()}", "muted"),
        ]
        await self._app.push_screen(Notice(self._ui, "Mistakes in your settings", body, "warning"))
