"""The table of tools. `tools/list`, `tools/call` and `--spec` all read it."""

from importlib.metadata import version
from typing import Any

from axiom_tui.agents.mcp.schemas import schema_of
from axiom_tui.agents.mcp.tools import checking, inspecting, planning, undoing, waiting, writing

TOOLS = {
    each.name: each
    for each in (
        planning.plan_validate,
        planning.plan_compile,
        planning.plan_begin,
        planning.plan_add,
        planning.plan_seal,
        inspecting.manifest_verify,
        inspecting.manifest_diff,
        checking.check,
        checking.check_start,
        checking.task_get,
        checking.task_cancel,
        checking.apply_dry_run,
        writing.apply,
        undoing.rollback,
        planning.axm_parse,
        inspecting.roots_list,
        inspecting.repo_snapshot,
        writing.write,
        inspecting.status,
        waiting.review_wait,
    )
}
VERSION = version("axiom-review")


def specification() -> dict[str, Any]:
    """The catalogue in the shape of codai's `codai-tools.json`."""
    entries = [
        {
            "name": each.name,
            "risk": each.risk,
            "description": each.description,
            "parameters": schema_of(each.arguments),
        }
        for each in TOOLS.values()
    ]
    description = "AXIOM's tools, with a person's review before anything is written."
    return {"version": VERSION, "description": description, "tools": entries}
