"""From a file or a line to the plans behind it, and from the journal to a report."""

import os
from datetime import datetime
from functools import partial
from pathlib import Path

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Operation
from axiom_tui.model.wording import shortened
from axiom_tui.review.history.blame import author_of
from axiom_tui.review.history.query import term_for
from axiom_tui.review.maintenance.export import json_lines, markdown_report
from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.dialogs.question import Question
from axiom_tui.ui.diff.stream import Place
from axiom_tui.ui.widgets.paragraphs import say

_LINES_ABOVE = 4
_LONGEST_TITLE = 40


class BlameActions(Actions):
    def do_file_history(self) -> None:
        if section := self._diff.section:
            self._view.journal.set_filter(term_for("file", section.file.path))
            self._controller.focus_pane("journal")
        else:
            self._tell("No file is shown. In the journal, filter by file:PATH.")

    async def do_blame(self) -> None:
        self._controller.show_revision(False)
        diff, selection = self._diff, self._view.selection
        place = diff.stream.place_of(diff.cursor)
        file = diff.section.file if diff.section else None
        if not (selection and file and file.diff) or place.section < 0 or place[1:] == (None, None):
            self._tell("Put the cursor on a line of the diff first.")
            return
        entry, project = selection.entry, self._controller.project_of(selection.about)
        if file.view:
            self._tell("These lines are a view of the file, and cannot be traced.")
            return
        work = selection.plan.work if selection.plan else None
        writes = work.writes if work else []
        if entry and entry.event == "turn":
            writes = [each for each in self._view.journal.all_items if _is_in(each, entry)][::-1]
        elif entry and entry.wrote:
            writes = [entry]
        if place.old is None and not writes and file.role == "change":
            self._tell("This line is the plan's own, and is not written.")
            return
        is_new = place.new is not None and (place.old is None or bool(writes))
        side, index = (file.diff.new, place.new) if is_new else (file.diff.old, place.old)
        path = file.path if is_new else file.renamed_from or file.path
        last = writes[-1 if is_new else 0] if writes else entry
        up_to = (last.parent or last.id) - (not is_new) if last else None

        def trace() -> tuple[Operation, int] | None:
            content = file.contents()[is_new] or b""
            return author_of(project.store, path, content, side.line_of(index or 0), up_to)

        removal = f"{_remover(writes)} removed this line." if writes and not is_new else ""
        await self._tasks.read("Tracing the line", trace, partial(self._go_to, path, removal))

    async def do_export(self) -> None:
        entries = [each for each in self._view.journal.items if each.event != "turn"]
        if not entries:
            self._tell("The journal lists nothing to export.")
            return
        body = [
            say(f"Export what the journal lists now: {len(entries):,} in all. Name a new file."),
            say("It gets a Markdown report, or JSON lines if it ends in .jsonl.", "muted"),
        ]
        draft = f"~/incident-{datetime.now():%Y-%m-%d-%H%M}.md"
        then = partial(self._export, entries)
        dialog = Question(self._ui, "Export", body, "writes it", _new_file, then, draft)
        await self._app.push_screen(dialog)

    async def _go_to(self, path: str, removal: str, found: tuple[Operation, int] | None) -> None:
        if found is None and removal:
            self._tell(f"{removal} No recorded change had written it.")
            return
        if found is None:
            self._tell("No recorded change wrote this line: it is older, or was written by hand.")
            return
        entry, number = found
        writer = _named(entry)
        news = f"{removal} {writer} had written it." if removal else f"{writer} wrote this line."
        self._view.journal.set_filter("")
        self._view.journal.select(entry.key)
        self._controller.entry_selected()
        if selection := self._controller.selection:
            show = partial(self._show_line, news, path, number)
            await self._tasks.wait("Reading", self._controller.completed(selection), show)

    async def _show_line(self, news: str, path: str, number: int, still_current: bool) -> None:
        diff = self._diff
        index = diff.stream.find(path) if still_current else None
        if index is not None and (loaded := diff.stream.sections[index].file.diff):
            self._controller.focus_pane("diff")
            diff.uncover(Place(index, new=loaded.new.index_of(number)), _LINES_ABOVE)
        self._tell(news)

    async def _export(self, entries: list[Operation], target: Path) -> None:
        def work() -> None:
            parts = []
            for project in self._controller.projects.values():
                store = project.store
                own = [entry for entry in entries if entry.root == project.root]
                if own and target.suffix == ".jsonl":
                    parts += [f"{line}\n" for line in json_lines(store, own)]
                elif own:
                    parts += [f"{block}\n\n" for block in markdown_report(store, own)]
            with target.open("x", encoding="utf-8") as file:
                file.writelines(parts)

        async def tell(_: None) -> None:
            self._tell(f"Exported to {target}", "good")

        await self._tasks.read("Exporting", work, tell)


def _named(entry: Operation) -> str:
    return f"#{entry.seq} {shortened(entry.heading, _LONGEST_TITLE)}"


def _remover(writes: list[Operation]) -> str:
    return "The selected work" if writes[1:] else f"#{writes[0].seq}"


def _is_in(entry: Operation, heading: Operation) -> bool:
    return entry.wrote and (entry.root, entry.turn) == (heading.root, heading.turn)


def _new_file(text: str) -> Path:
    target = Path(os.path.expanduser(text)).absolute()
    if os.path.lexists(target):
        raise AxiomError(Code.EXISTS, f"{target} exists. Give another name.")
    if not os.path.isdir(target.parent):
        raise AxiomError(Code.NOT_FOUND, f"There is no folder {target.parent}.")
    return target
