"""Telling cheaply that a plan's signatures may now be judged otherwise."""

from contextlib import suppress

from axiom_tui.model.errors import AxiomError
from axiom_tui.store import layout
from axiom_tui.store.bundles import SIGNED
from axiom_tui.store.store import Store

COUNTER = "counter"
"""The property that holds our record of the counter."""


def trust_revision(store: Store) -> object:
    """Differs after a change of the trust store, of the counter, or of a plan's signatures."""
    names: list[str] = []
    with suppress(OSError, AxiomError):  # the checks report a folder that cannot be read
        names = sorted(store.tree.entries(layout.TRUST))
    files = [store.tree.stat_key(f"{layout.TRUST}/{name}") for name in names]
    return files, store.database.recall(COUNTER), store.database.recall(SIGNED)
