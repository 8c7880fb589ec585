"""Slow work on threads. Its results come back through one message queue, in order."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from textual.message import Message
from textual.message_pump import MessagePump

_T = TypeVar("_T")
_LONGEST_WAIT_FOR_PAINT_SECONDS = 0.15


class Threads:
    """Unlike Textual's thread workers, a read that is still running never holds up quitting."""

    def __init__(self, receiver: MessagePump) -> None:
        self._receiver = receiver
        self._unfinished = 0
        self.painted = threading.Event()
        """Clear while a plan that has just arrived is on its way to the screen."""
        self.painted.set()

    @property
    def idle(self) -> bool:
        return self._unfinished == 0

    def wait_for_paint(self) -> None:
        """For work that can wait: sharing the interpreter would slow that frame down."""
        self.painted.wait(_LONGEST_WAIT_FOR_PAINT_SECONDS)

    def post(self, message: Message) -> None:
        """Any thread may call this, also after the app has ended."""
        with suppress(RuntimeError):
            self._receiver.post_message(message)

    def call(self, callback: Callable[[], object]) -> None:
        """Run the callback on the event loop, after the messages that were posted before."""
        with suppress(RuntimeError):
            self._receiver.call_later(callback)

    def run(
        self, work: Callable[[], _T], must_finish: bool = False, awaited: bool = True
    ) -> asyncio.Future[_T]:
        """The process does not exit before work that `must_finish` has.

        Work that is not `awaited` may go on for long, with the app at rest meanwhile.
        """
        future: asyncio.Future[_T] = asyncio.get_running_loop().create_future()

        def resolve(outcome: Callable[[], None]) -> None:
            self._unfinished -= awaited
            if not future.done():
                outcome()

        def target() -> None:
            try:
                outcome = partial(future.set_result, work())
            except Exception as error:
                outcome = partial(future.set_exception, error)
            self.call(partial(resolve, outcome))

        self._unfinished += awaited
        threading.Thread(target=target, daemon=not must_finish).start()
        return future


class Job:
    """One request to a `LatestWorker`. A thread cannot be stopped, so its work checks this."""

    def __init__(self) -> None:
        self.is_current = True


class LatestWorker:
    """For work of which only the latest request counts."""

    def __init__(self, threads: Threads) -> None:
        self._threads = threads
        self._job = Job()

    def start(self, work: Callable[[Job], _T]) -> asyncio.Future[_T]:
        self.cancel()
        self._job = Job()
        return self._threads.run(partial(work, self._job))

    def cancel(self) -> None:
        self._job.is_current = False
