"""A few `stat` results: cheap to gather, and different whenever something that we show may be."""

import time
from collections.abc import Callable
from contextlib import suppress

from axiom_tui.model.errors import AxiomError
from axiom_tui.store import layout
from axiom_tui.store.tree import Tree

FOLDERS = (layout.AXIOM, layout.MANIFESTS, layout.JOURNALS, layout.REVIEW, layout.PROFILES)

_LOG = layout.DATABASE + "-wal"
_STORE_PATHS = (*FOLDERS, layout.CHAIN, layout.LOCK, layout.PENDING, layout.STAGING, _LOG)
# Polling thousands of targets takes at most this share of a processor.
_POLL_SHARE = 0.002


class Signs:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._of_targets: object = None
        self._targets_due = 0.0

    def gather(self, targets: Callable[[], list[str]], after_an_event: bool) -> object:
        tree = self._tree
        if after_an_event or time.monotonic() >= self._targets_due:
            started = time.thread_time()
            self._of_targets = [tree.signature(path) for path in targets()]
            self._targets_due = time.monotonic() + (time.thread_time() - started) / _POLL_SHARE
        return [tree.signature(path) for path in _STORE_PATHS], policy_signs(tree), self._of_targets


def policy_signs(tree: Tree) -> object:
    """Of the files that configure the checks."""
    profiles: list[str] = []
    with suppress(OSError, AxiomError):  # the checks report a folder that cannot be read
        profiles = sorted(tree.entries(layout.PROFILES))
    paths = [layout.CONFIG, *(f"{layout.PROFILES}/{name}" for name in profiles)]
    return [tree.signature(path) for path in paths]
