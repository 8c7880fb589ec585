"""A write's way through the log: begun, and then finished or abandoned."""

from collections import defaultdict
from collections.abc import Mapping

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.engine.write.change_set import ChangeSet
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.model import clock
from axiom_tui.model.decision import Decision, DecisionAction
from axiom_tui.model.limits import MIB
from axiom_tui.model.operation import Event, Folders, Operation
from axiom_tui.model.states import OperationStatus
from axiom_tui.model.turn import NO_ORIGIN, Origin
from axiom_tui.store.foreign import seen_chain
from axiom_tui.store.fs.attributes import Attributes
from axiom_tui.store.store import Store

_ACTIONS: dict[str, DecisionAction] = {
    "applied": "approve",
    "rolled-back": "rollback",
    "recovered": "recover",
}


_MOST_COUNTED_BYTES = 4 * MIB
_BYTES_A_FILE = 2048


def begin(
    store: Store,
    change_set: ChangeSet,
    context: WriteContext,
    folders: Folders,
    attributes: Mapping[str, Attributes],
    status: OperationStatus = "writing",
) -> Operation:
    """The decision and its changes are on the disk when this returns. A recovery starts there."""
    action = _ACTIONS[change_set.event]
    with context.deciding(store, action, change_set.digest, change_set.changes) as decision:
        return add(store, change_set, decision, folders, attributes, status, context.origin)


def add(
    store: Store,
    change_set: ChangeSet,
    decision: Decision,
    folders: Folders,
    attributes: Mapping[str, Attributes],
    status: OperationStatus = "writing",
    origin: Origin = NO_ORIGIN,
) -> Operation:
    undo, is_apply = change_set.undo, change_set.event == "applied"
    about = None if is_apply or not change_set.about else store.operations.get(change_set.about)
    index(store, change_set)
    number = store.operations.add(
        change_set.event,
        decision.at,
        status,
        digest=change_set.digest,
        decision=decision.seq,
        files=about.files if about else len(change_set.changes),
        about=about and about.id,
        undoes=undo and undo.targets[-1],
        started_at=(about.started_at or about.at) if about else decision.at,
        **origin._asdict(),
    )
    if origin.turn and status != "handed" and (counts := line_counts(store, change_set)):
        store.operations.update(number, added=counts[0], removed=counts[1])
    store.changes.add(number, change_set.changes, folders, attributes)
    if undo:
        store.changes.set_visibility(number, store.changes.visibility(undo.targets))
        effects = store.changes.effects_of_undoing(undo)
        # A plan that is applied once more has a new entry, and the old one stays taken back.
        repeated = change_set.about if is_apply else None
        store.changes.add_effects(number, (each for each in effects if each.target != repeated))
    return store.operations.get(number)


def line_counts(store: Store, change_set: ChangeSet) -> tuple[int, int] | None:
    """Lines added and removed. None for a change too large to count while an agent waits."""
    added = removed = 0
    bytes_left = _MOST_COUNTED_BYTES
    for _, *versions in change_set.changes:
        old, new = (each and store.copies.read(each.sha256) for each in versions)
        bytes_left -= len(old or b"") + len(new or b"") + _BYTES_A_FILE
        if bytes_left < 0:
            return None
        diff = FileDiff(old, new)
        added, removed = added + diff.added, removed + diff.removed
    return added, removed


def index(store: Store, change_set: ChangeSet) -> None:
    digest, bundle, plan = change_set.digest, change_set.bundle, change_set.sealed_plan
    if plan:
        store.plan_index.add_plan(digest, plan)
    if bundle:
        store.plan_index.add([bundle])
        if store.bundles.kept_at(digest) is None:
            store.bundles.keep(digest, bundle.to_json())
    elif plan:
        store.plan_index.add_change_set(digest, plan["name"], change_set.paths)


def finish(store: Store, operation: Operation) -> bool:
    """Every file is on the disk. False if another process has settled the operation."""
    with store.database.transaction(durable=True):
        if not store.operations.move(operation.id, "done"):
            return False
        _number(store, operation.id, operation.digest or "")
        _take_effect(store, operation)
        review = store.reviews.latest(operation.digest or "")
        if review and operation.event == "applied":
            store.reviews.close(review.id, "applied")
    return True


def abandon(store: Store, operation: Operation, as_undone: bool = False) -> None:
    """No file is as it would have left it. `as_undone` puts that into the history."""
    with store.database.transaction(durable=True):
        if store.operations.move(operation.id, "abandoned") and operation.event != "recovered":
            store.operations.update(operation.id, is_exported=False)
            if as_undone:
                _add_entry(store, "undone", operation, operation.decision)


def add_failure(store: Store, operation: Operation) -> None:
    """The operation itself stays `writing`, for a recovery to find."""
    if operation.event == "applied":
        _add_entry(store, "failed", operation, operation.decision)


def _add_entry(
    store: Store,
    event: Event,
    about: Operation,
    decision: Decision | None,
    parent: Operation | None = None,
) -> None:
    with store.database.transaction():
        number = store.operations.add(
            event,
            parent.at if parent else clock.now(),
            digest=about.digest,
            decision=decision and decision.seq,
            files=about.files,
            parent=parent and parent.id,
            about=about.id,
            started_at=about.started_at,
        )
        _number(store, number, about.digest or "")


def _number(store: Store, operation: int, digest: str) -> None:
    """What has no bundle is in our log alone, and gets no line in AXIOM's chain."""
    line = None
    if store.bundles.is_stored(digest):
        line = max(store.operations.last_line(), seen_chain(store).lines) + 1
    store.operations.update(
        operation, seq=store.operations.next_seq(), line=line, is_exported=False
    )


def _take_effect(store: Store, undo: Operation) -> None:
    """Each other plan that goes out of the tree, or comes back, gets an entry that says so."""
    operations = store.operations
    back: dict[str, list[Operation]] = defaultdict(list)
    gone: dict[str, list[Operation]] = defaultdict(list)
    for number, status in sorted(store.changes.take_effect(undo.id).items()):
        target = operations.get(number)
        if operations.move(number, status) and "rolled-back" in (target.status, status):
            (gone if status == "rolled-back" else back)[target.digest or ""].append(target)
    is_a_range = sum(map(len, gone.values())) > 1
    for digest in dict.fromkeys([*gone, *back]):
        latest = operations.latest(digest)
        if latest is None or latest.id == undo.id or latest.state in ("applied", "overwritten"):
            continue
        # The same plan can have been applied before the range, too.
        standing = operations.standing(digest) if back[digest] or is_a_range else None
        if standing:
            _add_entry(store, "applied", standing, undo.decision, undo)
        elif latest.event == "applied":
            _add_entry(store, "rolled-back", operations.get(latest.subject), undo.decision, undo)
