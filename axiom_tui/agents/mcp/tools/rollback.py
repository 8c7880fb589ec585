"""`axiom_rollback`."""

from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from axiom_tui.agents.mcp.arguments import Root, digest_from
from axiom_tui.agents.mcp.context import ToolCall
from axiom_tui.agents.mcp.submit import with_workspace_note, write_automatically
from axiom_tui.agents.mcp.tool import CHANGES_FILES, Hold, Reply, tool
from axiom_tui.agents.mcp.wait import refusal
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wire import Digest, Wire
from axiom_tui.model.wording import some
from axiom_tui.review.feedback.wait import Answer
from axiom_tui.review.gate.transaction import needs_a_person
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.project import Project
from axiom_tui.review.undo.apply import standing_apply, take_back
from axiom_tui.review.undo.request import request_undo
from axiom_tui.store.store import Store


class RollbackArguments(Wire):
    manifest_digest: Annotated[str, Field(description="The applied plan's digest.")]
    root: Root = None


class RolledBack(Wire):
    manifest_digest: Digest
    status: Literal["rolled-back"]
    phase: Literal["rolled-back"]
    steps: int
    root: str


@tool(CHANGES_FILES, RolledBack)
def rollback(call: ToolCall, arguments: RollbackArguments) -> Reply | Hold:
    """Undo an applied plan.

    It is refused if the files have changed since. Where a person reviews, this waits for their
    decision; if it fails with details.reason `pending`, go on with axiom_review_wait. Safe to
    repeat.
    """
    project, digest = call.project(arguments.root), digest_from(arguments.manifest_digest)
    try:
        return _roll_back(call, project, digest)
    except AxiomError as error:
        if error.code == Code.PREIMAGE_CHANGED and (edited := error.details.get("drifted")):
            error.message = (
                f"{some(edited)} changed after the plan was applied, and a rollback would lose "
                "that. Seal a plan that makes the change you want, or ask your user."
            )
        raise


def _roll_back(call: ToolCall, project: Project, digest: str) -> Reply | Hold:
    store = project.store
    if call.writes_at_once(project):
        try:
            write_automatically(call, project, partial(take_back, store, digest))
        except AxiomError as error:
            if not needs_a_person(error):
                raise
    if entry := standing_apply(store, digest):
        return Hold(store.root, request_undo(store, entry, *call.caller), partial(_decided, digest))
    return with_workspace_note(call, project, _rolled_back(store, digest))


def _decided(digest: str, store: Store, answer: Answer) -> Reply:
    """The plan's own state tells, since a person can also roll it back directly."""
    if store.operations.standing(digest) is None:
        return _rolled_back(store, digest)
    raise refusal(store, answer, undoes=digest)


def _rolled_back(store: Store, digest: str) -> Reply:
    result = RolledBack(
        manifest_digest=digest,
        status="rolled-back",
        phase="rolled-back",
        steps=len(plan_state_of(store, digest).paths),
        root=str(store.root),
    )
    return Reply(result)
