"""Merging a stale plan onto today's files, and the ways out of a conflict."""

from functools import partial

from axiom_tui.engine.write.context import Progress
from axiom_tui.model.wording import some
from axiom_tui.review.edit.amend import amend
from axiom_tui.review.edit.rebase import Rebase, rebase_of
from axiom_tui.review.gate.reject import reject
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.ui.actions.amender import Amender
from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.actions.tasks import Tasks
from axiom_tui.ui.controller import Controller
from axiom_tui.ui.dialogs.notice import Choice, Option, diff_pane
from axiom_tui.ui.terminal.editor import EditorFile
from axiom_tui.ui.widgets.paragraphs import say


class MergeActions(Actions):
    def __init__(self, controller: Controller, tasks: Tasks) -> None:
        super().__init__(controller, tasks)
        self._amender = Amender(controller, tasks)
        self._merging: tuple[PlanState, list[EditorFile], Rebase] | None = None
        """A merge that was left half resolved."""

    async def do_merge(self) -> None:
        plan = self._selected_plan()
        if plan and (plan.work or (plan.workspace and plan.state != "stale")):
            self._controller.monitor.pin(None)
            if plan.key not in self._controller.snapshot.behind:
                self._tell("This is all that the agent has written.")
            return
        if plan is None or not self._amender.is_amendable(plan, stale=True):
            return
        if self._merging and self._merging[0].same_as(plan):
            await self._go_on_merging(*self._merging)
        else:
            work = partial(rebase_of, self._controller.project_of(plan).store, plan)
            go_on = partial(self._go_on_merging, plan, [])
            await self._tasks.read(f"Merging {plan.name}", work, go_on)

    async def _go_on_merging(
        self, plan: PlanState, scratches: list[EditorFile], refresh: Rebase
    ) -> None:
        async def seal(dropped: frozenset[str] = frozenset()) -> None:
            files = {path: file for path, file in refresh.files.items() if path not in dropped}
            self._merging = None
            notice = "Merged it onto today's files. Read the new diff."
            await self._amender.amend_with(
                plan, lambda store: amend(store, plan, "merged", files, dropped), notice, scratches
            )

        async def edit() -> None:
            for path in editable:
                marked = refresh.text_of(path) or b""
                line = marked.partition(b"<<<<<<<")[0].count(b"\n") + 1
                if not (edited := await self._amender.edited(path, marked, line, scratches)):
                    break
                scratches.append(edited[0])
                refresh.resolve(path, edited[1])
                self._merging = plan, scratches, refresh
            if self._view.is_active:
                await self._go_on_merging(plan, scratches, refresh)

        if not refresh.conflicts:
            await seal()
            return
        editable = [path for path in refresh.conflicts if refresh.text_of(path)]
        options = [Option("e", "edits", edit)] if editable else []
        options.append(Option("-", "leaves out", partial(seal, frozenset(refresh.conflicts))))
        options.append(Option("x", "sends it back", partial(self._send_back, plan, refresh)))
        ui = self._ui
        words = f"The plan and later edits change the same lines of {some(refresh.conflicts)}."
        pane = diff_pane(ui, refresh.conflicting_files(), [say(words, "bad", lead="✗ ")])
        await self._app.push_screen(Choice(ui, f"{plan.name} conflicts", pane, options))

    async def _send_back(self, plan: PlanState, refresh: Rebase) -> None:
        project = self._controller.project_of(plan)

        def work(_: Progress) -> None:
            reject(project.store, plan, project.actor("tui"), refresh.as_a_reason())

        await self._tasks.decide("Rejecting", work, f"Sent {plan.name} back, with the conflict.")
