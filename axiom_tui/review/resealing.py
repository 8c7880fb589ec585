"""Telling when AXIOM has sealed a decided digest again. Only its file's time says so."""

from axiom_tui.store import layout
from axiom_tui.store.reviews import Review
from axiom_tui.store.store import Store

# Copying a store writes its files in any order, within about this long.
_COPYING_NANOSECONDS = 2_000_000_000
_NOT_STORED = "not stored"


def seal_stamp(store: Store, digest: str) -> str:
    folder = store.tree.signature(layout.MANIFESTS)
    file = store.tree.signature(layout.document(layout.MANIFESTS, digest))
    return f"{folder[0]}:{file[2]}" if folder and file else _NOT_STORED


def sealed_after_decision(store: Store, review: Review) -> bool:
    """In a copied store every time is new, and so is the folder's inode: decisions stand."""
    then, now = review.seal_stamp or "", seal_stamp(store, review.digest)
    if now in (then, _NOT_STORED):
        return False
    return then == _NOT_STORED or then.partition(":")[0] == now.partition(":")[0]


def sealed_after_journal(store: Store, digest: str, just_stored: bool = False) -> bool:
    bundle = store.tree.signature(layout.document(layout.MANIFESTS, digest))
    journal = store.tree.signature(layout.document(layout.JOURNALS, digest))
    margin = 0 if just_stored else _COPYING_NANOSECONDS
    return bool(bundle and journal and bundle[2] > journal[2] + margin)
