"""The bases of dialogs: a modal screen that is handed its keys, and a framed one with a body."""

from typing import TYPE_CHECKING, cast

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen

from axiom_tui.ui.diff.pane import DiffPane
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import BLANK, Paragraph, say
from axiom_tui.ui.widgets.rows import RowPane
from axiom_tui.ui.widgets.segments import content, elided, safe
from axiom_tui.ui.widgets.styles import Tone
from axiom_tui.ui.widgets.text_pane import TextPane

if TYPE_CHECKING:
    from axiom_tui.ui.app import ReviewApp
    from axiom_tui.ui.dialogs.diff import DialogReader


class Modal(ModalScreen[None]):
    """Anything that takes the keys away from the main screen."""

    @property
    def review_app(self) -> "ReviewApp":
        return cast("ReviewApp", self.app)

    async def take_key(self, event: events.Key) -> None:
        raise NotImplementedError

    def take_paste(self, text: str) -> None:
        """Pasted text is dropped unless there is somewhere to type."""

    async def close(self) -> None:
        if self.app.screen is self:
            await self.app.pop_screen()


_FRAME_COLUMNS = 3
_FRAME_LINES = 2
_BORDER_COLUMNS = 6
_FEWEST_BODY_LINES = 3
_BETWEEN_KEYS = " ─ "
_PAGES = {"pagedown": 1.0, "pageup": -1.0, "ctrl+d": 0.5, "ctrl+u": -0.5}
_PAGES_BY_ACTION = {
    "page_diff": 1.0,
    "page_down": 1.0,
    "half_page_down": 0.5,
    "page_diff_back": -1.0,
    "page_up": -1.0,
    "half_page_up": -0.5,
}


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
        self._more_keys = TextPane(ui, "keys", [])
        self.frame = Vertical(id="frame")
        self.field_lines = 0
        self._heading = safe(title, ui.styles.tone(tone) + ui.styles.strong)
        self._keys = keys
        self._told = ""
        self._reader: DialogReader | None = None

    def compose(self) -> ComposeResult:
        self.fit()
        with self.frame:
            yield from self.compose_parts()
            yield self._more_keys

    def compose_parts(self) -> ComposeResult:
        yield self.body
        yield self.foot
        yield from self.compose_field()

    def compose_field(self) -> ComposeResult:
        return ()

    def tell(self, words: str) -> None:
        """A few words on the last key. They stand before the keys, until the next one."""
        was, self._told = self._told, words
        if words != was and self.is_mounted:
            self.fit()

    def say_keys(self, keys: str) -> None:
        is_new, self._keys = keys != self._keys, keys
        if is_new and self.is_mounted:
            self.fit()

    def body_size(self, width: int, height: int) -> tuple[int, int]:
        """The frame's width and the body's height, given the most there is. A diff takes it all."""
        if not isinstance(self.body, TextPane):
            return width, height
        width = min(self.WIDTH, width)
        return width, self.body.lines_wanted(width - _FRAME_COLUMNS, height)

    def fit(self) -> None:
        size, base = self.app.size, self.ui.styles.base
        width = self.body_size(size.width, 1)[0]
        room = size.height - _FRAME_LINES - self.field_lines - self._fit_keys(width)
        body = self.body_size(size.width, _FEWEST_BODY_LINES)[1]
        room -= self._fit_foot(width - _FRAME_COLUMNS, room - max(body, 1))
        self.frame.styles.width = width
        self.frame.border_title = content(elided([self._heading], width - _BORDER_COLUMNS), base)
        self.body.styles.height = self.body_size(size.width, max(room, 1))[1]

    def _fit_keys(self, width: int) -> int:
        """The keys that the border has no room for stand above it. Gives the lines they take."""
        styles, above = self.ui.styles, []
        in_border = [*filter(None, [self._told]), *self._keys.split(_BETWEEN_KEYS)]
        while in_border and len(_BETWEEN_KEYS.join(in_border)) > width - _BORDER_COLUMNS:
            above.append(in_border.pop(0))
        subtitle = safe(_BETWEEN_KEYS.join(in_border), styles.muted)
        self.frame.border_subtitle = content([subtitle], styles.base)
        self._more_keys.show([say(_BETWEEN_KEYS.join(above), "muted")] if above else [])
        lines = self._more_keys.lines_wanted(width - _FRAME_COLUMNS, self.app.size.height)
        self._more_keys.styles.height = lines
        return lines

    def _fit_foot(self, width: int, room: int) -> int:
        """The foot ends in the question, so it is its start that moves into the body, to scroll."""
        paragraphs = self.foot.paragraphs
        heights = [len(each.lines(self.ui.styles, width - 1)) for each in paragraphs]
        first = 0
        while sum(heights[first:]) > room and first < len(paragraphs) - 1:
            first += 1
        self.body.start_with([each for each in paragraphs[:first] if each != BLANK])
        self.foot.skipped = first
        self.foot.styles.height = lines = sum(heights[first:])
        self.foot.redraw()
        return lines

    def on_resize(self) -> None:
        self.fit()

    def scroll_by_key(self, key: str) -> bool:
        """False if the key does not scroll."""
        if key in _PAGES:
            self.body.turn_pages(_PAGES[key])
        elif key in ("down", "up"):
            self.body.turn_wheel(1 if key == "down" else -1)
        return key in _PAGES or key in ("down", "up")

    async def read_by_key(self, event: events.Key) -> bool:
        """Read the body with the keys of the main screen. False if the key does no such thing."""
        action = self.ui.keys.action_for(key_name(event)) or ""
        self.tell("")
        if action in _PAGES_BY_ACTION:
            self.body.turn_pages(_PAGES_BY_ACTION[action])
        elif action in ("down", "up"):
            self.body.turn_wheel(1 if action == "down" else -1)
        elif action == "top":
            self.body.move_to(0)
        elif action == "bottom":
            self.body.move_to_the_end()
        else:
            return self.scroll_by_key(event.key) or await self._read_the_diff(action)
        return True

    async def _read_the_diff(self, action: str) -> bool:
        from axiom_tui.ui.dialogs.diff import DialogReader  # not before the first paint

        if self._reader is None and isinstance(self.body, DiffPane):
            self._reader = DialogReader(self.body, self.review_app.controller.threads, self.tell)
        return self._reader is not None and await self._reader.perform(action)


def key_name(event: events.Key) -> str:
    """As a `Keymap` has it."""
    is_printable = event.is_printable and event.key != "space"
    return (is_printable and event.character) or event.key
