"""The keys of the diff. They work from any pane."""

from functools import partial

from axiom_tui.model.wording import count
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.actions.tasks import Tasks
from axiom_tui.ui.controller import Controller
from axiom_tui.ui.diff.reader import Reader
from axiom_tui.ui.diff.section import Section


class DiffActions(Actions, Reader):
    def __init__(self, controller: Controller, tasks: Tasks) -> None:
        Actions.__init__(self, controller, tasks)
        Reader.__init__(self, self._diff, self._tell)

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

    async def _read_as_text(self, file: FileChange) -> None:
        async def show(_: object) -> None:
            self._lay_out()

        await self._tasks.read("Reading the file as text", partial(file.load, as_text=True), show)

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
