"""A root's lock, interruptions and history in the shape of AXIOM's status."""

from typing import Any

from axiom_tui.model.journal import ChainEntry, Phase
from axiom_tui.model.wire import Digest, Omittable, Wire
from axiom_tui.review.maintenance.fsck import status_of
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.store import layout
from axiom_tui.store.axiom.chain import ChainView
from axiom_tui.store.axiom.intents import live_intents
from axiom_tui.store.axiom.leases import Lease, read_lease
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
    missing_journals: int


class InterruptedWrite(Wire):
    manifest_digest: Digest
    phase: Phase
    started_at: str
    pid: int
    files: int
    done: int


class RootStatus(Wire):
    root: str
    lock: LockStatus
    waiting: list[Digest]
    interrupted: list[InterruptedWrite]
    corrupt: list[str]
    invalid: list[Digest]
    last_applied: Omittable[ChainEntry] = None
    chain: ChainStatus


def root_status(store: Store) -> RootStatus:
    status, chain = status_of(store), store.chain.read()
    return RootStatus(
        root=str(store.root),
        lock=lock_status(store.tree),
        waiting=[plan.digest for plan in status.plans("pending", "stale")],
        interrupted=_interrupted(store, status.plans("interrupted")),
        corrupt=_corrupt_journals(store),
        invalid=[plan.digest for plan in status.plans("invalid")],
        last_applied=_last_applied(chain),
        chain=_chain_status(store, chain),
    )


def lock_status(tree: Tree) -> LockStatus:
    """A lock whose owner has gone is `held` and `stale` until the next write takes it over."""
    lock = read_lease(tree, layout.LOCK)
    holder = None
    if lock and lock.fields:
        holder = _fields_of(lock, "pid", "host", "digest", "since") | {
            "stale": lock_holder(tree) is None
        }
    return LockStatus(
        held=lock is not None,
        holder=holder,
        queue=[_fields_of(ticket, "pid", "since") for ticket in live_tickets(tree)],
        intents=[
            _fields_of(intent, "digest", "pid", "since") | {"paths": intent.paths}
            for intent in live_intents(tree)
        ],
    )


def _fields_of(lease: Lease, *names: str) -> dict[str, Any]:
    """AXIOM leaves out what an old lock file does not say, and its clients refuse a null."""
    wire = lease.to_wire()
    return {name: wire[name] for name in names if wire[name] is not None}


def _interrupted(store: Store, plans: list[PlanState]) -> list[InterruptedWrite]:
    summaries = (_summary_of(store, plan) for plan in plans)
    return sorted(summaries, key=lambda each: each.started_at)


def _summary_of(store: Store, plan: PlanState) -> InterruptedWrite:
    journal = store.journals.find(plan.digest)
    if journal and journal.unfinished:
        return InterruptedWrite(
            manifest_digest=plan.digest,
            phase=journal.phase,
            started_at=journal.started_at,
            pid=journal.pid,
            files=len(journal.steps),
            done=sum(step.done for step in journal.steps),
        )
    # Only our log knows of it, which notes neither the process nor each step.
    write = next(iter(store.operations.under_way("writing", plan.digest)), None)
    return InterruptedWrite(
        manifest_digest=plan.digest,
        phase="rolling-back" if write and write.event == "rolled-back" else "committing",
        started_at=write.at if write else plan.sealed_at,
        pid=0,
        files=len(plan.paths),
        done=0,
    )


def _corrupt_journals(store: Store) -> list[str]:
    unreadable = [each for each in store.journals.listing() if store.journals.find(each) is None]
    return sorted(str(store.root / layout.document(layout.JOURNALS, each)) for each in unreadable)


def _sound_lines(chain: ChainView) -> list[ChainEntry]:
    fault = chain.status.error
    return list(filter(None, chain.entries[: fault.seq - 1 if fault else None]))


def _chain_status(store: Store, chain: ChainView) -> ChainStatus:
    lines, journals = _sound_lines(chain), store.journals.listing()
    return ChainStatus(
        ok=chain.status.error is None,
        entries=len(lines),
        head=chain.status.head,
        first_bad=chain.status.error._asdict() if chain.status.error else None,
        missing_journals=sum(line.manifest_digest not in journals for line in lines),
    )


def _last_applied(chain: ChainView) -> ChainEntry | None:
    """The newest `committed` line, also if it was rolled back since, as in AXIOM."""
    committed = [line for line in _sound_lines(chain) if line.state == "committed"]
    return committed[-1] if committed else None
