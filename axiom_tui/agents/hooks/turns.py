"""The start and end of a session or a turn, and what the model has yet to hear by then."""

import time
from contextlib import closing, suppress
from pathlib import Path

from axiom_tui.agents import refusals
from axiom_tui.agents.ancestry import agent_pid
from axiom_tui.agents.hooks.decision import MOST_CHARACTERS
from axiom_tui.agents.hooks.dialects.base import Dialect
from axiom_tui.agents.hooks.payload import HookEvent
from axiom_tui.agents.notes.outbox import collect, has_notes
from axiom_tui.model.decision import Actor
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.feedback import ENDED_FIRST
from axiom_tui.review.feedback.wait import await_answer
from axiom_tui.review.gate.handoff import is_fresh, reconcile_handoffs
from axiom_tui.review.gate.reject import dismiss
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.store import sessions
from axiom_tui.store.axiom.leases import is_running
from axiom_tui.store.db.calls import HeldCall
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.presence import Waiter, app_is_open
from axiom_tui.store.session_files import calls_flag
from axiom_tui.store.store import Store


def handle_event(call: HookEvent, dialect: Dialect, root: str, session: str, until: float) -> str:
    """Returns what the model must be told, if anything."""
    with closing(Store(Path(root))) as store:
        if call.kind == "end":
            _end_session(store, dialect, session)
            return ""
        with suppress(OSError, AxiomError):  # a read-only checkout can still be read by an agent
            store.database.require_on_disk()  # a fresh clone has none
        announce(store, dialect, session)
        if call.kind == "start":
            sessions.sweep(store.data)
        elif call.kind == "prompt":
            _end_turn(store, dialect, session, "prompt")
        elif call.kind == "stop":
            decisions = _await_deferred(store, dialect, session, until)
            _end_turn(store, dialect, session, "stop")
            return with_outbox(store, session, decisions) if dialect.continues_at_stop else ""
        return with_outbox(store, session, "") if call.is_after else ""


def announce(store: Store, dialect: Dialect, session: str) -> None:
    sessions.announce(store.data, session, dialect.name, "hook", agent_pid())


def with_outbox(store: Store, session: str, message: str) -> str:
    messages = collect(store, session, MOST_CHARACTERS - len(message))
    unheard = [str(each) for each in messages if each.is_note or each.body not in message]
    return "\n\n".join(filter(None, [message, *unheard]))


def dismiss_unwritten(store: Store, dialect: Dialect, call: HeldCall) -> None:
    """The call is over. Left in the inbox, its plan would pass for one that an agent waits for."""
    review = store.reviews.get(call.review) if call.review else None
    if review is None or not review.is_open:
        return
    with suppress(AxiomError):  # the reviewer decided it meanwhile
        plan = plan_state_of(store, review.digest)
        reconcile_handoffs(store, plan.require_bundle().manifest.paths, "written")
        plan = plan_state_of(store, review.digest)
        if plan.state == "approved":
            reason = f"Declined or interrupted in {dialect.title}, so not written."
        elif plan.state == "pending" and call.state == "waiting":
            reason = f"Interrupted in {dialect.title} before a decision."
        else:
            return
        dismiss(store, plan, Actor(dialect.name, "auto"), reason)


def _end_turn(store: Store, dialect: Dialect, session: str, event: str) -> None:
    """No agent reports an interruption, so the next event has to show it."""
    for call in store.calls.of_session(session):
        if event != "end" and _may_go_on(store, dialect, call, event):
            continue
        dismiss_unwritten(store, dialect, call)
        store.calls.forget(call.id)
    if not store.calls.of_session(session):
        store.data.remove(calls_flag(session))


def _end_session(store: Store, dialect: Dialect, session: str) -> None:
    sessions.end(store.data, session)
    for note in store.notes.waiting_for(session):
        store.notes.move(note, "rejected", ENDED_FIRST)
    _end_turn(store, dialect, session, "end")


def _may_go_on(store: Store, dialect: Dialect, call: HeldCall, event: str) -> bool:
    waits = call.state == "waiting" and is_running(call.pid)
    if call.outlasts_turn or event == "stop":
        return call.outlasts_turn or call.deferred or waits
    # A prompt can also be a message that the user queues while the turn goes on.
    review = store.reviews.get(call.review) if call.review else None
    is_writing = review is not None and is_fresh(store, review)
    return not dialect.abandons_hooks and (waits or is_writing)


def _await_deferred(store: Store, dialect: Dialect, session: str, until: float) -> str:
    """Keep the turn open for the edits that the model stopped waiting for."""

    def must_speak() -> bool:
        return not app_is_open(store.data) or has_notes(store, session)

    decisions = []
    for call in store.calls.of_session(session):
        review = store.reviews.get(call.review) if call.review and call.deferred else None
        if review is None or review.delivered or not _claim(store, call):
            continue
        had_feedback = _has_feedback(store, review)
        waiter = Waiter(review.digest, dialect.name, writes=False)
        answer = await_answer(store, waiter, until - time.monotonic(), must_speak)
        if answer.state == "pending" and not answer.freeze:
            continue
        store.calls.set_heard(call.id)
        store.reviews.set_delivered(review.id)
        if not (had_feedback and answer.feedback):
            outcome = refusals.about_held_edit(answer)
            decisions.append(f"About your edit {answer.plan.name}: {outcome}")
    return "\n\n".join(decisions)


def _claim(store: Store, call: HeldCall) -> bool:
    """The stop also arrives through each entry, and only one of them may wait."""
    with store.database.transaction():
        is_free = call.state == "waiting" or not is_running(call.pid)
        if not (is_free and store.calls.take_over(call)):
            return False
        store.calls.answer(call.id, "deny", call.message)
    return True


def _has_feedback(store: Store, review: Review) -> bool:
    with_undelivered_feedback = {
        each.id for each in store.reviews.with_undelivered_feedback(review.session or "")
    }
    return not review.is_open and review.id not in with_undelivered_feedback
