"""The assessment of every plan in the inbox, kept until something that it rests on changes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from axiom_tui.model.assessment import Assessment
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.model.guards import awaits_a_guard, faces_a_guard
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.project import Project
from axiom_tui.review.watch.monitor import Snapshot
from axiom_tui.ui.workers.messages import PlanAssessed
from axiom_tui.ui.workers.threads import Job, LatestWorker, Threads


class _Assessed(NamedTuple):
    plan: PlanState
    assessment: Assessment
    conflicts: list[str] | None


class Assessments:
    def __init__(self, projects: dict[Path, Project], threads: Threads) -> None:
        self._projects = projects
        self._threads = threads
        self._worker = LatestWorker(threads)
        self._known: dict[str, _Assessed] = {}
        self._grounds: object = None
        self._plans: list[PlanState] = []
        self.guards_ended = 0
        self.on_outdated: Callable[[PlanState], None] = self.forget
        """Called on the event loop, for a plan that has to be assessed again."""
        for project in projects.values():
            project.guard_runs.on_end = self._on_guard_ended

    def follow(self, snapshot: Snapshot) -> bool:
        """Forget what no longer holds. True if that was everything."""
        self._follow_with_guards(snapshot.plans)
        interrupted = [plan.key for plan in snapshot.plans if plan.state == "interrupted"]
        grounds = snapshot.policy, interrupted
        changed, self._grounds, self._plans = grounds != self._grounds, grounds, snapshot.plans
        keys = set() if changed else {plan.key for plan in snapshot.plans}
        if changed or not keys.issuperset(self._known):
            self._known = {key: each for key, each in list(self._known.items()) if key in keys}
        return changed

    def forget(self, plan: PlanState) -> None:
        self._known.pop(plan.key, None)

    def known(self, plan: PlanState) -> Assessment | None:
        found = self._known.get(plan.key)
        return found.assessment if found and found.plan is plan else None

    def conflicts(self, plan: PlanState) -> list[str] | None:
        """The files in which merging a stale plan conflicts. None unless a merge was tried."""
        found = self._known.get(plan.key)
        return found.conflicts if found and found.plan is plan else None

    def assess(self, plan: PlanState) -> Assessment:
        """Slow unless it is known: not for the event loop."""
        from axiom_tui.review.policy.assessment import (
            assess,  # the checks load after the first paint
        )

        if assessment := self.known(plan):
            return assessment
        guards_ended = self.guards_ended
        known = self._known  # if the grounds change meanwhile, the result goes with them
        try:
            assessment = assess(self._projects[plan.root].without_waiting(), plan)
        except Exception as error:  # one plan that trips the checks must not hold up the rest
            assessment = Assessment(blocker=coded(error))
        known[plan.key] = _Assessed(plan, assessment, self._try_merging(plan))
        self._threads.post(PlanAssessed())
        if awaits_a_guard(assessment.report) and guards_ended != self.guards_ended:
            self._threads.call(partial(self.assess_again, plan.digest))
        return assessment

    def assess_the_rest(self) -> None:
        if any(self.known(plan) is None for plan in self._plans):
            self._worker.start(partial(self._assess_all, self._plans))

    def assess_again(self, digest: str | None = None) -> None:
        """That plan, or all. A guard that has its result does not run again."""
        for plan in self._plans:
            if digest in (None, plan.digest):
                self.on_outdated(plan)
        self.assess_the_rest()

    def _on_guard_ended(self, digest: str) -> None:
        self.guards_ended += 1
        self._threads.call(partial(self.assess_again, digest))

    def _follow_with_guards(self, plans: list[PlanState]) -> None:
        before, now = ({each.digest for each in inbox} for inbox in (self._plans, plans))
        if before - now:
            for project in self._projects.values():
                project.guard_runs.keep_only(now)
        if before != now:  # what came or went may have changed a guard's script
            for each in list(self._known.values()):
                if faces_a_guard(each.assessment.report):
                    self.forget(each.plan)

    def _assess_all(self, plans: list[PlanState], job: Job) -> None:
        self._threads.wait_for_paint()
        for plan in plans:
            if job.is_current:
                self.assess(plan)

    def _try_merging(self, plan: PlanState) -> list[str] | None:
        from axiom_tui.review.edit.rebase import rebase_of  # after the first paint

        if plan.state != "stale":
            return None
        try:
            return list(rebase_of(self._projects[plan.root].store, plan).conflicts)
        except (AxiomError, OSError):  # asking for the merge says why
            return None
