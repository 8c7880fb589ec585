"""The table of tools. `tools/list`, `tools/call` and `--spec` all read it."""

from importlib.metadata import version

from axiom_tui.agents.mcp.tools import (
    checking,
    inspecting,
    planning,
    reading,
    recalling,
    undoing,
    waiting,
    writing,
)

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
        recalling.context_recover,
        reading.read_recipe,
    )
}
CORE = (writing.write.name, waiting.review_wait.name)
"""Enough to write and to wait."""
VERSION = version("axiom-review")
