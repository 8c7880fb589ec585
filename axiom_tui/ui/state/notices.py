"""What the footer says of changes that the reviewer did not make."""

from axiom_tui.model.operation import Operation
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.watch.monitor import Snapshot
from axiom_tui.ui.widgets.paragraphs import Phrase


def why_the_diff_changed(
    before: PlanState, now: PlanState | None, has_left: bool, history: list[Operation]
) -> Phrase | None:
    if now is None or now.key != before.key:
        latest = [entry for entry in history[:1] if entry.digest == before.digest]
        gone: Phrase = f"{before.label} no longer waits for review.", "warning"
        return (_dismissal([], latest) or gone) if has_left else None
    if now.workspace and now.digest != before.digest:  # nobody was reading, or they asked for it
        return None
    if now.state == "superseded":
        return f"A newer plan supersedes {before.label}.", "warning"
    if now.tree and now.tree != before.tree:
        return f"The files of {before.label} changed on disk.", "warning"
    return None


def what_is_new(old: Snapshot, new: Snapshot, selected: PlanState | None) -> Phrase | None:
    """The footer has room for one notice, so the gravest comes first."""
    if new.plans and new.error and new.error != old.error:  # else the diff pane shows it
        return new.error, "bad"
    if new.scan_problem and new.scan_problem != old.scan_problem:
        return new.scan_problem, "bad"
    if old.history is None:
        return None
    notice = None
    if new.history and new.history is not old.history:
        notice = (
            _override(old.history, new.history)
            or _despite_the_freeze(old.history, new.history)
            or _dismissal(old.history, new.history)
        )
    if new.plans is not old.plans:
        known = {plan.key for plan in [*old.plans, selected] if plan}
        arrivals = [plan for plan in new.plans if plan.key not in known]
        revision = _revision(arrivals, new.history or []) if old.history else None
        notice = notice or _divergence(old.plans, new.plans) or revision
    return notice or _held_turn(old, new, selected)


def _held_turn(old: Snapshot, new: Snapshot, selected: PlanState | None) -> Phrase | None:
    """Another row may be selected, such as an edit of the same turn that a check refused."""
    for plan in new.plans:
        is_newly_held = plan.key in new.awaited and plan.key not in old.awaited
        if (
            (plan.work or plan.workspace)
            and is_newly_held
            and selected
            and selected.key != plan.key
        ):
            return f"{plan.agent} waits for your review of its work. It is in the plans.", "accent"
    return None


def _override(old: list[Operation], new: list[Operation]) -> Phrase | None:
    """In a small terminal the journal, where the mark stays, is not on screen."""
    known = {entry.key for entry in old if entry.overrides}
    for entry in new:
        if entry.overrides and entry.key not in known:
            notice = f"Another program applied {entry.title} after its rejection. See the journal."
            return notice, "bad"
    return None


def _despite_the_freeze(old: list[Operation], new: list[Operation]) -> Phrase | None:
    known = {entry.key for entry in old if entry.origin.despite_freeze}
    for entry in new:
        if entry.origin.despite_freeze and entry.key not in known:
            return f"{entry.agent} wrote despite the freeze: {entry.title}.", "bad"
    return None


def _dismissal(old: list[Operation], new: list[Operation]) -> Phrase | None:
    """The hook dismisses a plan whose call the user declined or interrupted in the agent."""
    known = {entry.key for entry in old if entry.event == "dismissed"}
    for entry in new:
        decision = entry.decision if entry.event == "dismissed" and entry.key not in known else None
        if decision and decision.actor.via == "auto":
            return f"{entry.title}: {decision.reason}", "warning"
    return None


def _revision(arrivals: list[PlanState], history: list[Operation]) -> Phrase | None:
    """A new plan never moves the diff, so the answer to the last rejection is pointed out."""
    rejection = history[0] if history and history[0].event == "rejected" else None
    for plan in arrivals:
        if rejection and plan.name == rejection.name and plan.agent:
            return (
                f"{plan.agent} has sent a revision of {plan.label}. It is in the plans.",
                "accent",
            )
    return None


def _divergence(old: list[PlanState], new: list[PlanState]) -> Phrase | None:
    known = {plan.key for plan in old if plan.state == "diverged"}
    for plan in new:
        if plan.state == "diverged" and plan.key not in known:
            return f"{plan.label} was not written as approved. It is in the plans.", "bad"
    return None
