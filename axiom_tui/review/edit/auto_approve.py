"""Approving automatically, for a set time and set paths."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from axiom_tui.engine.checks.globs import GlobSet
from axiom_tui.engine.write.context import Mandate
from axiom_tui.model import clock
from axiom_tui.model.clock import seconds_in
from axiom_tui.model.decision import AUTOMATIC
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.review.gate.approve import approve
from axiom_tui.review.history.descriptions import local_time
from axiom_tui.review.policy.assessment import assess
from axiom_tui.review.preview.preview import preview_of
from axiom_tui.review.signals.collect import signals_of
from axiom_tui.review.signals.files import overlap_signals
from axiom_tui.review.state.plan_state import Standing
from axiom_tui.review.state.project import Workspace

_LONGEST_HOURS = 8


@dataclass(frozen=True)
class Allowance:
    since: str
    until: float
    """By the wall clock, which also runs while the machine sleeps."""
    globs: list[str]

    @property
    def seconds_left(self) -> float:
        return max(self.until - time.time(), 0)

    def covers(self, plan: Standing, awaited: bool) -> bool:
        """Older plans were not meant, unless their agent is waiting right now."""
        if plan.state != "pending" or plan.being_written or not self.seconds_left:
            return False
        if plan.inverse or plan.amendments:
            return False
        meant = awaited or plan.sealed_at >= self.since
        return meant and all(map(GlobSet(self.globs).matches, plan.tree))


def allowance_from(text: str) -> Allowance:
    """From a time and globs, such as `15m src/** tests/**`."""
    duration, *globs = text.split() or [""]
    seconds = seconds_in(duration)
    if not seconds or seconds > _LONGEST_HOURS * 3600:
        raise AxiomError(Code.USAGE, f"Start with a time such as 15m, up to {_LONGEST_HOURS}h.")
    if not globs:
        raise AxiomError(Code.USAGE, "Name the paths after the time. ** is every path.")
    globs = [f"{glob}**" if glob.endswith("/") else glob for glob in globs]
    GlobSet(globs)  # raises for a faulty one
    return Allowance(clock.now(), time.time() + seconds, globs)


def approve_automatically(
    workspace: Workspace, plan: Standing, inbox: Iterable[Standing], allowance: Allowance
) -> bool:
    """False if the plan needs a person after all."""
    assessment, preview = assess(workspace, plan), preview_of(workspace.store, plan)
    signals = [*assessment.signals, *signals_of(preview), *overlap_signals(plan, inbox)]
    if assessment.obstacle or signals or not allowance.seconds_left:
        return False
    person, until = workspace.actor("tui").name, local_time(clock.timestamp(allowance.until))
    reason = f"{person} allowed {' '.join(allowance.globs)} until {until}."
    mandate = Mandate(AUTOMATIC, reason)
    return not approve(workspace, plan.require_bundle(), plan.digest, mandate, plan.tree).error
