"""The one place where a call waits for a person. Its turn is over, and it holds no lock."""

from collections.abc import Awaitable, Callable
from contextlib import closing

import anyio

from axiom_tui.agents.mail import has_notes
from axiom_tui.agents.mcp.call import Caller
from axiom_tui.agents.mcp.declaration import Hold, Reply
from axiom_tui.agents.mcp.threads import is_cancelled, on_a_thread
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.review.answers import await_answer
from axiom_tui.store.presence import Waiter
from axiom_tui.store.store import Store

Progress = Callable[[float, float, str], Awaitable[None]]

_PROGRESS_SECONDS = 5.0


async def wait_for_a_person(
    hold: Hold, caller: Caller, most_seconds: float, progress: Progress
) -> Reply | AxiomError:
    seconds = most_seconds if hold.seconds is None else min(hold.seconds, most_seconds)
    async with anyio.create_task_group() as group:
        group.start_soon(_keep_reporting, progress, seconds)
        outcome = await on_a_thread(lambda: _settled(hold, caller, seconds))
        group.cancel_scope.cancel()
    return outcome


async def _keep_reporting(progress: Progress, seconds: float) -> None:
    """Some clients give up on a call that stays silent."""
    waited = 0.0
    while waited < seconds:
        await progress(waited, seconds, "Waiting for the reviewer")
        await anyio.sleep(_PROGRESS_SECONDS)
        waited += _PROGRESS_SECONDS


def _settled(hold: Hold, caller: Caller, seconds: float) -> Reply | AxiomError:
    """An error is returned, since the task group would wrap a raised one."""
    try:
        with closing(Store(hold.root)) as store:
            waiter = Waiter(hold.digest, caller.agent, writes=False)
            answer = await_answer(
                store, waiter, seconds, lambda: is_cancelled() or has_notes(store, caller.run)
            )
            return hold.settle(store, answer)
    except Exception as error:
        return coded(error)
