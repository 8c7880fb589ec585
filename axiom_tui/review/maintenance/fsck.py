"""The state of the store itself: who holds it, and whether it is whole."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from axiom_tui.engine.write.past import bundle_behind
from axiom_tui.model.change import digest_of_changes
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.model.operation import Operation
from axiom_tui.model.states import PlanStatus
from axiom_tui.review.history.log import whole_history
from axiom_tui.review.state.inbox import Inbox
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.store import copies, layout
from axiom_tui.store.axiom.chain import ChainStatus, ChainView
from axiom_tui.store.axiom.intents import live_intents
from axiom_tui.store.axiom.leases import Lease
from axiom_tui.store.axiom.lock import live_tickets, lock_holder
from axiom_tui.store.foreign import import_foreign
from axiom_tui.store.store import Store


@dataclass(frozen=True)
class StoreStatus:
    lock: Lease | None
    queue: list[Lease]
    intents: list[Lease]
    inbox: list[PlanState]
    chain: ChainStatus

    def plans(self, *states: PlanStatus) -> list[PlanState]:
        return [each for each in self.inbox if each.state in states]


def status_of(store: Store) -> StoreStatus:
    plans, tree = Inbox(store, patience=0).scan_all(), store.tree
    return StoreStatus(
        lock_holder(tree), live_tickets(tree), live_intents(tree), plans, import_foreign(store)
    )


class Damage(NamedTuple):
    path: str
    message: str
    entry: Operation | None = None
    """The earliest entry of the history that it concerns."""

    def to_wire(self) -> dict[str, Any]:
        entry = self.entry and self.entry.to_wire()
        return {"path": self.path, "message": self.message, "entry": entry}


@dataclass(frozen=True)
class StoreReport:
    chain: ChainStatus
    counts: dict[str, int]
    damage: list[Damage]

    @property
    def first_bad(self) -> Operation | None:
        entries = [each.entry for each in self.damage if each.entry]
        return min(entries, key=lambda entry: entry.at, default=None)

    def to_wire(self) -> dict[str, Any]:
        return {
            "ok": not self.damage,
            "chain": self.chain.to_wire(),
            "checked": self.counts,
            "problems": [each.to_wire() for each in self.damage],
            "firstBad": self.first_bad and self.first_bad.to_wire(),
        }


def verify(store: Store) -> StoreReport:
    """Read every bundle, journal, decision and copy, and follow both chains."""
    chain, entries = store.chain.read(), whole_history(store)
    of_plans = {entry.digest: entry for entry in entries}
    damage = list(_bad_lines(store, chain, entries))
    damage += _bad_documents(store, of_plans)
    damage += _bad_decisions(store)
    damage += _bad_copies(store)
    damage += _second_database(store)
    counts = {
        "bundles": len(store.bundles.listing()),
        "journals": len(store.journals.listing()),
        "decisions": len(store.decisions.all()),
        "copies": len(store.copies.hashes()),
    }
    return StoreReport(chain.status, counts, damage)


def _bad_documents(store: Store, entries: dict[str | None, Operation]) -> Iterator[Damage]:
    for digest in sorted(store.bundles.listing()):
        try:
            store.bundles.load(digest)
        except (AxiomError, OSError) as error:
            path = layout.document(layout.MANIFESTS, digest)
            yield Damage(path, coded(error).message, entries.get(digest))
    for digest in sorted(store.journals.listing()):
        try:
            if journal := store.journals.load(digest):
                bundle_behind(store, journal)
        except (AxiomError, OSError) as error:
            path = layout.document(layout.JOURNALS, digest)
            yield Damage(path, coded(error).message, entries.get(digest))


def _bad_lines(store: Store, chain: ChainView, entries: list[Operation]) -> Iterator[Damage]:
    if error := chain.status.error:
        entry = next((each for each in entries if each.line == error.seq), None)
        yield Damage(layout.CHAIN, f"The chain is broken: {error}.", entry)
    elif chain.entries:
        # A chain cut short at its end still verifies by itself. The log knows better.
        pending = store.operations.unexported()
        for entry in store.operations.after_line(len(chain.entries)):
            if entry.digest not in pending:
                yield Damage(layout.CHAIN, f"The write {entry.label} has no line.", entry)


def _bad_decisions(store: Store) -> Iterator[Damage]:
    database, operations = store.data.shown(layout.DATABASE), store.operations.by_decision()
    if seq := store.decisions.first_bad():
        yield Damage(database, f"Decision {seq} was edited or removed.", operations.get(seq))
        return
    for decision in store.decisions.all():
        operation = operations.get(decision.seq)
        recorded = store.decisions.details(decision).get("changes")
        if recorded is None:
            continue
        if operation is None or recorded != digest_of_changes(store.changes.of(operation.id)):
            message = f"The log does not hold the changes of decision {decision.seq}."
            yield Damage(database, message, operation)


def _bad_copies(store: Store) -> Iterator[Damage]:
    needed: dict[str, tuple[str, Operation]] = {}
    for write in store.operations.writes_since(0):
        for path, *versions in store.changes.of(write.id) if write.decision else ():
            needed |= {each.sha256: (path, write) for each in versions if each}
    kept = store.copies.hashes()
    for sha256 in kept:
        if store.copies.read(sha256) is None:
            entry = needed[sha256][1] if sha256 in needed else None
            yield Damage(store.data.shown(copies.path_of(sha256)), "The copy is corrupt.", entry)
    for sha256 in sorted(needed.keys() - kept - store.pruned.all()):
        path, entry = needed[sha256]
        place = store.data.shown(copies.path_of(sha256))
        yield Damage(place, f"The copy of a version of {path} is gone.", entry)


def _second_database(store: Store) -> Iterator[Damage]:
    path = f"{layout.REVIEW}/{layout.DATABASE}"
    if store.data.is_under_git and store.tree.exists(path):
        message = (
            "Release 0.1.0 has run here since the upgrade, and its decisions are not in the log. "
            "Stop it, and move this file away."
        )
        yield Damage(path, message)
