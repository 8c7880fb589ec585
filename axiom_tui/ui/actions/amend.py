"""Leaving out and editing, and taking such a step back."""

from contextlib import suppress
from functools import partial

from axiom_tui.engine.compile.draft import File
from axiom_tui.model.errors import AxiomError
from axiom_tui.review.edit.amend import amend, take_back_amendment
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.undo.part import Part
from axiom_tui.review.unreviewed.amend import edit_file, needs_a_choice, take_back_part
from axiom_tui.store.store import Store
from axiom_tui.ui.actions.amender import Amender
from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.actions.picking import part_at_cursor
from axiom_tui.ui.actions.tasks import Tasks
from axiom_tui.ui.actions.undo import UndoActions
from axiom_tui.ui.controller import Controller
from axiom_tui.ui.diff.section import Section


class AmendActions(Actions):
    def __init__(self, controller: Controller, tasks: Tasks) -> None:
        super().__init__(controller, tasks)
        self._amender = Amender(controller, tasks)
        self._undo = UndoActions(controller, tasks)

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
        if self._controller.selection and self._controller.selection.entry:
            await self._undo.take_back_part()
        elif found := self._plan_and_section():
            plan, section = found
            store = self._controller.project_of(plan).store
            part = part_at_cursor(self._diff, self._view.focus_name)
            if isinstance(part, str):
                self._tell(part)
            elif plan.work and not part.picked and needs_a_choice(store, plan.work, part.paths):
                await self._undo.take_back_part()
            else:
                await self._leave_out(plan, section.file, part)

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
        if not (edited := await self._amender.edited(file.path, shown, self._diff.new_line)):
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

    async def _leave_out(self, plan: PlanState, file: FileChange, part: Part) -> None:
        executable = bool(file.after and file.after.executable)
        # What is to be left of each file. None leaves nothing of its change.
        rest: dict[str, bytes | None] = dict.fromkeys(part.paths)
        if part.picked and file.diff:
            rest[file.path] = part.picked.lines.taken_from(file.diff)
        what = part.name if part.picked else file.path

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


def _text_to_edit(store: Store, plan: PlanState, file: FileChange) -> bytes | None:
    """Work is edited as it is on disk, with whatever a person has added since."""
    if file.after is None or file.after.is_link:
        return None
    if plan.work:
        with suppress(AxiomError, OSError):
            return store.tree.read(file.path)
    return file.contents()[1] if file.path in plan.tree else None
