"""The guards that this process has started. Results stay in memory: a file could be forged."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from axiom_tui.model.errors import AxiomError, Code, coded

if TYPE_CHECKING:
    from axiom_tui.model.report import Finding

Work = Callable[[threading.Event], "list[Finding]"]
"""It is given the event that tells it to stop."""

POLL_SECONDS = 0.05

_SLOTS = threading.BoundedSemaphore(min(4, os.cpu_count() or 1))
_SECONDS_TO_END = 5.0
_HOLDS_THE_LOCK = ContextVar("holds_the_lock", default=False)


@contextmanager
def holding_the_lock() -> Iterator[None]:
    """Inside, a check starts no guard and waits for none. It has a result already, or fails."""
    token = _HOLDS_THE_LOCK.set(True)
    try:
        yield
    finally:
        _HOLDS_THE_LOCK.reset(token)


def holds_the_lock() -> bool:
    return _HOLDS_THE_LOCK.get()


def cancellation() -> AxiomError:
    return AxiomError(Code.TASK_CANCELLED, "Its guard was cancelled. Run the checks again.")


class GuardRun:
    def __init__(self, digest: str) -> None:
        self.digest = digest
        self.stop = threading.Event()
        self.ended = threading.Event()
        self.outcome: list[Finding] | AxiomError = cancellation()


class GuardRuns:
    def __init__(self) -> None:
        self.on_start: Callable[[], None] | None = None
        self.on_end: Callable[[str], None] | None = None
        """Called with the digest, on the guard's thread."""
        self._lock = threading.Lock()
        self._runs: dict[str, GuardRun] = {}
        self._unfinished: set[GuardRun] = set()
        self._is_closed = False

    def find(self, key: str) -> GuardRun | None:
        run = self._runs.get(key)
        return None if run is None or run.stop.is_set() else run

    def start(self, key: str, digest: str, work: Work) -> GuardRun:
        """Unless that very run has been started before."""
        with self._lock:
            if self._is_closed:
                raise cancellation()
            if run := self.find(key):
                return run
            run = self._runs[key] = GuardRun(digest)
            self._unfinished.add(run)
        threading.Thread(target=self._perform, args=(run, work), daemon=True).start()
        if self.on_start:
            self.on_start()
        return run

    def forget(self, digest: str | None = None) -> None:
        """End the guards of this plan, or of all, and drop their results."""
        self._drop(lambda run: digest in (None, run.digest))

    def keep_only(self, digests: Collection[str]) -> None:
        self._drop(lambda run: run.digest not in digests)

    def end_all(self) -> None:
        """Returns once no guard, and no child of one, is left."""
        with self._lock:
            unfinished = list(self._unfinished)
        self.forget()
        for run in unfinished:
            run.ended.wait(_SECONDS_TO_END)

    def close(self) -> None:
        self._is_closed = True
        self.end_all()

    def _drop(self, is_meant: Callable[[GuardRun], bool]) -> None:
        with self._lock:
            for key in [key for key, run in self._runs.items() if is_meant(run)]:
                self._runs.pop(key).stop.set()

    def _perform(self, run: GuardRun, work: Work) -> None:
        try:
            with _slot(run.stop):
                run.outcome = work(run.stop)
        except Exception as error:
            run.outcome = coded(error)
        with self._lock:
            self._unfinished.discard(run)
        run.ended.set()
        if self.on_end:
            self.on_end(run.digest)


@contextmanager
def _slot(stop: threading.Event) -> Iterator[None]:
    while not _SLOTS.acquire(timeout=POLL_SECONDS):
        if stop.is_set():
            raise cancellation()
    try:
        if stop.is_set():
            raise cancellation()
        yield
    finally:
        _SLOTS.release()
