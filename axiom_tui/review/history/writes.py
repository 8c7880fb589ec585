"""Which past writes an undo takes back, and what that makes of each plan's records."""

from typing import NamedTuple

from axiom_tui.engine.write.past import bundle_behind, write_of
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.decision import ChangeSet, JournalPhase
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.review.history.log import Entry
from axiom_tui.store.store import Store


class PastWrite(NamedTuple):
    entry: Entry
    bundle: Bundle
    write: ChangeSet


class UndoRange(NamedTuple):
    writes: list[PastWrite]
    """Newest first."""
    phases: dict[str, JournalPhase]
    overtaken: str = ""
    """If the oldest write is no longer the one that its plan's journal describes: by what."""


def range_of_one(store: Store, history: list[Entry], entry: Entry) -> UndoRange:
    """Taking back a rollback is a redo."""
    if entry.event not in ("applied", "rolled-back"):
        message = "This entry changed no file. Only an apply or a rollback can be taken back."
        raise AxiomError(Code.CONFLICT, message)
    if entry.is_derived and entry.event == "rolled-back":
        entry = _carrier(history, entry)
    latest = _latest_write(history, entry)
    if latest.is_derived and latest.event == entry.state == "applied":  # a redo has put it back
        entry = latest
    if entry.event == "rolled-back" and entry not in _real_writes(history):
        raise AxiomError(Code.NOT_FOUND, f"{entry.name} never landed, so there is nothing to redo.")
    past, now = past_write(store, entry), _phases(history)
    phase: JournalPhase = "rolled-back" if entry.event == "applied" else "committed"
    phases = {past.bundle.manifest_digest: phase} | past.write.phases_reversed
    due = {digest: phase for digest, phase in phases.items() if phase != now.get(digest)}
    return UndoRange([past], due, _overtaken(history, entry))


def range_since(store: Store, history: list[Entry], entry: Entry) -> UndoRange:
    """That entry and all after it."""
    first = _carrier(history, entry) if entry.is_derived else entry
    start = next(index for index, each in enumerate(history) if each.key == first.key)
    since, before = history[: start + 1], history[start + 1 :]
    then, now = _phases(before), _phases(since)
    phases = {digest: then.get(digest, "rolled-back") for digest in now}
    keys = {each.key for each in since}
    real = [each for each in writes_among(history) if each.key in keys]
    return UndoRange(
        [past_write(store, each) for each in real],
        {digest: phase for digest, phase in phases.items() if phase != now[digest]},
        _overtaken(history, real[-1]) if len(real) == 1 else "",
    )


def past_write(store: Store, entry: Entry) -> PastWrite:
    digest = entry.digest or ""
    journal = store.journals.load(digest)
    bundle = bundle_behind(store, journal) if journal else store.bundles.load(digest)
    decision = None if entry.is_derived else entry.decision
    write = store.decisions.details(decision).write if decision else None
    if write is None:
        write = write_of(store, bundle, journal)
        if entry.event == "rolled-back":
            write = ChangeSet([change.reversed() for change in write.changes])
    return PastWrite(entry, bundle, write)


def writes_among(history: list[Entry]) -> list[Entry]:
    """The entries that changed the tree, newest first."""
    return [entry for entry in _real_writes(history) if not entry.is_derived]


def _overtaken(history: list[Entry], entry: Entry) -> str:
    latest = _latest_write(history, entry)
    if latest.key == entry.key:
        return ""
    again = "applied again" if latest.event == "applied" else "rolled back already"
    return f"{entry.name} has been {again}: see {_carrier(history, latest).label}."


def _latest_write(history: list[Entry], entry: Entry) -> Entry:
    return next(each for each in history if each.digest == entry.digest and each.wrote)


def _carrier(history: list[Entry], phase: Entry) -> Entry:
    """The undo that left this line."""
    return next((each for each in history if each.at == phase.at and not each.is_derived), phase)


def _real_writes(history: list[Entry]) -> list[Entry]:
    """An apply that failed or crashed has a `rolled-back` line too, and changed nothing."""
    applied: set[str | None] = set()
    real = []
    for entry in reversed(history):
        if entry.event == "applied":
            applied.add(entry.digest)
            real.append(entry)
        elif entry.event == "rolled-back" and entry.digest in applied:
            applied.remove(entry.digest)
            real.append(entry)
    return real[::-1]


def _phases(entries: list[Entry]) -> dict[str, JournalPhase]:
    return {
        entry.digest: "committed" if entry.event == "applied" else "rolled-back"
        for entry in reversed(entries)
        if entry.digest and entry.wrote
    }
