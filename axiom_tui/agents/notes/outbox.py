"""What a session has not heard yet: notes, and the feedback that it did not wait for."""

import math
from contextlib import suppress
from typing import NamedTuple

from axiom_tui.model.errors import AxiomError
from axiom_tui.review.feedback.wait import answer_for
from axiom_tui.store.sessions import clear_outbox_flag, set_outbox_flag
from axiom_tui.store.store import Store

_ABOUT_THE_WORKSPACE = {
    "applied": " Your workspace now has the files as they landed.",
    "rejected": " Your workspace still has your changes: revise them, and they are reviewed again.",
}


class AgentMessage(NamedTuple):
    heading: str
    body: str
    is_note: bool = False

    def __str__(self) -> str:
        return f"{self.heading} {self.body}".strip()


def has_notes(store: Store, session: str | None) -> bool:
    return bool(session and store.notes.waiting_for(session))


def collect(
    store: Store, session: str, room: float = math.inf, at_stop: bool = False
) -> list[AgentMessage]:
    """Each message is given out once. Notes that do not fit into `room` characters stay.

    `at_stop` leaves those that are no reason to send the agent back to work.
    """
    messages: list[AgentMessage] = []
    with suppress(OSError, AxiomError):  # then it all waits, and the call goes on as it would
        clear_outbox_flag(store.data, session)
        has_news = store.notes.waiting_for(session) or store.reviews.with_undelivered_feedback(
            session
        )
        if has_news or store.messages.wait_for(session):
            with store.database.transaction():
                taken = _decisions(store, session)
                if not at_stop or store.messages.wait_for(session, only_resuming=True):
                    taken += [AgentMessage("", text) for text in store.messages.take(session)]
                taken += _notes(store, session, room - sum(len(str(each)) for each in taken))
            messages = taken
    return messages


def _decisions(store: Store, session: str) -> list[AgentMessage]:
    messages = []
    for review in store.reviews.with_undelivered_feedback(session):
        store.reviews.set_feedback_delivered(review.id)
        with suppress(AxiomError):  # its bundle is gone
            answer = answer_for(store, review.digest)
            if answer.feedback and answer.plan.review == review:
                heading = f"Your plan {answer.plan.name} was {answer.state}."
                if review.workspace:
                    heading += _ABOUT_THE_WORKSPACE.get(answer.state, "")
                messages.append(AgentMessage(heading, answer.feedback))
    return messages


def _notes(store: Store, session: str, room: float) -> list[AgentMessage]:
    messages = []
    for note in store.notes.waiting_for(session):
        message = AgentMessage("A note from your reviewer:", note.text, is_note=True)
        room -= len(str(message)) + len("\n\n")
        if room < 0:
            set_outbox_flag(store.data, session)
            break
        store.notes.move(note, "applied")
        messages.append(message)
    return messages
