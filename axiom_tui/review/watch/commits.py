"""Following which writes are committed. A long history takes a while, so it has its own thread."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Operation
from axiom_tui.store.data_path import checkout_around
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.git.repo import checkout_of
from axiom_tui.store.store import Store

if TYPE_CHECKING:
    from axiom_tui.review.history.commits.standing import Standing, StandingReader

# An edit of any other file is noticed with the next write, commit, stash or checkout.
_MOST_POLLED_FILES = 200


class CommitWatch:
    """`on_change` is called on its thread, once `standing` is new."""

    def __init__(self, store: Store, on_change: Callable[[], None]) -> None:
        self._store = store
        self._on_change = on_change
        self._reader: StandingReader | None = None
        self._thread: threading.Thread | None = None
        self._stopping = False
        self._history: list[Operation] | None = None
        self._stat_keys: object = None
        self.is_reading = False
        self.standing: Standing | None = None

    def poll(self, history: list[Operation] | None) -> None:
        if self.is_reading or not history:
            return
        with suppress(OSError, AxiomError):
            stat_keys = self._gather()
            if stat_keys and (history is not self._history or stat_keys != self._stat_keys):
                self._history, self._stat_keys, self.is_reading = history, stat_keys, True
                self._thread = threading.Thread(target=self._read, name="commits", daemon=True)
                self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        if self._thread:
            self._thread.join()

    def _gather(self) -> object:
        store, standing = self._store, self.standing
        checkout = checkout_around(str(store.root))
        if checkout is None:
            return None
        tops = {
            store.root,
            *(each.top for each in (standing.checkouts if standing else ()) if each.submodule),
        }
        paths = [*standing.uncommitted, *standing.unsettled] if standing else []
        return (
            {top: checkout_of(top) for top in tops},
            Tree(Path(checkout[1])).stat_key("index"),
            {path: store.tree.stat_key(path) for path in paths[:_MOST_POLLED_FILES]},
        )

    def _read(self) -> None:
        from axiom_tui.review.history.commits.standing import (
            StandingReader,
        )  # after the first paint

        self._reader = self._reader or StandingReader(self._store, self._check_in)
        try:
            with suppress(OSError, AxiomError):  # `commit` says why, and the journal shows less
                self.standing = self._reader.read(self._history)
        finally:
            self._on_change()
            self.is_reading = False

    def _check_in(self) -> None:
        if self._stopping:
            raise AxiomError(Code.TASK_CANCELLED, "The app is closing.")
