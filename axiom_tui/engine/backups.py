"""Pruning AXIOM's backups without losing a version that only they hold."""

from axiom_tui.engine.past import backup_path
from axiom_tui.store import layout
from axiom_tui.store.durable import Batch
from axiom_tui.store.journals import KEEP_BACKUPS
from axiom_tui.store.store import Store


def prune_backups(store: Store, keep: int = KEEP_BACKUPS) -> None:
    """Keep the newest sets. Journal times order them, since a broken chain cannot."""

    def written_at(digest: str) -> int:
        signature = store.tree.signature(layout.document(layout.JOURNALS, digest))
        return signature[2] if signature else 0

    for digest in sorted(store.journals.backups(), key=written_at, reverse=True)[keep:]:
        retire_backup(store, digest)


def retire_backup(store: Store, digest: str) -> None:
    """Remove a set of backups, after copying those that we have no copy of."""
    if not store.tree.exists(layout.named(layout.BACKUPS, digest)):
        return
    journal = store.journals.find(digest)
    if journal is None or journal.unfinished:
        return
    with Batch(store.tree) as batch:
        for step in journal.steps:
            if step.pre_image and store.copies.has(step.pre_image):
                continue
            if found := store.tree.load(backup_path(digest, step.path)):
                store.copies.keep({found[0].sha256: found[1]}, batch)
    store.journals.remove_backup(digest)
