"""What every pane needs to draw itself."""

from dataclasses import dataclass

from axiom_tui.ui.actions import Keymap
from axiom_tui.ui.config import Config
from axiom_tui.ui.ink import Ink
from axiom_tui.ui.syntax.highlighter import Highlighter


@dataclass
class Look:
    """One object, shared: a new theme or view setting reaches all panes at once."""

    config: Config
    keys: Keymap
    ink: Ink
    highlighter: Highlighter
