"""The one word that the inbox, and `list`, have for each plan."""

from axiom_tui.model.assessment import Assessment
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.guards import awaits_a_guard
from axiom_tui.review.state.plan_state import PlanState


def status_of(plan: PlanState, assessment: Assessment | None, conflicts: list[str] | None) -> str:
    """`conflicts` are those of merging a stale plan, if that has been tried.

    It is empty for a plan whose word depends on checks that have not run yet.
    """
    if plan.is_outdated:
        return "newer plan"
    if conflicts is not None:
        return "conflicts" if conflicts else "mergeable"
    if plan.being_written:
        return "applying"
    if plan.state not in ("pending", "unreviewed"):
        return plan.state
    if plan.is_sent_back:
        return "sent back"
    return _by_the_checks(plan, assessment) if assessment else ""


def _by_the_checks(plan: PlanState, assessment: Assessment) -> str:
    if awaits_a_guard(assessment.report):
        return "checking"
    if assessment.report and assessment.report.verdict != "pass":
        return assessment.report.verdict
    if assessment.blocker:
        return "conflicts" if has_conflict_markers(plan, assessment.blocker) else "blocked"
    if plan.work:
        return "unreviewed"
    if plan.branch_request:
        return "to branch"
    return "undo" if plan.undo else "pass"


def has_conflict_markers(plan: PlanState, blocker: AxiomError | None) -> bool:
    """Whether it is a workspace's plan that is blocked by what a merge left in its files."""
    has_conflicted = bool(plan.scanned and plan.scanned.conflicts)
    return has_conflicted and blocker is not None and blocker.code == Code.CONFLICT
