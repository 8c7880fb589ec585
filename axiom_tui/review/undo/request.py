"""What an agent may ask of a reviewer besides a plan: to take one back."""

from dataclasses import replace

from axiom_tui.engine.compile.compiler import Compiled
from axiom_tui.model.digests import PREFIX
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Operation
from axiom_tui.review.gate.submit import put_up_for_review
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.undo.apply import UndoRequest, undo_plan_for
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.store import Store

_UNDO = "undo "


def request_undo(store: Store, entry: Operation, agent: str, session: str) -> str:
    """Put the undo of an apply into the inbox, as a plan, and return that plan's digest."""
    undo_plan = undo_plan_for(store, UndoRequest(entry))
    undo_plan.require_possible()
    if digest := requested_undo(store, entry.digest or ""):
        return digest
    sealed = undo_plan.as_a_plan()
    if sealed.bundle is None or sealed.sealed_plan is None:
        message = f"No plan can hold the undo of {entry.title}. Ask your user to take it back."
        raise AxiomError(Code.UNSUPPORTED_OP, message)
    restored = [(path, after) for path, _, after in sealed.changes if after]
    outside = [
        sealed.content(path, after)
        for path, after in restored
        if PREFIX + after.sha256 not in sealed.bundle.blobs
    ]
    compiled = Compiled(sealed.bundle, sealed.sealed_plan, outside)
    undo = replace(undo_plan.undo, modes={path: after.mode for path, after in restored})
    request = _UNDO + (entry.digest or "")
    return put_up_for_review(store, compiled, agent, session, request, undo).digest


def undone_by(review: Review | None) -> str | None:
    """If an agent asked for this plan as an undo: the digest that it takes back."""
    request = review.request if review else None
    return request.removeprefix(_UNDO) if request and request.startswith(_UNDO) else None


def requested_undo(store: Store, digest: str) -> str | None:
    """The undo that an agent asked for while this plan stands: waiting, or turned down.

    One that went stale, was superseded, or landed and was taken back again may be asked for anew.
    """
    review, entry = store.reviews.for_request(_UNDO + digest), store.operations.latest(digest)
    if review is None or entry is None or entry.state != "applied":
        return None
    state = plan_state_of(store, review.digest).state
    is_refused = state in ("rejected", "dismissed") and review.opened_after >= entry.id
    return review.digest if state == "pending" or is_refused else None
