"""Removing old copies, when a person asks for it and has been told the cost."""

import time
from contextlib import suppress
from typing import Any, NamedTuple

from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.recovery import require_recovered
from axiom_tui.model import clock
from axiom_tui.model.decision import NO_PLAN
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wording import count
from axiom_tui.review.history.log import Entry, whole_history
from axiom_tui.review.history.writes import PastWrite, past_write, writes_among
from axiom_tui.review.state.lifecycle import writing
from axiom_tui.store.store import Store


class GcLimits(NamedTuple):
    oldest: float | None
    """Copies last used before this time go."""
    most_bytes: int | None


class GcPlan(NamedTuple):
    hashes: list[str]
    freed_bytes: int
    kept_bytes: int
    lost: list[Entry]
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
    writes = _readable_writes(store)
    sizes, used = {}, {}
    for sha256 in store.copies.hashes():
        sizes[sha256], used[sha256] = store.copies.size_and_time(sha256)
    for past in reversed(writes):
        for sha256 in _hashes(past) & sizes.keys():
            used[sha256] = clock.epoch_seconds(past.entry.at)
    total = kept = sum(sizes.values())
    doomed = []
    for sha256 in sorted(sizes.keys() - _in_use(store), key=lambda each: (used[each], each)):
        too_old = limits.oldest is not None and used[sha256] < limits.oldest
        if too_old or (limits.most_bytes is not None and kept > limits.most_bytes):
            doomed.append(sha256)
            kept -= sizes[sha256]
    gone = set(doomed)
    lost = [
        past.entry
        for past in writes
        if any(each.before and each.before.sha256 in gone for each in past.write.changes)
    ]
    return GcPlan(doomed, total - kept, kept, lost)


def prune(store: Store, limits: GcLimits, shown: GcPlan, context: WriteContext) -> None:
    with writing(store, "gc", context):
        context.progress("Checking", 0, 1)
        require_recovered(store)
        if plan_pruning(store, limits) != shown:
            raise AxiomError(Code.CONFLICT, "The history changed meanwhile. Run `gc` again.")
        what = f"{count(len(shown.hashes), 'file version')}, {count(shown.freed_bytes, 'byte')}."
        reason = f"{what} {context.reason}".strip()
        with store.database.transaction(durable=True):
            WriteContext(context.actor, reason).record(store, "prune", NO_PLAN)
            store.pruned.add(shown.hashes)
        for sha256 in shown.hashes:
            store.copies.remove(sha256)


def _readable_writes(store: Store) -> list[PastWrite]:
    writes = []
    for entry in writes_among(whole_history(store)):
        with suppress(AxiomError):  # without its bundle it cannot be taken back as it is
            writes.append(past_write(store, entry))
    return writes


def _hashes(past: PastWrite) -> set[str]:
    return {each.sha256 for _, *versions in past.write.changes for each in versions if each}


def _in_use(store: Store) -> set[str]:
    hashes: set[str] = set()
    for review in store.reviews.undecided():
        if bundle := store.bundles.find(review.digest):
            hashes.update(bundle.manifest.base.values())
            hashes.update(each.sha256 for each in bundle.manifest.artifacts if each.sha256)
    return hashes
