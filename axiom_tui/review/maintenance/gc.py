"""Removing old copies, when a person asks for it and has been told the cost."""

import time
from typing import Any, NamedTuple

from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.past import import_changes
from axiom_tui.model import clock
from axiom_tui.model.change import Change
from axiom_tui.model.decision import NO_PLAN
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Operation
from axiom_tui.model.wording import count
from axiom_tui.review.gate.transaction import transaction
from axiom_tui.store.foreign import import_foreign
from axiom_tui.store.store import Store


class GcLimits(NamedTuple):
    oldest: float | None
    """Copies last used before this time go."""
    most_bytes: int | None


class GcPlan(NamedTuple):
    hashes: list[str]
    freed_bytes: int
    kept_bytes: int
    lost: list[Operation]
    """What could no longer be taken back, unless a bundle or git still has the old content."""

    def to_wire(self) -> dict[str, Any]:
        return {
            "copies": len(self.hashes),
            "freedBytes": self.freed_bytes,
            "keptBytes": self.kept_bytes,
            "lost": [entry.to_wire() for entry in self.lost],
        }


def limits_from(seconds: float | None, most_bytes: int | None) -> GcLimits:
    return GcLimits(None if seconds is None else time.time() - seconds, most_bytes)


def plan_pruning(store: Store, limits: GcLimits) -> GcPlan:
    """The copies used longest ago go first. Those of plans in the inbox stay."""
    import_foreign(store)
    import_changes(store)
    writes = store.operations.writes_since(0)
    sizes, used = {}, {}
    for sha256 in store.copies.hashes():
        sizes[sha256], used[sha256] = store.copies.size_and_time(sha256)
    for write in reversed(writes):
        for sha256 in _hashes(store.changes.of(write.id)) & sizes.keys():
            used[sha256] = clock.epoch_seconds(write.at)
    total = kept = sum(sizes.values())
    doomed = []
    for sha256 in sorted(sizes.keys() - _in_use(store), key=lambda each: (used[each], each)):
        too_old = limits.oldest is not None and used[sha256] < limits.oldest
        if too_old or (limits.most_bytes is not None and kept > limits.most_bytes):
            doomed.append(sha256)
            kept -= sizes[sha256]
    gone = set(doomed)
    lost = [
        write
        for write in writes
        if any(before and before.sha256 in gone for _, before, _ in store.changes.of(write.id))
    ]
    return GcPlan(doomed, total - kept, kept, lost)


def prune(store: Store, limits: GcLimits, shown: GcPlan, context: WriteContext) -> None:
    with transaction(store, context, "gc"):
        if plan_pruning(store, limits) != shown:
            raise AxiomError(Code.CONFLICT, "The history changed meanwhile. Run `gc` again.")
        what = f"{count(len(shown.hashes), 'file version')}, {count(shown.freed_bytes, 'byte')}."
        reason = f"{what} {context.reason}".strip()
        with store.database.transaction(durable=True):
            WriteContext(context.actor, reason).record(store, "prune", NO_PLAN)
            store.pruned.add(shown.hashes)
        for sha256 in shown.hashes:
            store.copies.remove(sha256)


def _hashes(changes: list[Change]) -> set[str]:
    return {each.sha256 for _, *versions in changes for each in versions if each}


def _in_use(store: Store) -> set[str]:
    hashes: set[str] = set()
    for write in store.operations.unreviewed():
        hashes |= _hashes(store.changes.of(write.id))
    for review in store.reviews.undecided():
        if scanned := store.scanned_plans.get(review.digest):
            hashes |= _hashes([*scanned.changes, *scanned.found])
        elif bundle := store.bundles.find(review.digest):
            hashes.update(bundle.manifest.base.values())
            hashes.update(each.sha256 for each in bundle.manifest.artifacts if each.sha256)
    return hashes
