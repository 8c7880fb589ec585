"""Blocking work, kept off the event loop."""

import asyncio
import math
from collections.abc import Callable
from typing import TypeVar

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
