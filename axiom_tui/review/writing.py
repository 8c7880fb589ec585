"""What every write to the tree starts with."""

from collections.abc import Sequence
from contextlib import AbstractContextManager

from axiom_tui.engine.mandate import Mandate
from axiom_tui.store.lock import locked
from axiom_tui.store.store import Store

WAITING_FOR_THE_LOCK = "Waiting for the lock"


def writing(
    store: Store, purpose: str, mandate: Mandate, paths: Sequence[str] = ()
) -> AbstractContextManager[None]:
    """Hold the lock, having made sure that the decision can be recorded."""
    store.database.require_on_disk()
    return locked(
        store.tree, purpose, paths, on_wait=lambda: mandate.progress(WAITING_FOR_THE_LOCK, 0, 1)
    )
