"""The assessment of every plan in the inbox, kept until something that it rests on changes."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from axiom_tui.model.assessment import Assessment
from axiom_tui.model.errors import AxiomError, coded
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

    def follow(self, snapshot: Snapshot) -> bool:
        """Forget what no longer holds. True if that was everything."""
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
        known = self._known  # if the grounds change meanwhile, the result goes with them
        try:
            assessment = assess(self._projects[plan.root], plan)
        except Exception as error:  # one plan that trips the checks must not hold up the rest
            assessment = Assessment(blocker=coded(error))
        known[plan.key] = _Assessed(plan, assessment, self._try_merging(plan))
        self._threads.post(PlanAssessed())
        return assessment

    def assess_the_rest(self) -> None:
        if any(self.known(plan) is None for plan in self._plans):
            self._worker.start(partial(self._assess_all, self._plans))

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
