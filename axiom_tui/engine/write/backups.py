"""Pruning AXIOM's backups without losing a version that only they hold."""

from contextlib import suppress

from axiom_tui.engine.write.past import approval_of, bundle_behind, find_content, write_of
from axiom_tui.model.errors import AxiomError
from axiom_tui.store import layout
from axiom_tui.store.axiom.journals import KEEP_BACKUPS
from axiom_tui.store.fs.atomic import Batch
from axiom_tui.store.store import Store


def prune_backups(store: Store, keep: int = KEEP_BACKUPS) -> None:
    """Keep the newest sets. Journal times order them, since a broken chain cannot."""

    def written_at(digest: str) -> int:
        stat_key = store.tree.stat_key(layout.document(layout.JOURNALS, digest))
        return stat_key[2] if stat_key else 0

    for digest in sorted(store.journals.backups(), key=written_at, reverse=True)[keep:]:
        keep_foreign_versions(store, digest)
        retire_backup(store, digest)


def keep_foreign_versions(store: Store, digest: str) -> None:
    """Copy both sides of an apply that AXIOM made, once, and note their modes."""
    journal = store.journals.find(digest)
    if journal is None or journal.phase != "committed":
        return
    if approval_of(store, journal) or store.foreign_writes.behind(journal):
        return
    with suppress(AxiomError):  # nothing is taken from a journal that cannot be trusted
        bundle = bundle_behind(store, journal)
        write = write_of(store, bundle, journal)
        with Batch(store.tree) as batch:
            for path, *versions in write.changes:
                for sha256 in (version.sha256 for version in versions if version):
                    if (content := find_content(store, bundle, path, sha256)) is not None:
                        store.copies.keep({sha256: content}, batch)
        store.foreign_writes.add(journal, write)


def retire_backup(store: Store, digest: str) -> None:
    """Remove a set of backups once we hold a sound copy of each.

    The files are read, not the journal: that may be gone, and a backup is a hard link through
    which a program that had the file open may have written more.
    """
    folder = layout.named(layout.BACKUPS, digest)
    if not store.tree.exists(folder) or _may_need_recovery(store, digest):
        return
    try:
        with Batch(store.tree) as batch:
            for path in store.tree.files_under(folder):
                if found := store.tree.load(path):
                    store.copies.keep({found[0].sha256: found[1]}, batch)
    except AxiomError:  # too large to copy, so the set stays
        return
    store.journals.remove_backup(digest)


def _may_need_recovery(store: Store, digest: str) -> bool:
    try:
        journal = store.journals.load(digest)
    except AxiomError:
        return True
    return journal is not None and journal.unfinished
