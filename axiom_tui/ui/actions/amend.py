"""Leaving out and editing, and taking such a step back."""

from contextlib import suppress
from functools import partial

from axiom_tui.diff.partial import can_pick, without
from axiom_tui.engine.compile.draft import File
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.wording import count
from axiom_tui.review.edit.amend import amend, take_back_amendment
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.unreviewed.amend import edit_file, take_back_part
from axiom_tui.store.store import Store
from axiom_tui.ui.actions.amender import Amender
from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.actions.tasks import Tasks
from axiom_tui.ui.controller import Controller
from axiom_tui.ui.diff.section import Section


class AmendActions(Actions):
    def __init__(self, controller: Controller, tasks: Tasks) -> None:
        super().__init__(controller, tasks)
        self._amender = Amender(controller, tasks)

    def do_toggle_revision(self) -> None:
        selection = self._controller.selection
        if selection and selection.revision_stream:
            self._controller.show_revision(not selection.shows_revision)
        else:
            self._tell("This is no revision of a plan that you saw.")

    async def do_leave_out(self) -> None:
        if self._controller.selection and self._controller.selection.shows_revision:
            self._controller.show_revision(False)
            self._tell("This is the whole plan. Choose here what to leave out.")
            return
        if not (found := self._plan_and_section()):
            return
        plan, section = found
        file, rows, diff = section.file, self._rows_meant(section), section.diff
        is_whole = file.after is None or any(
            each and each.is_link for each in (file.before, file.after)
        )
        if rows is None or section.rows is None or diff is None or is_whole:
            paths = filter(None, [file.path, file.renamed_from])
            await self._leave_out(plan, file, dict.fromkeys(paths), file.path)
        elif file.view:
            self._tell("These lines are a view of the file. Leave it out as a whole, in the files.")
        elif not can_pick(diff):
            self._tell("This file changes its encoding, so it can be left out only as a whole.")
        elif unwanted := section.rows.changes_in(rows):
            what = f"{count(len(unwanted), 'line')} of {file.path}"
            await self._leave_out(plan, file, {file.path: without(diff, unwanted)}, what)
        else:
            self._tell("No changed line is selected.")

    async def do_edit(self) -> None:
        if not (found := self._plan_and_section()):
            return
        plan, section = found
        if plan.work and self._controller.snapshot.freeze:
            self._tell("The gate is frozen, so no edit can be written. Taking back still works.")
            return
        file, project = section.file, self._controller.project_of(plan)
        shown = _text_to_edit(project.store, plan, file)
        if file.after is None or shown is None:
            self._tell(f"There is no {file.path} to edit.")
            return
        place = self._diff.stream.place_of(self._diff.cursor)
        index = place.new if place.section >= 0 else None
        line = 1 if index is None or file.view else file.load().new.line_of(index)
        if not (edited := await self._amender.edited(file.path, shown, line)):
            return
        (scratch, content), executable = edited, file.after.executable

        def step(store: Store) -> str:
            if plan.work is None:
                return amend(store, plan, "edited", {file.path: File(content, executable)})
            edit_file(store, plan.work, file.path, shown, content, project.actor("tui"))
            return plan.work.name

        await self._amender.amend_with(plan, step, f"Edited {file.path}.", [scratch])

    async def do_unamend(self) -> None:
        if plan := self._selected_plan():
            if plan.amendments:
                await self._amender.amend_with(
                    plan, partial(take_back_amendment, plan=plan), "Took your last step back."
                )
            elif plan.work:
                self._tell("Your steps are written already. The journal can take each back.")
            else:
                self._tell("This is the plan as the agent sent it.")

    async def _leave_out(
        self, plan: PlanState, file: FileChange, rest: dict[str, bytes | None], what: str
    ) -> None:
        """`rest` has what is to be left of each file. None leaves nothing of its change."""
        executable = bool(file.after and file.after.executable)

        def step(store: Store) -> str:
            if plan.work:
                actor = self._controller.project_of(plan).actor("tui")
                take_back_part(store, plan.work, rest, actor)
                return plan.work.name
            files = {
                path: File(each, executable) for path, each in rest.items() if each is not None
            }
            return amend(store, plan, "left-out", files, frozenset(rest.keys() - files.keys()))

        verb = "Took back" if plan.work else "Left out"
        await self._amender.amend_with(plan, step, f"{verb} {what}.")

    def _plan_and_section(self) -> tuple[PlanState, Section] | None:
        plan, section = self._selected_plan(), self._diff.section
        return (plan, section) if plan and section and self._amender.is_amendable(plan) else None

    def _rows_meant(self, section: Section) -> range | None:
        """The selection or the cursor's hunk, among the section's rows. None is the whole file."""
        diff = self._diff
        start = diff.stream.start_of(diff.section_index or 0) + section.first_row
        if diff.selection_start is not None:
            return range(diff.selection.start - start, diff.selection.stop - start)
        on_the_file = self._view.focus_name == "files" or diff.cursor < start
        if on_the_file or not section.rows or section.file.before is None:
            return None
        return section.rows.hunk_around(diff.cursor - start)


def _text_to_edit(store: Store, plan: PlanState, file: FileChange) -> bytes | None:
    """Work is edited as it is on disk, with whatever a person has added since."""
    if file.after is None or file.after.is_link:
        return None
    if plan.work:
        with suppress(AxiomError, OSError):
            return store.tree.read(file.path)
    return file.contents()[1] if file.path in plan.tree else None
