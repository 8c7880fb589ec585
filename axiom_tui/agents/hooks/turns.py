"""The start and end of a session or a turn, and what the model has yet to hear by then."""

import time
from contextlib import closing, suppress
from pathlib import Path

from axiom_tui.agents import refusals
from axiom_tui.agents.ancestry import agent_pid
from axiom_tui.agents.hooks.decision import MOST_CHARACTERS
from axiom_tui.agents.hooks.dialects.base import Dialect
from axiom_tui.agents.hooks.payload import Call
from axiom_tui.agents.notes.outbox import collect, has_notes
from axiom_tui.model.decision import Actor
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.feedback import ENDED_FIRST
from axiom_tui.review.feedback.wait import await_answer
from axiom_tui.review.gate.handoff import settle_handoffs
from axiom_tui.review.gate.reject import dismiss
from axiom_tui.review.state.plan_state import standing_of
from axiom_tui.store import sessions
from axiom_tui.store.axiom.leases import is_running
from axiom_tui.store.data_dir import keep_out_of_git
from axiom_tui.store.db.calls import HeldCall
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.presence import Waiter, app_is_open
from axiom_tui.store.session_files import calls_flag
from axiom_tui.store.store import Store


def handle_event(call: Call, dialect: Dialect, root: str, run: str, until: float) -> str:
    """Returns what the model must be told, if anything."""
    with closing(Store(Path(root))) as store:
        if call.kind == "end":
            _end_session(store, dialect, run)
            return ""
        with suppress(OSError, AxiomError):  # a read-only checkout can still be read by an agent
            store.database.require_on_disk()  # a fresh clone has none
            keep_out_of_git(store.tree)
        announce(store, dialect, run)
        if call.kind == "start":
            sessions.sweep(store.tree)
        elif call.kind == "prompt":
            _end_turn(store, dialect, run, "prompt")
        elif call.kind == "stop":
            decisions = _await_deferred(store, dialect, run, until)
            _end_turn(store, dialect, run, "stop")
            return with_mail(store, run, decisions) if dialect.continues_at_stop else ""
        return with_mail(store, run, "") if call.is_after else ""


def announce(store: Store, dialect: Dialect, run: str) -> None:
    sessions.announce(store.tree, run, dialect.name, "hook", agent_pid())


def with_mail(store: Store, run: str, message: str) -> str:
    letters = collect(store, run, MOST_CHARACTERS - len(message))
    unheard = [str(each) for each in letters if each.is_note or each.body not in message]
    return "\n\n".join(filter(None, [message, *unheard]))


def dismiss_unwritten(store: Store, dialect: Dialect, call: HeldCall) -> None:
    """The call is over. Left in the inbox, its plan would pass for one that an agent waits for."""
    review = store.reviews.get(call.review) if call.review else None
    if review is None or review.closed_as:
        return
    with suppress(AxiomError):  # the reviewer decided it meanwhile
        plan = standing_of(store, review.digest)
        settle_handoffs(store, plan.require_bundle().manifest.paths, "written")
        plan = standing_of(store, review.digest)
        if plan.state == "approved":
            reason = f"Approved here, but declined or interrupted in {dialect.title}."
        elif plan.state == "pending" and call.state == "waiting":
            reason = f"Interrupted in {dialect.title} before a decision."
        else:
            return
        dismiss(store, plan, Actor(dialect.name, "auto"), f"{reason} Nothing was written.")


def _end_turn(store: Store, dialect: Dialect, run: str, event: str) -> None:
    """No agent reports an interruption. A call that still waits at the next prompt shows it."""
    for call in store.calls.of_run(run):
        if event != "end" and call.outlasts_turn:
            continue
        if event == "stop" and (call.deferred or _waits(call)):
            continue
        dismiss_unwritten(store, dialect, call)
        store.calls.forget(call.id)
    if not store.calls.of_run(run):
        store.tree.remove(calls_flag(run))


def _end_session(store: Store, dialect: Dialect, run: str) -> None:
    sessions.end(store.tree, run)
    for note in store.notes.waiting_for(run):
        store.notes.move(note, "rejected", ENDED_FIRST)
    _end_turn(store, dialect, run, "end")


def _waits(call: HeldCall) -> bool:
    return call.state == "waiting" and is_running(call.pid)


def _await_deferred(store: Store, dialect: Dialect, run: str, until: float) -> str:
    """Keep the turn open for the edits that the model stopped waiting for."""

    def must_speak() -> bool:
        return not app_is_open(store.tree) or has_notes(store, run)

    decisions = []
    for call in store.calls.of_run(run):
        review = store.reviews.get(call.review) if call.review and call.deferred else None
        if review is None or review.told or not _claim(store, call):
            continue
        was_briefed = _was_briefed(store, review)
        waiter = Waiter(review.digest, dialect.name, writes=False)
        answer = await_answer(store, waiter, until - time.monotonic(), must_speak)
        if answer.state == "pending" and not answer.freeze:
            continue
        store.calls.set_heard(call.id)
        store.reviews.set_told(review.id)
        if not (was_briefed and answer.briefing):
            outcome = refusals.about_held_edit(answer)
            decisions.append(f"About your edit {answer.standing.name}: {outcome}")
    return "\n\n".join(decisions)


def _claim(store: Store, call: HeldCall) -> bool:
    """The stop also arrives through each entry, and only one of them may wait."""
    with store.database.transaction():
        is_free = call.state == "waiting" or not is_running(call.pid)
        if not (is_free and store.calls.take_over(call)):
            return False
        store.calls.answer(call.id, "deny", call.message)
    return True


def _was_briefed(store: Store, review: Review) -> bool:
    unbriefed = {each.id for each in store.reviews.unbriefed(review.run or "")}
    return review.closed_as is not None and review.id not in unbriefed
