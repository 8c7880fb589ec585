"""A batch: several change sets that are written as one, and then logged as an operation each."""

from collections.abc import Iterable, Sequence
from typing import Any

from axiom_tui.engine.write.change_set import ChangeSet
from axiom_tui.model.change import Change
from axiom_tui.model.operation import Folders, Operation
from axiom_tui.model.paths import parents_of
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.store import Store


def end_to_end(changes: Iterable[Change]) -> list[Change]:
    """For each path, from where its first change starts to where its last one ends."""
    net: dict[str, Change] = {}
    for change in changes:
        net[change.path] = net.get(change.path, change)._replace(after=change.after)
    return [net[path] for path in sorted(net)]


def whole_of(parts: Sequence[ChangeSet], digest: str, heading: dict[str, Any]) -> ChangeSet:
    """Each part starts from what those before it leave. Only the end reaches the tree."""
    last_writers = {path: part for part in parts for path in part.paths}
    return ChangeSet(
        digest,
        end_to_end(change for part in parts for change in part.changes),
        lambda path, sha256: last_writers[path].read(path, sha256),
        sealed_plan=heading,
        emptied=sorted({folder for part in parts for folder in part.emptied}),
        parts=parts,
    )


def folders_of_part(whole: Folders, part: ChangeSet) -> Folders:
    """A new folder counts for every part with a file in it, so that the last undo removes it."""
    created = {path for path, before, after in part.changes if after and not before}
    parents = {folder for path in created for folder in parents_of(path)}
    cleared = {*part.emptied, *created}
    removed = {
        folder: mode
        for folder, mode in whole.removed.items()
        if not cleared.isdisjoint([folder, *parents_of(folder)])
    }
    return Folders([folder for folder in whole.made if folder in parents], removed)


def batch_being_written(store: Store, review: Review | None) -> Operation | None:
    """The unsettled write of the batch that this review's plan is a member of."""
    if review is None or not review.is_open or review.batch is None:
        return None
    return next(iter(store.operations.under_way("writing", review.batch)), None)
