"""The decisions that write nothing to the tree: reject, dismiss and reopen."""

from dataclasses import replace

from axiom_tui.engine.write.context import Mandate
from axiom_tui.model.decision import Action, Actor, Decision
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.report import CheckReport
from axiom_tui.model.verify_run import VerifyRun
from axiom_tui.review.gate.handoff import settle_handoffs
from axiom_tui.review.policy.assessment import require_waiting
from axiom_tui.review.state.lifecycle import carry_on, notice, review_for
from axiom_tui.review.state.plan_state import Standing, seal_stamp, standing_of
from axiom_tui.store.axiom.lock import live_holder
from axiom_tui.store.db.reviews import Closure
from axiom_tui.store.sessions import raise_flag
from axiom_tui.store.store import Store


def reject(
    store: Store,
    seen: Standing,
    actor: Actor,
    reason: str,
    report: CheckReport | None = None,
    run: VerifyRun | None = None,
) -> Decision:
    """`run` goes to the agent with the reason."""
    if not reason.strip():
        raise AxiomError(Code.USAGE, "A rejection needs a reason, which the agent will read.")
    return _close(store, seen, "reject", "rejected", Mandate(actor, reason, report=report), run)


def dismiss(store: Store, seen: Standing, actor: Actor, reason: str = "") -> Decision:
    """Also withdraws an approval that has not been written, and acknowledges a divergence."""
    if seen.state == "diverged" and not seen.in_inbox:
        raise AxiomError(Code.CONFLICT, f"The divergence of {seen.name} has been settled already.")
    if seen.state == "approved":
        settle_handoffs(store, seen.require_bundle().manifest.paths, "failed")
    closure: Closure = "diverged" if seen.state == "diverged" else "dismissed"
    return _close(store, seen, "dismiss", closure, Mandate(actor, reason))


def reopen(store: Store, seen: Standing, actor: Actor) -> Decision:
    store.database.require_on_disk()
    with store.database.transaction(durable=True):
        standing = standing_of(store, seen.digest, seen.bundle)
        ended = standing.review
        if ended is None or standing.state not in ("rejected", "dismissed", "superseded"):
            message = (
                f"{standing.name} is {standing.state}. "
                "Only a rejected, dismissed or superseded plan can be reopened."
            )
            raise AxiomError(Code.CONFLICT, message)
        review = carry_on(store, ended, standing.journal)
        return Mandate(actor, review=review.id).record(store, "reopen", seen.digest)


def _close(
    store: Store,
    seen: Standing,
    action: Action,
    closure: Closure,
    mandate: Mandate,
    run: VerifyRun | None = None,
) -> Decision:
    """Needs no lock: an approval is recorded only while its review is open."""
    store.database.require_on_disk()
    notice(store, seen)
    with store.database.transaction(durable=True):
        standing = standing_of(store, seen.digest, seen.bundle)
        acknowledges = standing.state == closure == "diverged"
        if standing.state != "invalid" and not acknowledges:
            require_waiting(standing)
        require_not_being_applied(store, standing)
        review = review_for(store, standing)
        decision = replace(mandate, review=review.id).record(store, action, seen.digest)
        if run:
            store.verify_runs.send_with(review.id, run)
        stamp = seal_stamp(store, seen.digest)
        store.reviews.close(review.id, closure, stamp, review.superseded_by)
    raise_flag(store.tree, review.run)
    return decision


def require_not_being_applied(store: Store, standing: Standing) -> None:
    begun = any(each.digest == standing.digest for each in store.decisions.unsettled())
    if begun and live_holder(store.tree):
        message = f"{standing.name} is being applied right now. Roll it back afterwards."
        raise AxiomError(Code.CONFLICT, message)
