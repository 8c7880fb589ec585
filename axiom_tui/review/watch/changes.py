"""Noticing that a root may have changed: file events say when to look, and `stat` tells."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from axiom_tui.model.errors import AxiomError
from axiom_tui.review.watch.layer_keys import layer_stat_keys
from axiom_tui.store import layout
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.fs.tree import Tree

FOLDERS = (layout.AXIOM, layout.MANIFESTS, layout.JOURNALS, layout.PROFILES, layout.TRUST)

_DATA_PATHS = (".", layout.DATABASE, layout.DATABASE + "-wal", layout.REVIEW_MODE)
_TRUST_PATHS = (layout.TRUST_KEYS, layout.TRUST_STATE, layout.TRUST_STATE_KEY)
_STORE_PATHS = (*FOLDERS, *_TRUST_PATHS, layout.CHAIN, layout.LOCK, layout.PENDING, layout.STAGING)
# Polling thousands of targets takes at most this share of a processor.
_POLL_SHARE = 0.002


class StatKeys:
    def __init__(self, data: DataDir) -> None:
        self._data = data
        self._of_targets: object = None
        self._targets_due = 0.0

    def gather(self, targets: Callable[[], list[str]], after_an_event: bool) -> object:
        tree = self._data.project
        if after_an_event or time.monotonic() >= self._targets_due:
            started = time.thread_time()
            self._of_targets = [tree.stat_key(path) for path in targets()]
            self._targets_due = time.monotonic() + (time.thread_time() - started) / _POLL_SHARE
        return (
            [tree.stat_key(path) for path in _STORE_PATHS],
            [self._data.stat_key(path) for path in _DATA_PATHS],
            policy_stat_keys(tree),
            self._of_targets,
        )


def policy_stat_keys(tree: Tree) -> object:
    """Of the files that configure the checks."""
    profiles: list[str] = []
    with suppress(OSError, AxiomError):  # the checks report a folder that cannot be read
        profiles = sorted(tree.entries(layout.PROFILES))
    paths = (f"{layout.PROFILES}/{name}" for name in profiles)
    return [tree.stat_key(path) for path in paths], layer_stat_keys(tree.root)


# Each step wakes a thread, so a shorter one costs more at rest than it saves on an arrival.
_STEP_MS = 15
_LONGEST_BURST_MS = 50


class FolderEvents:
    """Tells `on_event`, from its own thread, to which paths something happened."""

    def __init__(self, on_event: Callable[[set[Path]], None]) -> None:
        self._on_event = on_event
        self._folders: dict[Path, int] = {}
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None

    def follow(self, folders: dict[Path, int]) -> None:
        """Watch just these folders from now on. A folder made anew has another inode."""
        if folders == self._folders:
            return
        self.close()
        self._folders, self._stop = folders, threading.Event()
        self._thread = threading.Thread(target=self._watch, name="file events", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stop.set()
        if self._thread:
            self._thread.join()

    def _watch(self) -> None:
        import watchfiles

        # If a folder goes, or the system has no watches left, polling carries on alone.
        with suppress(OSError, RuntimeError):
            for events in watchfiles.watch(
                *self._folders,
                watch_filter=None,
                recursive=False,
                step=_STEP_MS,
                debounce=_LONGEST_BURST_MS,
                stop_event=self._stop,
                raise_interrupt=False,
            ):
                self._on_event({Path(path) for _, path in events})
