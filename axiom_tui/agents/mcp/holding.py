"""The one place where a call waits for a person. It has left the gate and holds no lock."""

import time
from collections.abc import Awaitable, Callable

import anyio

from axiom_tui.agents.mcp.declaration import Hold, Reply
from axiom_tui.agents.mcp.threads import is_cancelled, on_a_thread
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.review.answers import POLL_SECONDS, Answer, answer_for, await_answer
from axiom_tui.store.lock import live_holder
from axiom_tui.store.presence import Waiter
from axiom_tui.store.store import Store

Progress = Callable[[float, float, str], Awaitable[None]]

_PROGRESS_SECONDS = 5.0
_TIDYING_SECONDS = 2.0


async def wait_for_a_person(
    hold: Hold, agent: str, most_seconds: float, progress: Progress
) -> Reply | AxiomError:
    seconds = most_seconds if hold.seconds is None else min(hold.seconds, most_seconds)
    async with anyio.create_task_group() as group:
        group.start_soon(_keep_reporting, progress, seconds)
        outcome = await on_a_thread(lambda: _settled(hold, agent, seconds))
        group.cancel_scope.cancel()
    return outcome


async def _keep_reporting(progress: Progress, seconds: float) -> None:
    """Some clients give up on a call that stays silent."""
    waited = 0.0
    while waited < seconds:
        await progress(waited, seconds, "Waiting for the reviewer")
        await anyio.sleep(_PROGRESS_SECONDS)
        waited += _PROGRESS_SECONDS


def _settled(hold: Hold, agent: str, seconds: float) -> Reply | AxiomError:
    """An error is returned, since the task group would wrap a raised one."""
    try:
        store = Store(hold.root)
        try:
            answer = _answer(store, Waiter(hold.digest, agent, writes=False), seconds)
            return hold.settle(store, answer)
        finally:
            store.close()
    except Exception as error:
        return coded(error)


def _answer(store: Store, waiter: Waiter, seconds: float) -> Answer:
    deadline = time.monotonic() + seconds
    while True:
        answer = _answer_at_rest(store, waiter.digest)
        seconds_left = deadline - time.monotonic()
        if answer.state != "pending" or seconds_left <= 0 or is_cancelled():
            return answer
        await_answer(store, waiter, seconds_left, give_up=is_cancelled)


def _answer_at_rest(store: Store, digest: str) -> Answer:
    """A plan that is being written can look stale or rolled back, and is not in the history yet."""
    deadline = time.monotonic() + _TIDYING_SECONDS
    while True:
        was_busy = _is_locked_for(store, digest)
        answer = answer_for(store, digest)
        at_rest = not was_busy and not _is_locked_for(store, digest)
        if at_rest or time.monotonic() >= deadline or is_cancelled():
            return answer
        time.sleep(POLL_SECONDS / 4)


def _is_locked_for(store: Store, digest: str) -> bool:
    holder = live_holder(store.tree)
    return holder is not None and holder.fields.get("manifestDigest") == digest
