"""What an agent may ask of a reviewer besides a plan: to take one back."""

from axiom_tui.model.digests import short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.review.gate.submit import put_up_for_review
from axiom_tui.review.history.log import whole_history
from axiom_tui.review.history.writes import range_of_one
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.undo.plan import UndoPlan
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.store import Store

_UNDO = "undo "
# An undo is `applied` a moment before the plan that it takes back is marked.
_DECIDED = ("applied", "rejected", "dismissed")


def request_undo(store: Store, digest: str, agent: str, session: str) -> str:
    """Put the undo of an applied plan into the inbox, as a plan, and return that plan's digest."""
    history = whole_history(store)
    entry = next((each for each in history if each.digest == digest and each.wrote), None)
    if entry is None or entry.event != "applied":
        raise AxiomError(Code.NOT_FOUND, f"{short(digest)} is not applied, so it cannot be undone.")
    undo_plan = UndoPlan(store, range_of_one(store, history, entry), "refuse")
    request = _request_for(digest)
    return put_up_for_review(
        store, undo_plan.compiled, agent, session, request, undo_plan.inverse
    ).digest


def requested_undo(store: Store, digest: str) -> str | None:
    """The undo that an agent asked for while this plan stands applied: waiting, or decided.

    One that went stale, was superseded, or landed and was taken back again may be asked for anew.
    """
    review, journal = store.reviews.for_request(_request_for(digest)), store.journals.find(digest)
    if review is None or journal is None or journal.phase != "committed":
        return None
    state = plan_state_of(store, review.digest).state
    decided = state in _DECIDED and review.opened_at >= journal.started_at
    return review.digest if state == "pending" or decided else None


def undone_by(review: Review | None) -> str | None:
    """If an agent asked for this plan as an undo: the digest that it takes back."""
    request = review.request if review else None
    return request.removeprefix(_UNDO) if request and request.startswith(_UNDO) else None


def _request_for(digest: str) -> str:
    return _UNDO + digest
