"""A diff inside a dialog, and the keys that read it."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, cast

from axiom_tui.model.errors import AxiomError
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.ui.dialogs.prompt import Prompt
from axiom_tui.ui.diff.pane import DiffPane
from axiom_tui.ui.diff.reader import Reader
from axiom_tui.ui.diff.search import Search
from axiom_tui.ui.diff.stream import Stream
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import BLANK, Paragraph
from axiom_tui.ui.widgets.segments import Segments
from axiom_tui.ui.workers.threads import Threads

if TYPE_CHECKING:
    from axiom_tui.ui.app import ReviewApp


class _LazyDiffPane(DiffPane):
    """Loads each file as it comes on screen, since an undo may hold more than fits in memory."""

    def draw_lines(self) -> list[Segments]:
        stream = self.stream
        first = max(stream.locate(self.top.row)[0], 0)
        for index, section in enumerate(stream.sections[first:], first):
            if stream.start_of(index) >= self.top.row + self.page:
                break
            if section.diff is None:
                # What cannot be read stays marked as not loaded, and the undo refuses it.
                with suppress(AxiomError, OSError):
                    self._load(section.file)
        return super().draw_lines()

    def _load(self, file: FileChange) -> None:
        if not file.load_start().is_complete:
            rest = cast("ReviewApp", self.app).controller.threads.run(file.load)
            rest.add_done_callback(lambda _: self.lay_out())
        self.lay_out()
        self.keep_cursor_on_screen()


def diff_pane(ui: UiContext, files: list[FileChange], preamble: list[Paragraph]) -> DiffPane:
    pane = _LazyDiffPane(ui)
    pane.in_colour = True
    pane.show(Stream(files, ui.config.context), [*preamble, BLANK] if preamble else [])
    return pane


class DialogReader(Reader):
    def __init__(self, diff: DiffPane, threads: Threads, tell: Callable[[str], None]) -> None:
        super().__init__(diff, tell)
        self._search = Search(diff, threads, tell)

    async def perform(self, action: str) -> bool:
        """False for an action that does more than read."""
        method = getattr(self, f"do_{action}", None)
        if method and inspect.isawaitable(outcome := method()):
            await outcome
        return method is not None

    async def do_search(self) -> None:
        self._search.origin = self._diff.cursor
        await self._diff.app.push_screen(Prompt("Search", self._search.look_for))

    async def do_next_match(self) -> None:
        self._search.step(await self._search.matches(), 1)

    async def do_previous_match(self) -> None:
        self._search.step(await self._search.matches(), -1)
