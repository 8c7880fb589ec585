"""The state of the store itself: who holds it, and whether it is whole."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from axiom_tui.engine.write.past import bundle_behind
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.review.history.log import Entry, whole_history
from axiom_tui.review.state.inbox import Inbox
from axiom_tui.review.state.plan_state import PlanState, PlanStatus
from axiom_tui.store import copies, layout
from axiom_tui.store.axiom.chain import ChainView
from axiom_tui.store.axiom.intents import live_intents
from axiom_tui.store.axiom.leases import Lease
from axiom_tui.store.axiom.lock import live_tickets, lock_holder
from axiom_tui.store.store import Store


@dataclass(frozen=True)
class StoreStatus:
    lock: Lease | None
    queue: list[Lease]
    intents: list[Lease]
    inbox: list[PlanState]
    chain: ChainView

    def plans(self, *states: PlanStatus) -> list[PlanState]:
        return [each for each in self.inbox if each.state in states]


def status_of(store: Store) -> StoreStatus:
    inbox = Inbox(store, patience=0)
    plans = inbox.scan()
    if any(list(inbox.search_the_past())):
        plans = inbox.scan()
    tree = store.tree
    return StoreStatus(
        lock_holder(tree), live_tickets(tree), live_intents(tree), plans, store.chain.read()
    )


class Damage(NamedTuple):
    path: str
    message: str
    entry: Entry | None = None
    """The earliest entry of the history that it concerns."""

    def to_wire(self) -> dict[str, Any]:
        entry = self.entry and self.entry.to_wire()
        return {"path": self.path, "message": self.message, "entry": entry}


@dataclass(frozen=True)
class StoreReport:
    chain: ChainView
    counts: dict[str, int]
    damage: list[Damage]

    @property
    def first_bad(self) -> Entry | None:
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
    of_decisions = {e.decision.seq: e for e in entries if e.decision and not e.is_derived}
    damage = [
        Damage(layout.CHAIN, f"The chain is broken: {chain.error}.", entry)
        for entry in entries
        if chain.error and entry.seq == chain.error.seq
    ]
    damage += _bad_documents(store, of_plans)
    damage += _bad_decisions(store, chain, of_decisions)
    damage += _bad_copies(store, of_decisions)
    counts = {
        "bundles": len(store.bundles.listing()),
        "journals": len(store.journals.listing()),
        "decisions": len(store.decisions.all()),
        "copies": len(store.copies.hashes()),
    }
    return StoreReport(chain, counts, damage)


def _bad_documents(store: Store, entries: dict[str | None, Entry]) -> Iterator[Damage]:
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


def _bad_decisions(store: Store, chain: ChainView, entries: dict[int, Entry]) -> Iterator[Damage]:
    if seq := store.decisions.first_bad():
        yield Damage(layout.DATABASE, f"Decision {seq} was edited or removed.", entries.get(seq))
    # A chain cut short at its end still verifies by itself. Our decisions know better.
    lines = {(line.manifest_digest, line.at) for line in chain.entries if line}
    for decision in store.decisions.all():
        unchained = decision.outcome == "done" and (decision.digest, decision.at) not in lines
        if unchained and not chain.error:
            message = f"The write of decision {decision.seq} has no line."
            yield Damage(layout.CHAIN, message, entries.get(decision.seq))


def _bad_copies(store: Store, entries: dict[int, Entry]) -> Iterator[Damage]:
    needed: dict[str, tuple[str, Entry | None]] = {}
    for decision in [] if store.decisions.first_bad() else reversed(store.decisions.all()):
        write = store.decisions.details(decision).write if decision.outcome == "done" else None
        for path, *versions in write.changes if write else ():
            needed |= {each.sha256: (path, entries.get(decision.seq)) for each in versions if each}
    kept = store.copies.hashes()
    for sha256 in kept:
        if store.copies.read(sha256) is None:
            entry = needed[sha256][1] if sha256 in needed else None
            yield Damage(copies.path_of(sha256), "The copy is corrupt.", entry)
    for sha256 in sorted(needed.keys() - kept - store.pruned.all()):
        path, entry = needed[sha256]
        yield Damage(copies.path_of(sha256), f"The copy of a version of {path} is gone.", entry)
