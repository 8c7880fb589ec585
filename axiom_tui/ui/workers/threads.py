"""Slow work on threads, with its results back on the event loop."""

import asyncio
import contextvars
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

_T = TypeVar("_T")


class Threads:
    """Unlike Textual's thread workers, a read that is still running never holds up quitting."""

    def __init__(self, on_failure: Callable[[Exception], None]) -> None:
        """`on_failure` hears what a posted callback raises, which asyncio would only log."""
        self._on_failure = on_failure
        self._loop = asyncio.get_running_loop()
        self._context = contextvars.copy_context()
        self._unfinished = 0

    @property
    def idle(self) -> bool:
        return self._unfinished == 0

    def post(self, callback: Callable[[], object]) -> None:
        """Run the callback on the event loop. Any thread may call this, also after the end."""
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._call, callback, context=self._context.copy())

    def run(
        self, work: Callable[[], _T], must_finish: bool = False, awaited: bool = True
    ) -> asyncio.Future[_T]:
        """The process does not exit before work that `must_finish` has.

        Work that is not `awaited` may go on for long, with the app at rest meanwhile.
        """
        future: asyncio.Future[_T] = self._loop.create_future()

        def resolve(outcome: Callable[[], None]) -> None:
            self._unfinished -= awaited
            if not future.done():
                outcome()

        def target() -> None:
            try:
                result = work()
            except Exception as error:
                failure = error
                self.post(lambda: resolve(lambda: future.set_exception(failure)))
            else:
                self.post(lambda: resolve(lambda: future.set_result(result)))

        self._unfinished += awaited
        threading.Thread(target=target, daemon=not must_finish).start()
        return future

    def _call(self, callback: Callable[[], object]) -> None:
        try:
            callback()
        except Exception as error:
            self._on_failure(error)
