"""What every pane needs to draw itself."""

from dataclasses import dataclass
from typing import Any

from textual.app import App

from axiom_tui.ui.config.settings import Config
from axiom_tui.ui.config.themes import ThemeFile
from axiom_tui.ui.keymap import Keymap
from axiom_tui.ui.syntax.highlighter import Highlighter
from axiom_tui.ui.widgets.styles import Styles, textual_theme


@dataclass
class UiContext:
    """One object, shared: a new theme or view setting reaches all panes at once."""

    config: Config
    keys: Keymap
    styles: Styles
    highlighter: Highlighter

    def apply_theme(self, app: App[Any], theme: ThemeFile) -> None:
        name = f"axiom {self.config.theme}"
        self.styles = Styles(theme)
        app.register_theme(textual_theme(name, theme))
        app.theme = name
