"""The start and end of a session or a turn, and what the model has yet to hear by then."""

from contextlib import suppress

from axiom_tui.agents import refusals
from axiom_tui.agents.hooks.context import HookContext
from axiom_tui.agents.hooks.decision import is_our_answer
from axiom_tui.agents.hooks.dialects.base import Dialect
from axiom_tui.model.decision import Actor
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.feedback import ENDED_FIRST
from axiom_tui.review.feedback.wait import await_answer, await_change
from axiom_tui.review.gate.handoff import is_fresh, reconcile_handoffs
from axiom_tui.review.gate.reject import dismiss
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.work import last_rejection, session_entry, unreviewed_writes, work_named
from axiom_tui.review.unreviewed.held import put_back
from axiom_tui.store import sessions
from axiom_tui.store.axiom.leases import is_running
from axiom_tui.store.db.calls import HeldCall
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.presence import Waiter, waiters
from axiom_tui.store.review_mode import review_mode
from axiom_tui.store.store import Store


def handle_event(context: HookContext) -> str:
    """Returns what the model must be told, if anything."""
    store, kind = context.store, context.call.kind
    if kind == "end":
        _end_session(context)
        return ""
    store.database.require_on_disk()  # a fresh clone has none
    context.announce()
    if kind == "start":
        sessions.sweep(store.data)
        return ""
    return _begin_turn(context) if kind == "prompt" else _stop(context)


def dismiss_unwritten(context: HookContext, call: HeldCall) -> None:
    """The call is over. Left in the inbox, its plan would pass for one that an agent waits for."""
    store, dialect = context.store, context.dialect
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


def _begin_turn(context: HookContext) -> str:
    store, session, prompt = context.store, context.session, context.call.prompt
    if is_our_answer(prompt):
        return ""
    _end_calls(context)
    context.recorder.begin_turn(prompt)
    if not store.messages.wait_for(session):
        return ""
    if context.dialect.listens_at_prompt and not context.request.is_unheard:
        return "\n\n".join(store.messages.take(session))
    sessions.set_outbox_flag(store.data, session)
    return ""


def _stop(context: HookContext) -> str:
    decisions = _await_deferred(context)
    _end_calls(context)
    context.recorder.end_turn(context.dialect.closing_message(context.call))
    if message := context.with_outbox(decisions, at_stop=True):
        return message
    _hold_turn(context)
    return "" if context.request.interrupted.is_set() else context.with_outbox("", at_stop=True)


def _hold_turn(context: HookContext) -> None:
    store, session = context.store, context.session
    if review_mode(store.data) != "turn" or not _awaits_review(store, session):
        return

    def is_answered() -> bool:
        has_news = store.messages.wait_for(session, only_resuming=True)
        return has_news or bool(store.decisions.freeze()) or not _awaits_review(store, session)

    waiter = Waiter(session_entry(session), context.request.agent, writes=False)
    await_change(store, waiter, context.seconds_to_wait, is_answered, context.must_speak)


def _awaits_review(store: Store, session: str) -> bool:
    """Whether the turn has written something since a person last decided."""
    work, turn = work_named(store, session_entry(session)), store.turns.latest(session)
    if work is None or turn is None:
        return False
    rejection = last_rejection(store, work.name)
    since = rejection.id if rejection else 0
    return any(each.id > since and each.origin.turn == turn.id for each in work.writes)


def _end_calls(context: HookContext) -> None:
    """No agent reports an interruption, so the next event has to show it."""
    store, session, event = context.store, context.session, context.call.kind
    for call in store.calls.of_session(session):
        if event != "end" and _may_go_on(store, context.dialect, call, event):
            continue
        dismiss_unwritten(context, call)
        store.calls.forget(call.id)
    _put_back_abandoned_edits(context)


def _put_back_abandoned_edits(context: HookContext) -> None:
    """Those whose hook was killed while it held them, or was left waiting."""
    store = context.store
    awaited = (
        set() if context.dialect.abandons_hooks else {each.digest for each in waiters(store.data)}
    )
    for name, (first, *_) in unreviewed_writes(store).items():
        is_ours = first.origin.review_state == "held" and first.origin.session == context.session
        if is_ours and name not in awaited:
            reason = f"Interrupted in {context.dialect.title} before a decision."
            with suppress(AxiomError, OSError):  # then it is unreviewed work
                put_back(store, name, Actor(context.dialect.name, "auto"), reason)


def _end_session(context: HookContext) -> None:
    store, session = context.store, context.session
    sessions.end(store.data, session)
    for note in store.notes.waiting_for(session):
        store.notes.move(note, "rejected", ENDED_FIRST)
    _end_calls(context)
    context.recorder.end_session()


def _may_go_on(store: Store, dialect: Dialect, call: HeldCall, event: str) -> bool:
    waits = call.state == "waiting" and is_running(call.pid)
    if call.outlasts_turn or event == "stop":
        return call.outlasts_turn or call.deferred or waits
    # A prompt can also be a message that the user queues while the turn goes on.
    review = store.reviews.get(call.review) if call.review else None
    is_writing = review is not None and is_fresh(store, review)
    return not dialect.abandons_hooks and (waits or is_writing)


def _await_deferred(context: HookContext) -> str:
    """Keep the turn open for the edits that the model stopped waiting for."""
    store, decisions = context.store, []
    for call in store.calls.of_session(context.session):
        review = store.reviews.get(call.review) if call.review and call.deferred else None
        if review is None or review.delivered:
            continue
        store.calls.answer(call.id, "deny", call.message)
        had_feedback = _has_feedback(store, review)
        waiter = Waiter(review.digest, context.request.agent, writes=False)
        answer = await_answer(store, waiter, context.seconds_to_wait, context.must_speak)
        if (answer.state == "pending" and not answer.freeze) or context.request.is_unheard:
            continue
        store.calls.set_heard(call.id)
        store.reviews.set_delivered(review.id)
        if not (had_feedback and answer.feedback):
            outcome = refusals.about_held_edit(answer)
            decisions.append(f"About your edit {answer.plan.name}: {outcome}")
    return "\n\n".join(decisions)


def _has_feedback(store: Store, review: Review) -> bool:
    undelivered = store.reviews.with_undelivered_feedback(review.session or "")
    return not review.is_open and review.id not in {each.id for each in undelivered}
