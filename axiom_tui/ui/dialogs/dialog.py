"""The bases of dialogs: a modal screen that is handed its keys, and a framed one with a body."""

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen

from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import Paragraph
from axiom_tui.ui.widgets.rows import RowPane
from axiom_tui.ui.widgets.segments import content, elided, safe
from axiom_tui.ui.widgets.styles import Tone
from axiom_tui.ui.widgets.text_pane import TextPane


class Modal(ModalScreen[None]):
    """Anything that takes the keys away from the main screen."""

    async def take_key(self, event: events.Key) -> None:
        raise NotImplementedError

    def take_paste(self, text: str) -> None:
        """Pasted text is dropped unless there is somewhere to type."""

    async def close(self) -> None:
        if self.app.screen is self:
            await self.app.pop_screen()


_FRAME_COLUMNS = 3
_FRAME_LINES = 2
_PAGES = {"pagedown": 1.0, "pageup": -1.0, "ctrl+d": 0.5, "ctrl+u": -0.5}


class Dialog(Modal):
    WIDTH = 80

    def __init__(
        self,
        ui: UiContext,
        title: str,
        body: RowPane | list[Paragraph],
        keys: str,
        tone: Tone = "accent",
    ) -> None:
        super().__init__(classes=f"-{tone}")
        self.ui = ui
        self.body = TextPane(ui, "body", body) if isinstance(body, list) else body
        self.foot = TextPane(ui, "foot", [])
        self.frame = Vertical(id="frame")
        self.field_lines = 0
        self._heading = safe(title, ui.styles.tone(tone) + ui.styles.strong)
        self.say_keys(keys)

    def compose(self) -> ComposeResult:
        self.fit()
        with self.frame:
            yield from self.compose_parts()

    def compose_parts(self) -> ComposeResult:
        yield self.body
        yield self.foot
        yield from self.compose_field()

    def compose_field(self) -> ComposeResult:
        return ()

    def say_keys(self, keys: str) -> None:
        self.frame.border_subtitle = content(
            [safe(keys, self.ui.styles.muted)], self.ui.styles.base
        )

    def body_size(self, width: int, height: int) -> tuple[int, int]:
        """The frame's width and the body's height, given the most there is. A diff takes it all."""
        if not isinstance(self.body, TextPane):
            return width, height
        width = min(self.WIDTH, width)
        return width, self.body.lines_wanted(width - _FRAME_COLUMNS, height)

    def fit(self) -> None:
        size = self.app.size
        width = self.body_size(size.width, 1)[0]
        foot = self.foot.lines_wanted(width - _FRAME_COLUMNS, size.height)
        room = max(size.height - _FRAME_LINES - foot - self.field_lines, 1)
        self.frame.styles.width = width
        self.frame.border_title = content(elided([self._heading], width - 6), self.ui.styles.base)
        self.body.styles.height = self.body_size(size.width, room)[1]
        self.foot.styles.height = foot

    def on_resize(self) -> None:
        self.fit()

    def scroll_by_key(self, key: str) -> bool:
        """False if the key does not scroll."""
        if key in _PAGES:
            self.body.turn_pages(_PAGES[key])
        elif key in ("down", "up"):
            self.body.turn_wheel(1 if key == "down" else -1)
        return key in _PAGES or key in ("down", "up")
