"""`axiom_read_recipe`."""

import time
from functools import partial
from typing import Annotated

from pydantic import Field

from axiom_tui.agents.mcp.arguments import Root, digest_from
from axiom_tui.agents.mcp.concurrency import is_cancelled
from axiom_tui.agents.mcp.context import ToolCall
from axiom_tui.agents.mcp.roots import unknown_digest
from axiom_tui.agents.mcp.tool import READS, Reply, tool
from axiom_tui.agents.notes.outbox import has_notes
from axiom_tui.extras.recipes.recipe import Recipe
from axiom_tui.extras.recipes.runner import RecipeResult, run_recipe
from axiom_tui.extras.recipes.view import View, readable_path
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.json_text import compact_json
from axiom_tui.model.wire import Omittable
from axiom_tui.review.edit.amend import files_of
from axiom_tui.review.feedback.wait import amended_plan_state
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.store import layout
from axiom_tui.store.store import Store

RECIPE_SECONDS = 60.0

_MOST_INPUT_BYTES = 32_000


class RecipeArguments(Recipe):
    manifest_digest: Annotated[
        Omittable[str], Field(description="Read the files as this waiting plan would leave them.")
    ] = None
    root: Root = None


@tool(READS, RecipeResult)
def read_recipe(call: ToolCall, arguments: RecipeArguments) -> Reply:
    """Read files in steps. parameters: read {path,offset,limit}, glob or grep {pattern,path}. A
    value can be {$ref:{step:id,path:['matches',0,'path']}}.

    Up to 8 steps run in order until one fails. To find a function and read it:
    {"steps": [{"id": "hit", "tool": "grep", "parameters": {"pattern": "def total"}},
    {"id": "code", "tool": "read", "parameters":
    {"path": {"$ref": {"step": "hit", "path": ["matches", 0, "path"]}},
    "offset": {"$ref": {"step": "hit", "path": ["matches", 0, "line"]}}, "limit": 40}}],
    "select": [{"step": "code", "path": ["text"]}]}.
    Output over 16,000 characters becomes a cut `preview`, so select what you need. Searches skip
    binary files. Links, .git, .axiom, ignored files and files of secrets cannot be read, and
    credentials are redacted.
    """
    checkpoint = partial(_require_time, time.monotonic() + RECIPE_SECONDS)
    if len(compact_json(arguments.model_dump(exclude_unset=True))) > _MOST_INPUT_BYTES:
        message = f"The recipe is over {_MOST_INPUT_BYTES:,} bytes. Split it into several calls."
        raise AxiomError(Code.INVALID_INPUT, message)
    project = call.project(arguments.root)
    store = project.store
    after = arguments.manifest_digest
    plan = None if after is None else _waiting_plan(store, digest_from(after))
    planned = files_of(store, plan) if plan else {}
    view = View(store.tree, planned, call.privacy(project, planned), checkpoint)
    has_notes_waiting = partial(has_notes, store, call.caller.session)
    result = run_recipe(arguments, view, has_notes_waiting, plan.digest if plan else None)
    return Reply(result, whole=True)


def _waiting_plan(store: Store, digest: str) -> PlanState:
    """If the reviewer has amended it, what they made of it is what would land."""
    if not store.tree.exists(layout.document(layout.MANIFESTS, digest)):
        raise unknown_digest(digest)
    plan = amended_plan_state(store, digest)
    if plan.state == "stale":
        message = f"Files of {plan.name} have changed since it was sealed. Seal it again."
        raise AxiomError(Code.PREIMAGE_CHANGED, message)
    if not plan.waiting:
        message = (
            f"{plan.name} is {plan.state}, not waiting. "
            "Leave manifestDigest out to read the files as they are."
        )
        raise AxiomError(Code.CONFLICT, message, reason=plan.state)
    for path in plan.require_bundle().manifest.paths:
        readable_path(path)  # a bundle from elsewhere can name a reserved one
    return plan


def _require_time(deadline: float) -> None:
    if is_cancelled():
        raise AxiomError(Code.TASK_CANCELLED, "The call was cancelled. Send it again if need be.")
    if time.monotonic() >= deadline:
        message = f"The recipe took over {RECIPE_SECONDS:g} s. Narrow its searches with `path`."
        raise AxiomError(Code.TASK_CANCELLED, message)
