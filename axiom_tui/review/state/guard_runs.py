"""The guards that this process has started. Results stay in memory: a file could be forged."""

from __future__ import annotations

import os
import signal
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
_ENDING_SIGNALS = ("SIGTERM", "SIGHUP", "SIGQUIT")
_UNFINISHED: set[GuardRun] = set()
"""Of every project."""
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


@contextmanager
def ending_guards_at_a_signal() -> Iterator[None]:
    """A guard has a session of its own, so a signal that ends us would leave it running."""

    def end(number: int, _frame: object) -> None:
        _end(list(_UNFINISHED))
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    is_main = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in _ENDING_SIGNALS if hasattr(signal, name)]
    unhandled = [each for each in numbers if is_main and signal.getsignal(each) == signal.SIG_DFL]
    for number in unhandled:
        signal.signal(number, end)
    try:
        yield
    finally:
        for number in unhandled:
            signal.signal(number, signal.SIG_DFL)


def cancellation() -> AxiomError:
    return AxiomError(Code.TASK_CANCELLED, "Its guard was cancelled. Run the checks again.")


class GuardRun:
    def __init__(self, owner: GuardRuns, digest: str, script: str) -> None:
        self.owner = owner
        self.digest = digest
        self.script = script
        """The fingerprint of the guard's code."""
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
        self._is_closed = False

    def find(self, subject: str, script: str) -> GuardRun | None:
        """`subject` stands for the change and the check."""
        run = self._runs.get(subject)
        return run if run and run.script == script else None

    def start(self, subject: str, script: str, digest: str, work: Work) -> GuardRun:
        """Unless that very run has been started before. It ends one with an earlier script."""
        with self._lock:
            if self._is_closed:
                raise cancellation()
            if run := self.find(subject, script):
                return run
            if outdated := self._runs.get(subject):
                outdated.stop.set()
            run = self._runs[subject] = GuardRun(self, digest, script)
            _UNFINISHED.add(run)
        threading.Thread(target=self._perform, args=(run, work), daemon=True).start()
        if self.on_start:
            self.on_start()
        return run

    def forget(self, digest: str | None = None) -> None:
        """End the guards of this plan, or of all, and drop their results."""
        self._drop(lambda run: digest in (None, run.digest))

    def keep_only(self, digests: Collection[str]) -> None:
        self._drop(lambda run: run.digest not in digests)

    def close(self) -> None:
        """Returns once no guard, and no child of one, is left."""
        with self._lock:
            self._is_closed = True
        _end([run for run in list(_UNFINISHED) if run.owner is self])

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
        _UNFINISHED.discard(run)
        run.ended.set()
        if self.on_end:
            self.on_end(run.digest)


def _end(runs: list[GuardRun]) -> None:
    for run in runs:
        run.stop.set()
    for run in runs:
        run.ended.wait(_SECONDS_TO_END)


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
