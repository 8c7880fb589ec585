"""A root's lock, interruptions and history in the shape of AXIOM's status."""

from typing import Any

from axiom_tui.model.wire import Digest, Omittable, Wire
from axiom_tui.review.maintenance.fsck import status_of
from axiom_tui.store.axiom.chain import ChainView
from axiom_tui.store.axiom.intents import live_intents
from axiom_tui.store.axiom.lock import live_tickets, lock_holder
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.store import Store


class LockStatus(Wire):
    held: bool
    holder: Omittable[dict[str, Any]] = None
    queue: list[dict[str, Any]]
    intents: list[dict[str, Any]]


class ChainStatus(Wire):
    ok: bool
    entries: int
    head: Digest
    first_bad: Omittable[dict[str, Any]] = None
    missing_journals: list[Digest]


class LastApplied(Wire):
    manifest_digest: Digest
    seq: int
    at: str


class RootStatus(Wire):
    root: str
    lock: LockStatus
    waiting: list[Digest]
    interrupted: list[Digest]
    corrupt: list[Digest]
    last_applied: Omittable[LastApplied] = None
    chain: ChainStatus


def root_status(store: Store) -> RootStatus:
    status, chain = status_of(store), store.chain.read()
    return RootStatus(
        root=str(store.root),
        lock=lock_status(store.tree),
        waiting=[plan.digest for plan in status.plans("pending", "stale")],
        interrupted=[plan.digest for plan in status.plans("interrupted")],
        corrupt=[plan.digest for plan in status.plans("invalid")],
        last_applied=_last_applied(chain),
        chain=_chain_status(store, chain),
    )


def lock_status(tree: Tree) -> LockStatus:
    holder = lock_holder(tree)
    return LockStatus(
        held=holder is not None,
        holder=holder.to_wire() if holder else None,
        queue=[ticket.to_wire() for ticket in live_tickets(tree)],
        intents=[intent.to_wire() | {"paths": intent.paths} for intent in live_intents(tree)],
    )


def _chain_status(store: Store, chain: ChainView) -> ChainStatus:
    chained = {line.manifest_digest for line in chain.entries if line}
    return ChainStatus(
        ok=chain.status.error is None,
        entries=len(chain.entries),
        head=chain.status.head,
        first_bad=chain.status.error._asdict() if chain.status.error else None,
        missing_journals=sorted(chained - store.journals.listing().keys()),
    )


def _last_applied(chain: ChainView) -> LastApplied | None:
    """The latest apply that still stands."""
    taken_back = set()
    for line in filter(None, reversed(chain.entries)):
        if line.state == "committed" and line.manifest_digest not in taken_back:
            return LastApplied(manifest_digest=line.manifest_digest, seq=line.seq, at=line.at)
        taken_back.add(line.manifest_digest)
    return None
