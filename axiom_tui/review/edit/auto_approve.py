"""Approving automatically, for a set time and set paths."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from axiom_tui.engine.checks.globs import GlobSet
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.model import clock
from axiom_tui.model.clock import seconds_in
from axiom_tui.model.decision import AUTOMATIC
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.review.gate.approve import approve_plan
from axiom_tui.review.history.descriptions import local_time
from axiom_tui.review.policy.assessment import assess
from axiom_tui.review.preview.preview import preview_of
from axiom_tui.review.signals.collect import signals_of
from axiom_tui.review.signals.files import overlap_signals
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.project import Project

_LONGEST_HOURS = 8


@dataclass(frozen=True)
class AutoApproval:
    since: str
    until: float
    """By the wall clock, which also runs while the machine sleeps."""
    globs: list[str]

    @property
    def seconds_left(self) -> float:
        return max(self.until - time.time(), 0)

    def covers(self, plan: PlanState, awaited: bool) -> bool:
        """Older plans were not meant, unless their agent is waiting right now."""
        if plan.state != "pending" or plan.being_written or not self.seconds_left:
            return False
        if plan.undo or plan.amendments or plan.branch_request:
            return False
        meant = awaited or plan.sealed_at >= self.since
        return meant and all(map(GlobSet(self.globs).matches, plan.tree))


def auto_approval_from(text: str) -> AutoApproval:
    """From a time and globs, such as `15m src/** tests/**`."""
    duration, *globs = text.split() or [""]
    seconds = seconds_in(duration)
    if not seconds or seconds > _LONGEST_HOURS * 3600:
        raise AxiomError(Code.USAGE, f"Start with a time such as 15m, up to {_LONGEST_HOURS}h.")
    if not globs:
        raise AxiomError(Code.USAGE, "Name the paths after the time. ** is every path.")
    globs = [f"{glob}**" if glob.endswith("/") else glob for glob in globs]
    GlobSet(globs)  # raises for a faulty one
    return AutoApproval(clock.now(), time.time() + seconds, globs)


def approve_automatically(
    project: Project, plan: PlanState, inbox: Iterable[PlanState], auto_approval: AutoApproval
) -> bool:
    """False if the plan needs a person after all."""
    assessment, preview = assess(project, plan), preview_of(project.store, plan)
    signals = [*assessment.signals, *signals_of(preview), *overlap_signals(plan, inbox)]
    if assessment.blocker or signals or not auto_approval.seconds_left:
        return False
    person, until = project.actor("tui").name, local_time(clock.timestamp(auto_approval.until))
    reason = f"{person} allowed {' '.join(auto_approval.globs)} until {until}."
    context = WriteContext(AUTOMATIC, reason)
    return not approve_plan(project, plan, plan.digest, context, plan.tree).error
