"""What became of a plan, for the agent that waits to know."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from axiom_tui.model.decision import Decision
from axiom_tui.model.states import PlanStatus
from axiom_tui.review.feedback.message import feedback_on
from axiom_tui.review.gate.handoff import take
from axiom_tui.review.state.plan_state import PlanState, plan_state_of
from axiom_tui.store import layout
from axiom_tui.store.axiom.lock import lock_holder
from axiom_tui.store.presence import Presence, Waiter
from axiom_tui.store.store import Store

POLL_SECONDS = 0.02
# Files that are edited, and a writer that dies, change nothing in the store.
_FULL_CHECK_SECONDS = 1.0
_TIDYING_SECONDS = 2.0
# The reviewer may take another step, or take one back, between two of our reads.
_MOST_STEPS_MEANWHILE = 3


@dataclass(frozen=True)
class Answer:
    plan: PlanState
    decision: Decision | None = None
    """The latest one in this review."""
    freeze: Decision | None = None
    """For a plan that waits: the freeze that holds it up."""

    feedback: str = ""
    """The reason, the comments, and what the reviewer left out or changed."""

    @property
    def state(self) -> PlanStatus:
        return self.plan.state

    @property
    def reason(self) -> str:
        return self.decision.reason if self.decision else ""

    def is_for_other_call(self, call_id: str) -> bool:
        review = self.plan.review
        return review is not None and review.is_taken_by_other(call_id)


def amended_plan_state(store: Store, digest: str) -> PlanState:
    """Of what the reviewer made of the plan, or else of the plan itself."""
    plan = plan_state_of(store, digest)
    for _ in range(_MOST_STEPS_MEANWHILE):
        if plan.state != "superseded" or plan.review is None:
            break
        amended = store.reviews.amendment_of(plan.review)
        plan = plan_state_of(store, amended.digest if amended else digest)
    return plan


def answer_for(store: Store, digest: str) -> Answer:
    """If the reviewer has amended the plan, the answer is about what they made of it."""
    plan = amended_plan_state(store, digest)
    if plan.waiting or plan.review is None:
        return Answer(plan, freeze=None if plan.undo else store.decisions.freeze())
    reviews = (plan.review.id, None)
    decisions = [each for each in store.decisions.about(plan.digest) if each.review in reviews]
    decisions = [each for each in decisions if each.action not in ("waive", "unwaive")]
    decision = decisions[-1] if decisions else None
    return Answer(plan, decision, feedback=feedback_on(store, plan, decision))


def await_answer(
    store: Store,
    waiter: Waiter,
    seconds: float,
    give_up: Callable[[], bool] = lambda: False,
    call_id: str = "",
) -> Answer:
    """Return once the plan is anything but `pending`, the gate is frozen or the time is up.

    It holds no lock. Meanwhile the app shows that the agent waits. A waiter that writes takes the
    approval for `call_id`, unless another call has.
    """
    deadline = time.monotonic() + seconds
    with Presence(store.data, waiter) as presence:
        while True:
            stat_keys, gave_up = _stat_keys(store, waiter.digest), give_up()
            answer = _answer_at_rest(store, waiter)
            if answer.state == "approved" and waiter.writes:
                # Taken before the presence ends, or the approver would think the hook gone.
                if answer.is_for_other_call(call_id) or take(store, answer.plan, call_id):
                    return answer
                answer = Answer(replace(answer.plan, state="pending"))
            is_decided = answer.state != "pending" or answer.freeze
            if is_decided or time.monotonic() >= deadline or gave_up:
                return answer
            presence.renew()
            next_check = min(time.monotonic() + _FULL_CHECK_SECONDS, deadline)
            time.sleep(POLL_SECONDS)
            while time.monotonic() < next_check and _stat_keys(store, waiter.digest) == stat_keys:
                if give_up():
                    break
                time.sleep(POLL_SECONDS)


def await_change(
    store: Store,
    waiter: Waiter,
    seconds: float,
    is_answered: Callable[[], bool],
    give_up: Callable[[], bool],
) -> None:
    """For work that is written already. `is_answered` is asked whenever the database changes."""
    deadline, seen = time.monotonic() + seconds, None
    with Presence(store.data, waiter) as presence:
        while time.monotonic() < deadline and not give_up():
            if (revision := store.database.revision()) != seen:
                seen = revision
                if is_answered():
                    return
            presence.renew()
            time.sleep(POLL_SECONDS)


def _answer_at_rest(store: Store, waiter: Waiter) -> Answer:
    """A plan that is being written can look stale or rolled back, and is not in the history yet."""
    deadline = time.monotonic() + _TIDYING_SECONDS
    while True:
        revision, first_holder = store.database.revision(), lock_holder(store.tree)
        answer = answer_for(store, waiter.digest)
        holders = [each for each in (first_holder, lock_holder(store.tree)) if each]
        if answer.state == "stale":  # any plan's write may be the cause, and not be done
            busy = bool(holders) or store.database.revision() != revision
        else:
            review = answer.plan.review
            own = answer.plan.digest, (review and review.batch) or answer.plan.digest
            busy = any(each.fields.get("manifestDigest") in own for each in holders)
        # Whoever hands a write over holds the lock until it is taken.
        if not busy or answer.state == "approved" or time.monotonic() >= deadline:
            return answer
        time.sleep(POLL_SECONDS / 4)


def _stat_keys(store: Store, digest: str) -> object:
    return store.database.revision(), store.tree.stat_key(layout.document(layout.JOURNALS, digest))
