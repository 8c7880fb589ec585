"""What becomes of a confirmed plan that is in the inbox. It is never sealed again here."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from axiom_tui.agents.mcp.concurrency import is_cancelled
from axiom_tui.agents.mcp.context import ToolCall
from axiom_tui.agents.mcp.dry_run import dry_run_result, for_the_agent, moved_on
from axiom_tui.agents.mcp.tool import Hold, Reply
from axiom_tui.agents.mcp.wait import applied_result, refusal
from axiom_tui.engine.write import results
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.prepare import drifted_paths
from axiom_tui.model.branch import BranchRequest
from axiom_tui.model.decision import Actor
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.journal import ApplyResult
from axiom_tui.model.turn import Origin
from axiom_tui.review.feedback.message import count_refusal
from axiom_tui.review.feedback.wait import Answer, answer_for
from axiom_tui.review.gate.approve import approve
from axiom_tui.review.gate.branch import (
    approve_onto_branch,
    ask_for,
    bundle_for_branch,
    is_in_the_files,
    require_possible,
)
from axiom_tui.review.gate.transaction import needs_a_person
from axiom_tui.review.state.lifecycle import WAITING_FOR_THE_LOCK
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.project import Project
from axiom_tui.store.axiom.lock import lock_holder
from axiom_tui.store.store import Store

LOCK_MILLISECONDS = 30_000

_T = TypeVar("_T")


def write_automatically(
    call: ToolCall,
    project: Project,
    write: Callable[[WriteContext], _T],
    lock_milliseconds: int = LOCK_MILLISECONDS,
) -> _T:
    """Wait for the lock as long as the caller asked, and no longer than the call lasts."""
    _require_listed(call, project)
    deadline = time.monotonic() + lock_milliseconds / 1000

    def progress(activity: str, done: int, total: int) -> None:
        if activity != WAITING_FOR_THE_LOCK:
            return
        if is_cancelled():
            raise AxiomError(Code.TASK_CANCELLED, "The call was cancelled. Nothing was written.")
        if time.monotonic() >= deadline:
            message = "Another process holds the lock. Try again when axiom_status shows it free."
            raise AxiomError(Code.LOCKED, message, waitedMs=lock_milliseconds)

    agent, session = call.caller
    context = WriteContext(Actor(agent, "auto"), progress=progress, origin=Origin(session))
    while True:
        try:
            return write(context)
        except AxiomError as error:
            # The lock has a time limit of its own, which may be the shorter one.
            if "queuePosition" not in error.details or time.monotonic() >= deadline:
                raise


def _require_listed(call: ToolCall, project: Project) -> None:
    if project.root not in call.roots.listed:
        message = (
            "Nothing is written automatically with a subfolder as the root, where the project's "
            "checks would not hold. Use a root from axiom_roots_list, and paths relative to it."
        )
        raise AxiomError(Code.ROOT_NOT_ALLOWED, message)


_WAIVER_ADVICE = (
    "The plan stays in the inbox, where only a person can waive a finding or approve it. "
    "Seal a corrected plan, which replaces it."
)
_CORRECTION_ADVICE = "Nothing was written to the workspace. Seal a corrected plan."
_WORKSPACE_NOTE = (
    "This changed your workspace, a copy of the project. "
    "A person reviews its changes later, and only then do they reach the project."
)


def submit(
    call: ToolCall,
    project: Project,
    digest: str,
    extra: str | None,
    lock_milliseconds: int,
    request: BranchRequest | None = None,
) -> Reply | Hold:
    """Every reply holds an ApplyResult. With a `request`, the mode is `pr`."""
    store = project.store
    answer = answer_for(store, digest)
    if reply := _about_the_branch(call, project, answer, request):
        return reply

    def hold() -> Hold:
        ask_for(store, answer.plan, request)
        return Hold(project.root, digest, _decided)

    if answer.state == "applied":
        return Reply(_applied_before(project, answer), feedback=answer.feedback)
    if answer.plan.waiting and answer.plan.amendments:  # a person has it in hand
        return hold()
    automatic = call.writes_at_once(project)
    may_land = answer.plan.waiting or (automatic and _was_undone_automatically(answer))
    if not may_land:
        raise refusal(store, answer)
    # `approve` vets the plan itself, but knows nothing of an extra profile.
    if (extra or not automatic) and (blocker := _blocker(project, answer, extra)):
        mode = "pr" if request else "fs"
        return reply_with(call, store, blocker.model_copy(update={"mode": mode}))
    bundle = answer.plan.require_bundle()
    if not automatic:
        return hold()
    result = _approve(call, project, answer.plan, lock_milliseconds, request)
    if result.error and needs_a_person(result.error.as_exception()):
        return hold()
    reply = reply_with(call, store, for_the_agent(result, project, bundle, extra))
    if result.status != "applied":
        return reply
    _set_delivered(store, digest)
    return with_workspace_note(call, project, reply)


def _about_the_branch(
    call: ToolCall, project: Project, answer: Answer, request: BranchRequest | None
) -> Reply | None:
    store, review = project.store, answer.plan.review
    # A person can decide between two of the agent's calls, and it hears of that once.
    if answer.state == "branched" and review and not review.delivered:
        return _decided(store, answer)
    if answer.plan.branch_request:
        ask_for(store, answer.plan, request)  # raises unless it is the same
    result = _without_asking(call, project, answer, request) if request else None
    if result and answer.plan.branch_request and _was_just_approved(store, answer):
        return None
    return Reply(result) if result else None


def _was_just_approved(store: Store, answer: Answer) -> bool:
    """The branch that stands in the way is then the very one that was asked for."""
    holder = lock_holder(store.tree)
    is_committing = holder and holder.fields.get("manifestDigest") == answer.plan.digest
    return bool(is_committing) or answer_for(store, answer.plan.digest).state == "branched"


def _without_asking(
    call: ToolCall, project: Project, answer: Answer, request: BranchRequest
) -> ApplyResult | None:
    """The result, if git settles it. Nobody is asked to approve a branch that cannot be made."""
    store, plan = project.store, answer.plan
    if call.roots.is_workspace(project.root):
        message = "A branch in this workspace would never reach the project. Leave `mode` out."
        raise AxiomError(Code.UNSUPPORTED_OP, message)
    bundle = bundle_for_branch(plan)
    if plan.state == "applied" and plan.review and not plan.review.delivered:
        return None  # a person wrote it to the files, which the agent has yet to hear
    try:
        require_possible(store, bundle, request)
        if is_in_the_files(store, bundle):
            return results.noop(store, plan.digest, bundle.manifest, "pr")
    except AxiomError as error:
        return results.failure(store, plan.digest, error, "pr")
    return None


def with_workspace_note(call: ToolCall, project: Project, reply: Reply) -> Reply:
    """For the reply to a call that has changed files."""
    return (
        replace(reply, advice=_WORKSPACE_NOTE) if call.roots.is_workspace(project.root) else reply
    )


def _blocker(project: Project, answer: Answer, extra: str | None) -> ApplyResult | None:
    result = dry_run_result(project, answer.plan, extra)
    if result.error is None:
        return None
    # An approval that began meanwhile moves the tree too, and its outcome is the answer.
    now = answer_for(project.store, answer.plan.digest)
    if now.plan.being_written or now.state in ("applied", "branched"):
        return None
    return result


def _approve(
    call: ToolCall,
    project: Project,
    plan: PlanState,
    lock_milliseconds: int,
    request: BranchRequest | None,
) -> ApplyResult:
    def attempt(context: WriteContext) -> ApplyResult:
        if request:
            result = approve_onto_branch(project, plan, request, plan.digest, context)
        else:
            result = approve(project, plan.require_bundle(), plan.digest, context)
        if result.error and result.error.code == Code.LOCKED:
            raise result.error.as_exception()
        return result

    try:
        return write_automatically(call, project, attempt, lock_milliseconds)
    except AxiomError as error:
        if error.code != Code.LOCKED:
            raise
        return results.failure(project.store, plan.digest, error, "pr" if request else "fs")


def _decided(store: Store, answer: Answer) -> Reply:
    plan = answer.plan
    if result := applied_result(store, answer):
        _set_delivered(store, plan.digest)
        return Reply(result, feedback=answer.feedback)
    if answer.state == "stale":
        error = moved_on(drifted_paths(plan.require_bundle().manifest, plan.tree))
        return Reply(
            results.failure(store, plan.digest, error, "pr" if plan.branch_request else "fs")
        )
    raise refusal(store, answer)


def _applied_before(project: Project, answer: Answer) -> ApplyResult:
    """A person can approve before the agent asks. It hears `applied` once, and then `noop`."""
    store, review = project.store, answer.plan.review
    again = dry_run_result(project, answer.plan, None).model_copy(update={"mode": "fs"})
    if again.status != "noop" or review is None or review.delivered:
        return again
    _set_delivered(store, review.digest)
    return applied_result(store, answer) or again


def _was_undone_automatically(answer: Answer) -> bool:
    """What a person took back stays so until it is sealed again."""
    decision = answer.decision
    by_an_agent = decision and decision.action == "rollback" and decision.actor.via == "auto"
    return answer.state == "rolled-back" and bool(by_an_agent)


def _set_delivered(store: Store, digest: str) -> None:
    if review := store.reviews.latest(digest):
        store.reviews.set_delivered(review.id)


def reply_with(call: ToolCall, store: Store, result: ApplyResult) -> Reply:
    if result.error is None or result.error.code != Code.CHECKS_FAILED:
        return Reply(result)
    advice = _CORRECTION_ADVICE if call.roots.is_workspace(store.root) else _WAIVER_ADVICE
    return Reply(result, advice, feedback=count_refusal(store, result.manifest_digest))
