"""Pruning AXIOM's backups without losing a version that only they hold."""

from contextlib import suppress

from axiom_tui.engine.write.past import changes_of, keep_backups
from axiom_tui.model.errors import AxiomError
from axiom_tui.store.axiom.journals import KEEP_BACKUPS
from axiom_tui.store.store import Store


def prune_backups(store: Store) -> None:
    """Keep the sets of the latest applies, and any that a recovery may need."""
    stored = store.journals.backups()
    if len(stored) <= KEEP_BACKUPS:
        return
    applies = {digest: store.operations.latest_attempt(digest) for digest in stored}
    ids = {digest: apply.id if apply else 0 for digest, apply in applies.items()}
    in_flight = store.journals.in_flight()
    for digest in sorted(stored, key=ids.__getitem__, reverse=True)[KEEP_BACKUPS:]:
        if digest not in in_flight:
            retire_backup(store, digest)


def retire_backup(store: Store, digest: str) -> None:
    """Remove a set of backups once the log has their modes, and we have a copy of each."""
    if not store.journals.has_backup(digest):
        return
    apply = store.operations.latest_attempt(digest)
    if apply and apply.decision is None:
        with suppress(AxiomError):  # nothing is taken from a journal that cannot be trusted
            changes_of(store, apply)
    with suppress(AxiomError):  # if one is too large to copy, the set stays
        keep_backups(store, digest)
        store.journals.remove_backup(digest)
