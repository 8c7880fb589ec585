"""A rollback or a recovery as it is put to a person: its exact diff, or what stands in its way."""

from typing import NamedTuple

from axiom_tui.engine.recovery import examine
from axiom_tui.model.change import Change
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.review.history import Entry
from axiom_tui.review.preview import Preview, preview_recovery, preview_undo
from axiom_tui.review.undo import undo_of
from axiom_tui.store.store import Store


class Offer(NamedTuple):
    preview: Preview
    changes: list[Change]
    obstacle: AxiomError | None = None


def offer_rollback(store: Store, entry: Entry) -> Offer:
    if entry.event != "applied" or entry.digest is None:
        message = "Only an applied change can be rolled back. Select one in the journal."
        raise AxiomError(Code.NOT_FOUND, message)
    undo = undo_of(store, entry.digest)
    if undo is None:
        raise AxiomError(Code.NOT_FOUND, f"{entry.name} has been rolled back already.")
    if entry.at < undo.journal.started_at:
        message = f"{entry.name} was applied again later. Select that entry."
        raise AxiomError(Code.CONFLICT, message)
    preview = preview_undo(store, undo)
    preview.load()
    try:
        undo.require_possible(store)
        store.database.require_writable()
    except AxiomError as obstacle:
        return Offer(preview, undo.changes, obstacle)
    return Offer(preview, undo.changes)


def offer_recovery(store: Store, digest: str) -> Offer:
    journal = store.journals.load(digest)
    if journal is None or not journal.unfinished:
        raise AxiomError(Code.NOT_FOUND, "It has been recovered already.")
    interruption = examine(store, journal)
    preview = preview_recovery(store, interruption)
    preview.load()
    return Offer(preview, interruption.changes)
