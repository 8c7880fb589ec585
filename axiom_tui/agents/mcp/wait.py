"""The one place where a call waits for a person. Its turn is over, and it holds no lock."""

import shlex
from collections.abc import Awaitable, Callable
from contextlib import closing
from typing import Any

import anyio

from axiom_tui.agents import refusals
from axiom_tui.agents.mcp.concurrency import is_cancelled, on_a_thread
from axiom_tui.agents.mcp.context import Caller
from axiom_tui.agents.mcp.tool import Hold, Reply
from axiom_tui.agents.notes.outbox import has_notes
from axiom_tui.engine.write.export import result_of
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.journal import ApplyResult
from axiom_tui.review.feedback.wait import Answer, await_answer
from axiom_tui.review.gate.branch import result_of_branch
from axiom_tui.store.presence import Waiter, app_is_open
from axiom_tui.store.store import Store
from axiom_tui.store.workspace_marker import workspace_around

_IN_A_WORKSPACE = {
    "applied": "The plan is written to your workspace. A person reviews its changes later.",
    "pending": "Nothing was written yet, and in a workspace nobody decides about a single plan. "
    "Write it with axiom_apply. A person reviews the workspace's changes later.",
}


def applied_result(store: Store, answer: Answer) -> ApplyResult | None:
    if answer.state == "branched" and answer.decision:
        return result_of_branch(store, answer.plan, answer.decision)
    apply = store.operations.standing(answer.plan.digest) if answer.state == "applied" else None
    return result_of(store, apply) if apply else None


def refusal(store: Store, answer: Answer, undoes: str | None = None) -> AxiomError:
    """AXIOM's error for a person who did not confirm. `reason` is the plan's state."""
    if answer.freeze:
        return AxiomError(Code.LOCKED, refusals.about_answer(answer), reason="frozen")
    details: dict[str, Any] = {"manifestDigest": answer.plan.digest, "reason": answer.state}
    if answer.state == "pending":
        details |= {"appOpen": app_is_open(store.data), "next": "axiom_review_wait"}
    if answer.decision:
        details["decision"] = answer.decision.to_wire()
    if undoes:
        details["undoes"] = undoes
    return AxiomError(Code.CONFIRM_DIGEST_MISMATCH, in_words(store, answer, undoes), **details)


def in_words(store: Store, answer: Answer, undoes: str | None = None) -> str:
    if answer.state in _IN_A_WORKSPACE and not undoes and workspace_around(str(store.root)):
        return _IN_A_WORKSPACE[answer.state]
    if answer.state == "applied":
        written = f"The plan was approved and is written. {answer.feedback}".strip()
        return "The rollback is done." if undoes else written
    undecided = answer.state == "pending" and not answer.freeze
    words = _pending(store, answer) if undecided else refusals.about_answer(answer)
    return f"About the rollback that you asked for: {words}" if undoes else words


def _pending(store: Store, answer: Answer) -> str:
    again = f"axiom_review_wait with the manifestDigest {answer.plan.digest}"
    if app_is_open(store.data):
        return f"The reviewer has not decided yet, and nothing was written. Call {again}"
    return (
        "The plan waits for review and nothing was written, but the review app is not open. "
        f"Ask your user to open `axiom-tui --root {shlex.quote(str(store.root))}`. "
        f"Once they have, call {again}"
    )


ReportProgress = Callable[[float, float, str], Awaitable[None]]

_PROGRESS_SECONDS = 5.0


async def wait_for_a_person(
    hold: Hold, caller: Caller, most_seconds: float, progress: ReportProgress
) -> Reply | AxiomError:
    seconds = most_seconds if hold.seconds is None else min(hold.seconds, most_seconds)
    async with anyio.create_task_group() as group:
        group.start_soon(_keep_reporting, progress, seconds)
        outcome = await on_a_thread(lambda: _reply_when_decided(hold, caller, seconds))
        group.cancel_scope.cancel()
    return outcome


async def _keep_reporting(progress: ReportProgress, seconds: float) -> None:
    """Some clients give up on a call that stays silent."""
    waited = 0.0
    while waited < seconds:
        await progress(waited, seconds, "Waiting for the reviewer")
        await anyio.sleep(_PROGRESS_SECONDS)
        waited += _PROGRESS_SECONDS


def _reply_when_decided(hold: Hold, caller: Caller, seconds: float) -> Reply | AxiomError:
    """An error is returned, since the task group would wrap a raised one."""
    try:
        with closing(Store(hold.root)) as store:
            waiter = Waiter(hold.digest, caller.agent, writes=False)
            answer = await_answer(
                store, waiter, seconds, lambda: is_cancelled() or has_notes(store, caller.session)
            )
            return hold.reply_to(store, answer)
    except Exception as error:
        return coded(error)
