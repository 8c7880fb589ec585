"""The table of tools. `tools/list`, `tools/call` and `--spec` all read it."""

from importlib.metadata import version

from axiom_tui.agents.mcp.tools import check, inspect, plan, review_wait, rollback, write
from axiom_tui.extras import context_recovery
from axiom_tui.extras.recipes import tool

TOOLS = {
    each.name: each
    for each in (
        plan.plan_validate,
        plan.plan_compile,
        plan.plan_begin,
        plan.plan_add,
        plan.plan_seal,
        inspect.manifest_verify,
        inspect.manifest_diff,
        check.check,
        check.check_start,
        check.task_get,
        check.task_cancel,
        check.apply_dry_run,
        write.apply,
        rollback.rollback,
        plan.axm_parse,
        inspect.roots_list,
        inspect.repo_snapshot,
        write.write,
        inspect.status,
        review_wait.review_wait,
        context_recovery.context_recover,
        tool.read_recipe,
    )
}
CORE = (write.write.name, review_wait.review_wait.name)
"""Enough to write and to wait."""
VERSION = version("axiom-review")
