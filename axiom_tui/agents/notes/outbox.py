"""What a run has not heard yet: notes, and what came with decisions that it did not wait for."""

import math
from contextlib import suppress
from typing import NamedTuple

from axiom_tui.model.errors import AxiomError
from axiom_tui.review.feedback.wait import answer_for
from axiom_tui.store.sessions import lower_flag, raise_flag
from axiom_tui.store.store import Store


class Letter(NamedTuple):
    heading: str
    body: str
    is_note: bool = False

    def __str__(self) -> str:
        return f"{self.heading} {self.body}"


def has_notes(store: Store, run: str | None) -> bool:
    return bool(run and store.notes.waiting_for(run))


def collect(store: Store, run: str, room: float = math.inf) -> list[Letter]:
    """Each letter is given out once. Notes that do not fit into `room` characters stay."""
    letters: list[Letter] = []
    with suppress(OSError, AxiomError):  # then it all waits, and the call goes on as it would
        lower_flag(store.tree, run)
        if store.notes.waiting_for(run) or store.reviews.unbriefed(run):
            with store.database.transaction():
                taken = _news(store, run)
                taken += _notes(store, run, room - sum(len(str(each)) for each in taken))
            letters = taken
    return letters


def _news(store: Store, run: str) -> list[Letter]:
    letters = []
    for review in store.reviews.unbriefed(run):
        store.reviews.set_briefed(review.id)
        with suppress(AxiomError):  # its bundle is gone
            answer = answer_for(store, review.digest)
            if answer.briefing and answer.standing.review == review:
                heading = f"Your plan {answer.standing.name} was {answer.state}."
                letters.append(Letter(heading, answer.briefing))
    return letters


def _notes(store: Store, run: str, room: float) -> list[Letter]:
    letters = []
    for note in store.notes.waiting_for(run):
        letter = Letter("A note from your reviewer:", note.text, is_note=True)
        room -= len(str(letter)) + len("\n\n")
        if room < 0:
            raise_flag(store.tree, run)
            break
        store.notes.move(note, "applied")
        letters.append(letter)
    return letters
