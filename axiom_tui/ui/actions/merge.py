"""Merging stale plans onto today's files, and the ways out of a conflict."""

from collections import defaultdict
from functools import partial
from typing import Literal

from axiom_tui.engine.write.context import Progress
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.model.wording import count, some
from axiom_tui.review import decide
from axiom_tui.review.edit.rebase import Rebase, rebase_of
from axiom_tui.review.gate.reject import dismiss
from axiom_tui.review.state.plan_state import PlanState, key_of, plan_state_of
from axiom_tui.review.state.project import Project
from axiom_tui.review.workspace.update import catch_up_workspaces
from axiom_tui.ui.actions.amender import Amender
from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.actions.tasks import Tasks
from axiom_tui.ui.controller import Controller
from axiom_tui.ui.dialogs.conflicts import ConflictView
from axiom_tui.ui.dialogs.notice import Notice, Option
from axiom_tui.ui.terminal.editor import EditorFile, discard_copy
from axiom_tui.ui.widgets.paragraphs import BLANK, say

_ALREADY_THERE = "Its change is in the files already."
_NOTHING_KEPT = "It conflicted with later edits, and the reviewer kept those."

Outcome = Literal["merged", "dismissed", "conflicts"]


class MergeActions(Actions):
    def __init__(self, controller: Controller, tasks: Tasks) -> None:
        super().__init__(controller, tasks)
        self._amender = Amender(controller, tasks)
        self._begun: dict[str, Rebase] = {}
        """The merges that were left with a conflict open, by the key of their plan."""

    async def do_merge(self) -> None:
        if (plan := self._selected_plan()) is None:
            return
        is_behind = plan.key in self._controller.snapshot.behind
        may_hold_markers = plan.scanned and plan.scanned.conflicts and not is_behind
        if plan.work or (plan.workspace and plan.state != "stale" and not may_hold_markers):
            self._controller.monitor.pin(None)
            if not is_behind:
                self._tell("This is all that the agent has written.")
        elif self._amender.is_amendable(plan, stale=True):
            work = partial(rebase_of, self._controller.project_of(plan).store, plan)
            await self._tasks.read(f"Merging {plan.label}", work, self._resolve)

    async def do_merge_all(self) -> None:
        marked = self._view.plans.marked
        stale = [
            each for each in marked or self._controller.snapshot.plans if each.state == "stale"
        ]
        if not stale:
            self._tell("None of the selected plans is stale." if marked else "No plan is stale.")
            return
        shown = self._controller.selection and self._controller.selection.plan
        outcomes: dict[Outcome, list[PlanState]] = defaultdict(list)
        failures: list[str] = []
        successors: dict[str, str] = {}

        def work(progress: Progress) -> None:
            for done, plan in enumerate(stale):
                progress("Merging", done, len(stale))
                try:
                    outcome, digest = _merge_if_clean(self._controller.project_of(plan), plan)
                except (AxiomError, OSError) as error:
                    failures.append(f"{plan.label}: {coded(error).message}")
                    continue
                outcomes[outcome].append(plan)
                successors[plan.key] = plan.key if plan.workspace else key_of(plan.root, digest)

        async def report(_: None) -> None:
            if shown and shown.key in successors and self._view.plans.select(successors[shown.key]):
                self._controller.plan_selected()
            summary = self._summary(outcomes)
            self._tell(summary, "good" if outcomes["merged"] else "text")
            if failures:
                body = [say(summary), BLANK, *(say(each, "bad", lead="✗ ") for each in failures)]
                title = f"{count(len(failures), 'plan')} could not be merged"
                await self._app.push_screen(Notice(self._ui, title, body))

        self._controller.monitor.pin(None)
        await self._tasks.write("Merging the stale plans", work, report)

    def _summary(self, outcomes: dict[Outcome, list[PlanState]]) -> str:
        sentences = [f"Merged {count(len(outcomes['merged']), 'plan')}."]
        if number := len(outcomes["conflicts"]):
            left = "1 has a conflict" if number == 1 else f"{number} have conflicts"
            sentences.append(f"{left}, which {self._ui.keys.label('merge')} resolves.")
        if number := len(outcomes["dismissed"]):
            sentences.append(f"Dismissed {number} already in the files.")
        return " ".join(sentences)

    async def _resolve(self, rebase: Rebase) -> None:
        plan = rebase.plan
        if not rebase.merged:
            self._tell("No conflict markers are left, so there is nothing to merge.")
            return
        if earlier := self._begun.get(plan.key):
            rebase.resume(earlier)
        if not (files := rebase.conflicted_files):
            await self._finish(rebase)
            return
        waiting = {each.key for each in self._controller.snapshot.plans}
        self._begun = {key: each for key, each in self._begun.items() if key in waiting}
        self._begun[plan.key] = rebase
        options = [
            Option("-", "leaves the unresolved files out", partial(self._finish, rebase)),
            Option("x", "sends the plan back", partial(self._send_back, rebase)),
        ]
        title = f"Merge {plan.label}"
        view = ConflictView(self._ui, title, files, lambda _: self._finish(rebase), options)
        await self._app.push_screen(view)

    async def _finish(self, rebase: Rebase) -> None:
        """The files in which a conflict is still open are left out."""
        plan, dropped = rebase.plan, rebase.without_conflicts()
        if rebase.leaves_nothing(dropped):
            reason = _NOTHING_KEPT if rebase.conflicted_files else _ALREADY_THERE
            project = self._controller.project_of(plan)
            notice = f"Nothing of {plan.label} is left, so it is dismissed. The journal reopens it."
            await self._tasks.decide(
                "Dismissing", lambda _: _dismiss(project, plan, reason), notice
            )
            return
        notice = "Merged. Read the new diff."
        if rebase.joined:
            notice = f"Merged, joining neighbouring edits at {some(rebase.joined)}. Read the diff."
        edited = [each for each in rebase.conflicted_files if each.is_edited and each.is_resolved]
        # These are named if no plan can be made, and they replace the view's own.
        copies = [EditorFile(each.path, each.content() or b"") for each in edited]
        for each in edited:
            discard_copy(each.copy)
        step = partial(rebase.make_plan, dropped=dropped)
        await self._amender.amend_with(plan, step, notice, copies)

    async def _send_back(self, rebase: Rebase) -> None:
        plan, project = rebase.plan, self._controller.project_of(rebase.plan)

        def work(_: Progress) -> None:
            decide.reject(project.store, plan, project.actor("tui"), rebase.as_a_reason())

        await self._tasks.decide("Rejecting", work, f"Sent {plan.label} back, with the conflict.")


def _merge_if_clean(project: Project, seen: PlanState) -> tuple[Outcome, str]:
    """Also gives the digest of the plan that stands in its place."""
    plan = plan_state_of(project.store, seen.digest, seen.bundle)
    rebase = rebase_of(project.store, plan)
    if rebase.conflicts:
        return "conflicts", plan.digest
    if rebase.leaves_nothing():
        _dismiss(project, plan, _ALREADY_THERE)
        return "dismissed", plan.digest
    return "merged", rebase.make_plan(project.store)


def _dismiss(project: Project, plan: PlanState, reason: str) -> None:
    dismiss(project.store, plan, project.actor("tui"), reason)
    catch_up_workspaces(project.store, stale=())
