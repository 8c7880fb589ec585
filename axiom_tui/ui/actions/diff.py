"""The keys of the diff. They work from any pane."""

from functools import partial

from axiom_tui.model.wording import count
from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.actions.tasks import Tasks
from axiom_tui.ui.controller import Controller
from axiom_tui.ui.diff.section import WHOLE_FILE, Section
from axiom_tui.ui.diff.stream import neighbour

_SIDEWAYS_CELLS = 16
_MORE_CONTEXT_LINES = 10


class DiffActions(Actions):
    def __init__(self, controller: Controller, tasks: Tasks) -> None:
        super().__init__(controller, tasks)
        self._config = controller.ui.config

    def do_page_diff(self) -> None:
        self._diff.turn_pages(1)

    def do_page_diff_back(self) -> None:
        self._diff.turn_pages(-1)

    def do_next_hunk(self) -> None:
        self._jump(self._diff.stream.hunks, 1, "This is the last hunk.")

    def do_previous_hunk(self) -> None:
        self._jump(self._diff.stream.hunks, -1, "This is the first hunk.")

    def do_next_file(self) -> None:
        self._jump(self._diff.stream.files, 1, "This is the last file.")

    def do_previous_file(self) -> None:
        self._jump(self._diff.stream.files, -1, "This is the first file.")

    def do_toggle_split(self) -> None:
        section = self._diff.section
        if section and section.two_sided:
            is_split = section.split
        else:
            is_split = any(each.split for each in self._diff.stream.sections)
        is_split = is_split or self._config.layout == "split"
        self._config.layout = "unified" if is_split else "split"
        self._tell(f"{self._config.layout.title()} view.")
        self._lay_out()

    def do_toggle_wrap(self) -> None:
        self._config.wrap = not self._config.wrap
        self._diff.column = 0
        self._tell("Long lines wrap." if self._config.wrap else "Long lines run off, marked by ».")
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
            load = partial(section.file.load, as_text=True)
            await self._tasks.read("Reading the file as text", load, self._on_loaded)
        elif not section.folded:
            section.context = max(section.context * 2, section.context + _MORE_CONTEXT_LINES)
        section.folded = False
        self._lay_out_around_the_cursor()

    def do_whole_file(self) -> None:
        if section := self._diff.section:
            whole = section.context >= WHOLE_FILE
            section.context, section.folded = self._config.context if whole else WHOLE_FILE, False
            self._lay_out_around_the_cursor()

    def do_toggle_fold(self) -> None:
        if section := self._diff.section:
            section.folded = not section.folded
            self._lay_out()

    def do_toggle_viewed(self) -> None:
        section, index = self._diff.section, self._diff.section_index
        if section is None or index is None:
            return
        section.marked = not section.marked
        view, fingerprint, viewed = self._view, section.file.fingerprint, section.marked
        if view.selection:
            root = view.selection.about.root
            self._controller.save(root, lambda store: store.viewed.set_viewed(fingerprint, viewed))
        view.files.redraw()
        self._diff.repaint()
        if section.marked and index + 1 < len(self._diff.stream.sections):
            self._diff.jump_to(self._diff.stream.start_of(index + 1))
        self._controller.diff_moved()

    def do_select_lines(self) -> None:
        self._controller.focus_pane("diff")
        self._diff.selection_start = (
            self._diff.cursor if self._diff.selection_start is None else None
        )
        self._diff.redraw()

    def do_copy(self) -> None:
        focus, section = self._view.focus_name, self._diff.section
        if focus in ("plans", "journal") or section is None:
            self.do_copy_digest()
        elif focus == "diff" and (lines := self._selected_lines()):
            self._copy("\n".join(lines), count(len(lines), "line"))
            self._diff.selection_start = None
            self._diff.redraw()
        else:
            self._copy(section.file.path, section.file.path)

    def do_copy_digest(self) -> None:
        selection = self._controller.selection
        if selection and selection.about.digest:
            self._copy(selection.about.digest, "the digest")

    async def _on_loaded(self, _: object) -> None:
        self._lay_out()

    def _jump(self, stops: list[int], direction: int, at_the_end: str) -> None:
        start = self._diff.cursor
        first_in_view = any(line.row in stops[:1] for line in self._diff.shown_lines())
        if first_in_view and direction > 0:  # from the preamble, that would be no step at all
            start = max(start, stops[0])
        row = neighbour(stops, start, direction)
        if row is None:
            self._tell(at_the_end)
        else:
            is_header = self._diff.stream.locate(row)[1] == 0
            self._diff.jump_to(row, lines_above=0 if is_header else 1)

    def _scroll_sideways(self, cells: int) -> None:
        if self._config.wrap:
            wrap = self._ui.keys.label("toggle_wrap")
            self._tell(f"Long lines wrap, so nothing is off to the side. {wrap} turns that off.")
            return
        self._diff.column = max(self._diff.column + cells, 0)
        self._diff.repaint()

    def _lay_out(self) -> None:
        self._diff.lay_out()
        self._diff.reveal_cursor()
        self._controller.diff_moved()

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

    def _selected_lines(self) -> list[str]:
        stream, text = self._diff.stream, ""
        for row in self._diff.selection:
            index, offset = stream.locate(row)
            text += _text_at(stream.sections[index], offset) if index >= 0 else ""
        return text.removesuffix("\n").split("\n") if text else []

    def _copy(self, text: str, what: str) -> None:
        self._diff.app.copy_to_clipboard(text.encode(errors="replace").decode())
        self._tell(f"Copied {what}.")


def _text_at(section: Section, offset: int) -> str:
    """The row's new line if it has one, else its old line."""
    row, diff = section.row_at(offset), section.diff
    if row is None or diff is None or row.kind == "hunk":
        return ""
    side, index = (diff.old, row.old or 0) if row.new is None else (diff.new, row.new)
    return side.text(index) + ("" if side.continues(index) else "\n")
