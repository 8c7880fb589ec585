"""The order of parallel calls: reads overlap, and a write runs alone, all in order of arrival."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import TypeVar

import anyio
import anyio.from_thread
import anyio.to_thread

_T = TypeVar("_T")


async def on_a_thread(work: Callable[[], _T]) -> _T:
    """Once begun, the work runs to its end even if the call is cancelled."""
    # The default pool is bounded and also reads standard input: held calls must not fill it.
    return await anyio.to_thread.run_sync(work, limiter=anyio.CapacityLimiter(math.inf))


def is_cancelled() -> bool:
    """For work `on_a_thread`: whether the client has cancelled its call, or has gone."""
    try:
        anyio.from_thread.check_cancelled()
    except asyncio.CancelledError:
        return True
    return False


@dataclass(eq=False)
class _Turn:
    writes: bool
    come: anyio.Event = field(default_factory=anyio.Event)


class CallQueue:
    def __init__(self) -> None:
        self._line: list[_Turn] = []
        """The calls that run, then those that wait."""

    @asynccontextmanager
    async def take(self, writes: bool) -> AsyncIterator[None]:
        turn = _Turn(writes)
        self._line.append(turn)
        try:
            self._admit()
            await turn.come.wait()
            yield
        finally:
            self._line.remove(turn)
            self._admit()

    def _admit(self) -> None:
        for place, turn in enumerate(self._line):
            if place == 0 or not turn.writes:
                turn.come.set()
            if turn.writes:
                return
