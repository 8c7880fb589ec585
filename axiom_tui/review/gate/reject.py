"""The decisions that write nothing to the tree: reject, dismiss and reopen."""

from dataclasses import replace

from axiom_tui.engine.write.context import WriteContext
from axiom_tui.model.decision import Actor, Decision, DecisionAction
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.report import CheckReport
from axiom_tui.model.states import PlanStatus
from axiom_tui.model.verify_run import VerifyRun
from axiom_tui.review.gate.handoff import reconcile_handoffs
from axiom_tui.review.policy.assessment import require_waiting
from axiom_tui.review.state.lifecycle import notice, review_again, review_for
from axiom_tui.review.state.plan_state import PlanState, plan_state_of
from axiom_tui.review.state.resealing import seal_stamp
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.sessions import set_outbox_flag
from axiom_tui.store.store import Store


def reject(
    store: Store,
    seen: PlanState,
    actor: Actor,
    reason: str,
    report: CheckReport | None = None,
    run: VerifyRun | None = None,
) -> Decision:
    """`run` goes to the agent with the reason."""
    require_reason(reason)
    return _close(
        store, seen, "reject", "rejected", WriteContext(actor, reason, report=report), run
    )


def require_reason(reason: str) -> None:
    if not reason.strip():
        raise AxiomError(Code.USAGE, "A rejection needs a reason, which the agent will read.")


def dismiss(store: Store, seen: PlanState, actor: Actor, reason: str = "") -> Decision:
    """Also withdraws an approval that has not been written, and acknowledges a divergence."""
    if seen.state == "diverged" and not seen.in_inbox:
        raise AxiomError(Code.CONFLICT, f"The divergence of {seen.name} has been settled already.")
    if seen.state == "approved":
        reconcile_handoffs(store, seen.require_bundle().manifest.paths, "failed")
    closure: PlanStatus = "diverged" if seen.state == "diverged" else "dismissed"
    return _close(store, seen, "dismiss", closure, WriteContext(actor, reason))


def reopen(store: Store, seen: PlanState, actor: Actor) -> Decision:
    store.database.require_on_disk()
    with store.database.transaction(durable=True):
        plan = plan_state_of(store, seen.digest, seen.bundle)
        review = review_again(store, require_reopenable(plan))
        return WriteContext(actor, review=review.id).record(store, "reopen", seen.digest)


def require_reopenable(plan: PlanState) -> Review:
    if plan.review is None or plan.state not in ("rejected", "dismissed", "superseded"):
        message = (
            f"{plan.name} is {plan.state}. "
            "Only a rejected, dismissed or superseded plan can be reopened."
        )
        raise AxiomError(Code.CONFLICT, message)
    return plan.review


def _close(
    store: Store,
    seen: PlanState,
    action: DecisionAction,
    closure: PlanStatus,
    context: WriteContext,
    run: VerifyRun | None = None,
) -> Decision:
    """Needs no lock: an approval is recorded only while its review is open."""
    store.database.require_on_disk()
    notice(store, seen)
    with store.database.transaction(durable=True):
        plan = plan_state_of(store, seen.digest, seen.bundle)
        acknowledges = plan.state == closure == "diverged"
        if plan.state != "invalid" and not acknowledges:
            require_waiting(plan)
        review = review_for(store, plan)
        decision = replace(context, review=review.id).record(store, action, seen.digest)
        if run:
            store.verify_runs.send_with(review.id, run)
        stamp = seal_stamp(store, seen.digest)
        store.reviews.close(review.id, closure, stamp, review.superseded_by)
    set_outbox_flag(store.data, review.session)
    return decision
