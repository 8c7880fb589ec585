"""What became of a plan, for the agent that waits to know."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from axiom_tui.model.decision import Decision
from axiom_tui.review.standing import Standing, State, standing_of
from axiom_tui.store import layout
from axiom_tui.store.store import Store

POLL_SECONDS = 0.02
# Files that are edited, and a writer that dies, change nothing in the store.
_FULL_LOOK_SECONDS = 1.0


@dataclass(frozen=True)
class Answer:
    standing: Standing
    decision: Decision | None = None
    """The latest one in this review."""

    @property
    def state(self) -> State:
        return self.standing.state

    @property
    def reason(self) -> str:
        return self.decision.reason if self.decision else ""


def answer_for(store: Store, digest: str) -> Answer:
    standing = standing_of(store, digest)
    if standing.waiting or standing.review is None:
        return Answer(standing)
    reviews = (standing.review.id, None)
    decisions = [each for each in store.decisions.about(digest) if each.review in reviews]
    return Answer(standing, decisions[-1] if decisions else None)


def await_answer(
    store: Store, digest: str, seconds: float, give_up: Callable[[], bool] = lambda: False
) -> Answer:
    """Return once the plan is anything but `pending`, or the time is up. Holds no lock."""
    deadline = time.monotonic() + seconds
    while True:
        signs = _signs(store, digest)
        answer = answer_for(store, digest)
        if answer.state != "pending" or time.monotonic() >= deadline or give_up():
            return answer
        next_look = min(time.monotonic() + _FULL_LOOK_SECONDS, deadline)
        while time.monotonic() < next_look and _signs(store, digest) == signs and not give_up():
            time.sleep(POLL_SECONDS)


def _signs(store: Store, digest: str) -> object:
    return store.database.revision(), store.tree.signature(layout.document(layout.JOURNALS, digest))
