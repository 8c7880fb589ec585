"""The keys that only read a diff. They serve the main pane and the diffs in dialogs alike."""

from collections.abc import Callable

from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.ui.config.view import remember_view
from axiom_tui.ui.diff.pane import DiffPane
from axiom_tui.ui.diff.section import WHOLE_FILE
from axiom_tui.ui.diff.stream import is_split, neighbour

_SIDEWAYS_CELLS = 16
_MORE_CONTEXT_LINES = 10


class Reader:
    """The action `x` is the method `do_x`."""

    def __init__(self, diff: DiffPane, tell: Callable[..., None]) -> None:
        self._diff = diff
        self._tell = tell
        self._config = diff.ui.config

    def do_page_diff(self) -> None:
        self._diff.turn_pages(1)

    def do_page_diff_back(self) -> None:
        self._diff.turn_pages(-1)

    def do_next_hunk(self) -> None:
        self._go_to_a_hunk(1, "This is the last hunk.")

    def do_previous_hunk(self) -> None:
        self._go_to_a_hunk(-1, "This is the first hunk.")

    def do_next_file(self) -> None:
        diff = self._diff
        files, start = diff.stream.files, diff.cursor
        first_in_view = any(line.row in files[:1] for line in diff.shown_lines())
        if first_in_view and files[1:]:  # from the preamble, that would be no step at all
            start = max(start, files[0])
        self._go_to_a_file(neighbour(files, start, 1), "This is the last file.")

    def do_previous_file(self) -> None:
        row = neighbour(self._diff.stream.files, self._diff.cursor, -1)
        self._go_to_a_file(row, "This is the first file.")

    def do_toggle_split(self) -> None:
        layout = self._config.layout
        was_split = layout == "split" or is_split(layout, self._diff.text_width)
        self._config.layout = "unified" if was_split else "split"
        self._tell(f"{self._config.layout.title()} view.")
        remember_view(self._config, "layout")
        self._lay_out()

    def do_toggle_wrap(self) -> None:
        self._config.wrap = not self._config.wrap
        self._tell("Long lines wrap." if self._config.wrap else "Long lines run off, marked by ».")
        remember_view(self._config, "wrap")
        self._lay_out()

    def do_scroll_left(self) -> None:
        self._scroll_sideways(-_SIDEWAYS_CELLS)

    def do_scroll_right(self) -> None:
        self._scroll_sideways(_SIDEWAYS_CELLS if self._diff.runs_off_to_the_right else 0)

    async def do_more_context(self) -> None:
        section = self._diff.section
        if section is None:
            return
        if section.file.can_show_as_text:
            await self._read_as_text(section.file)
        elif not section.folded:
            section.context = max(section.context * 2, section.context + _MORE_CONTEXT_LINES)
            section.folds_long_lines = False
        section.folded = False
        self._lay_out_around_the_cursor()

    def do_whole_file(self) -> None:
        if section := self._diff.section:
            was_whole = section.context >= WHOLE_FILE
            section.context = self._config.context if was_whole else WHOLE_FILE
            section.folded, section.folds_long_lines = False, was_whole
            self._lay_out_around_the_cursor()

    def do_toggle_fold(self) -> None:
        if section := self._diff.section:
            section.folded = not section.folded
            self._lay_out()

    async def _read_as_text(self, file: FileChange) -> None:
        file.load(as_text=True)

    def _go_to_a_hunk(self, direction: int, at_the_end: str) -> None:
        diff = self._diff
        row = neighbour(diff.stream.hunks, diff.cursor, direction)
        if row is not None:
            diff.show_hunk(row)
        elif direction > 0 and not diff.stream.is_loaded:
            self._tell("The rest is still being compared.")
        else:
            self._tell(at_the_end)

    def _go_to_a_file(self, row: int | None, at_the_end: str) -> None:
        if row is None:
            self._tell(at_the_end)
        else:
            self._diff.jump_to(row)

    def _scroll_sideways(self, cells: int) -> None:
        if self._config.wrap:
            wrap = self._diff.ui.keys.label("toggle_wrap")
            self._tell(f"Long lines wrap, so nothing is off to the side. {wrap} turns that off.")
            return
        self._diff.column = max(self._diff.column + cells, 0)
        self._diff.repaint()

    def _lay_out(self) -> None:
        self._diff.lay_out()
        self._diff.reveal_cursor()
        self._diff.cursor_moved()

    def _lay_out_around_the_cursor(self) -> None:
        """A gap stands for its first hidden line, which may be far above what is being read."""
        diff = self._diff
        index, offset = diff.stream.locate(diff.cursor)
        row = diff.stream.sections[index].row_at(offset) if index >= 0 else None
        if row is None:
            self._lay_out()
            return
        if row.kind == "hunk":
            diff.cursor += 1 if offset + 1 < len(diff.stream.sections[index]) else -1
        lines_above = sum(line.row < diff.cursor for line in diff.shown_lines())
        diff.lay_out()
        diff.jump_to(diff.cursor, min(max(lines_above, diff.page // 3), diff.page - 1))
