"""The least that a Textual Line API app can be: the yardstick for start-up and for keys."""

from rich.segment import Segment
from textual.app import App, ComposeResult
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

LINES = 200_000


class Lines(ScrollView, can_focus=True):
    def on_mount(self) -> None:
        self.virtual_size = Size(100, LINES)

    def render_line(self, y: int) -> Strip:
        number = y + self.scroll_offset.y
        text = f"{number:>6} first_on_screen = compute(value_{number}, limit={number % 97})"
        return Strip([Segment(text.ljust(self.size.width), self.rich_style)])


class Bare(App[None]):
    def compose(self) -> ComposeResult:
        self.animation_level = "none"
        yield Lines()


if __name__ == "__main__":
    Bare().run()
