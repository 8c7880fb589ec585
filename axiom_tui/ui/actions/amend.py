"""Leaving out and editing, and taking such a step back."""

from functools import partial

from axiom_tui.diff.partial import can_pick, without
from axiom_tui.engine.compile.draft import File
from axiom_tui.model.wording import count
from axiom_tui.review.edit.amend import amend, take_back_amendment
from axiom_tui.review.state.plan_state import PlanState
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
        file, rows = section.file, self._rows_meant(section)
        diff = section.diff
        if rows is None or section.rows is None or diff is None or file.after is None:
            paths = frozenset(filter(None, [file.path, file.renamed_from]))
            await self._amender.amend_with(
                plan,
                lambda store: amend(store, plan, "left-out", {}, paths),
                f"Left out {file.path}.",
            )
        elif not can_pick(diff):
            self._tell("This file changes its encoding, so it can be left out only as a whole.")
        elif unwanted := section.rows.changes_in(rows):
            executable = file.after.executable

            def work(store: Store) -> str:
                rest = File(without(diff, unwanted), executable)
                return amend(store, plan, "left-out", {file.path: rest})

            notice = f"Left out {count(len(unwanted), 'line')} of {file.path}."
            await self._amender.amend_with(plan, work, notice)
        else:
            self._tell("No changed line is selected.")

    async def do_edit(self) -> None:
        if not (found := self._plan_and_section()):
            return
        plan, section = found
        file, proposed = section.file, section.file.contents()[1]
        if file.after is None or proposed is None or file.path not in plan.tree:
            self._tell(f"The plan writes no {file.path} to edit.")
            return
        place = self._diff.stream.place_of(self._diff.cursor)
        index = place.new if place.section >= 0 else None
        line = 1 if index is None else file.load().new.line_of(index)
        if edited := await self._amender.edited(file.path, proposed, line):
            scratch, content = edited
            changed = {file.path: File(content, file.after.executable)}
            await self._amender.amend_with(
                plan,
                lambda store: amend(store, plan, "edited", changed),
                f"Edited {file.path}.",
                [scratch],
            )

    async def do_unamend(self) -> None:
        if plan := self._selected_plan():
            if plan.amendments:
                await self._amender.amend_with(
                    plan, partial(take_back_amendment, plan=plan), "Took your last step back."
                )
            else:
                self._tell("This is the plan as the agent sent it.")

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
