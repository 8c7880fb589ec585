"""`axiom_review_wait`."""

from functools import partial
from typing import Annotated, Any

from pydantic import Field

from axiom_tui.agents.mcp.arguments import Root, digest_from
from axiom_tui.agents.mcp.context import ToolCall
from axiom_tui.agents.mcp.tool import READS, Hold, Reply, tool
from axiom_tui.agents.mcp.wait import applied_result, in_words
from axiom_tui.model.journal import ApplyResult
from axiom_tui.model.states import PlanStatus
from axiom_tui.model.wire import Count, Digest, Omittable, Wire
from axiom_tui.review.feedback.wait import Answer, answer_for
from axiom_tui.review.undo.request import requested_undo, undone_by
from axiom_tui.store.presence import app_is_open
from axiom_tui.store.store import Store


class WaitArguments(Wire):
    manifest_digest: Annotated[str, Field(description="The digest of the plan that waits.")]
    root: Root = None
    timeout_ms: Annotated[
        Omittable[Count], Field(description="To wait less than the server would. 0 only asks.")
    ] = None


class ReviewStatus(Wire):
    manifest_digest: Digest
    status: PlanStatus
    message: str
    app_open: bool
    reason: Omittable[str] = None
    decision: Omittable[dict[str, Any]] = None
    result: Omittable[ApplyResult] = None
    undoes: Omittable[Digest] = None


@tool(READS, ReviewStatus)
def review_wait(call: ToolCall, arguments: WaitArguments) -> Hold:
    """Await the reviewer. Repeat while pending.

    It waits a while for the decision about a plan or a rollback. `applied` means that the files
    are written, and `rejected` comes with the reviewer's reason.
    """
    digest = digest_from(arguments.manifest_digest)
    store = call.open(call.roots.locate(digest, arguments.root)).store
    seconds = None if arguments.timeout_ms is None else arguments.timeout_ms / 1000
    if call.roots.is_workspace(store.root):
        seconds = 0  # nobody decides there
    # Whoever asked to roll a plan back, and names that plan, waits for the rollback.
    awaited = requested_undo(store, digest) or digest
    return Hold(store.root, awaited, partial(_status, digest), seconds)


def _status(asked: str, store: Store, answer: Answer) -> Reply:
    if answer.plan.digest != asked:
        original = answer_for(store, asked)
        answer = answer if original.state == "applied" else original
    undoes = undone_by(answer.plan.review)
    status = ReviewStatus(
        manifest_digest=answer.plan.digest,
        status=answer.state,
        message=in_words(store, answer, undoes),
        app_open=app_is_open(store.data),
        reason=answer.reason or None,
        decision=answer.decision.to_wire() if answer.decision else None,
        result=applied_result(store, answer),
        undoes=undoes,
    )
    return Reply(status)
