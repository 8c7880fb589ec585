"""Writing with nobody to ask, under `--autonomy auto`."""

import time
from collections.abc import Callable
from typing import TypeVar

from axiom_tui.agents.mcp.call import Call
from axiom_tui.agents.mcp.threads import is_cancelled
from axiom_tui.engine.mandate import Mandate
from axiom_tui.model.decision import Actor
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.review.workspace import Workspace
from axiom_tui.review.writing import WAITING_FOR_THE_LOCK

LOCK_MILLISECONDS = 30_000

_T = TypeVar("_T")


def write_automatically(
    call: Call,
    workspace: Workspace,
    write: Callable[[Mandate], _T],
    lock_milliseconds: int = LOCK_MILLISECONDS,
) -> _T:
    """Wait for the lock as long as the caller asked, and no longer than the call lasts."""
    _require_listed(call, workspace)
    deadline = time.monotonic() + lock_milliseconds / 1000

    def progress(activity: str, done: int, total: int) -> None:
        if activity != WAITING_FOR_THE_LOCK:
            return
        if is_cancelled():
            raise AxiomError(Code.TASK_CANCELLED, "The call was cancelled. Nothing was written.")
        if time.monotonic() >= deadline:
            message = "Another process holds the lock. Try again when axiom_status shows it free."
            raise AxiomError(Code.LOCKED, message, waitedMs=lock_milliseconds)

    mandate = Mandate(Actor(call.caller.agent, "auto"), progress=progress)
    while True:
        try:
            return write(mandate)
        except AxiomError as error:
            # The lock has a time limit of its own, which may be the shorter one.
            if "queuePosition" not in error.details or time.monotonic() >= deadline:
                raise


def _require_listed(call: Call, workspace: Workspace) -> None:
    if workspace.root not in call.roots.listed:
        message = (
            "Nothing is written automatically with a subfolder as the root, where the project's "
            "checks would not hold. Use a root from axiom_roots_list, and paths relative to it."
        )
        raise AxiomError(Code.ROOT_NOT_ALLOWED, message)
