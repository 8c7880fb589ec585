"""Telling that AXIOM has sealed a decided digest again, which only its files' times show."""

from axiom_tui.store import layout
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.store import Store

# Copying a store writes its files in any order, within about this long.
_COPYING_NANOSECONDS = 2_000_000_000
_NOT_STORED = "not stored"
_ONLY_KEPT = "only kept"


def seal_stamp(store: Store, digest: str) -> str:
    """Which `.axiom/` this is, and when the bundle's file in it was written."""
    folder = store.tree.stat_key(layout.MANIFESTS)
    file = store.tree.stat_key(layout.document(layout.MANIFESTS, digest))
    if not folder or not file:
        return _ONLY_KEPT if store.bundles.kept_at(digest) else _NOT_STORED
    # After `git stash pop` the folder can have its old inode, but this file has a new time.
    pointer = store.tree.stat_key(layout.POINTER)
    return f"{folder[0]}:{pointer[2]}:{file[2]}" if pointer else f"{folder[0]}:{file[2]}"


def sealed_after_decision(store: Store, review: Review) -> bool:
    """In a copied or restored store every time is new, and so is the folder: decisions stand."""
    then, now = review.seal_stamp or "", seal_stamp(store, review.digest)
    if now in (then, _NOT_STORED, _ONLY_KEPT):
        return False
    if then == _NOT_STORED:
        return True
    *folder_then, time_then = then.split(":")
    *folder_now, time_now = now.split(":")
    is_same_folder = bool(folder_then) and folder_now[: len(folder_then)] == folder_then
    return is_same_folder and time_now != time_then


def sealed_after_write(store: Store, digest: str, just_stored: bool = False) -> bool:
    bundle = store.tree.stat_key(layout.document(layout.MANIFESTS, digest))
    journal = store.tree.stat_key(layout.document(layout.JOURNALS, digest))
    margin = 0 if just_stored else _COPYING_NANOSECONDS
    is_later = bundle and (journal is None or bundle[2] > journal[2] + margin)
    return bool(is_later) and digest not in store.operations.unexported()
