"""`axiom-tui apply`."""

import click

from axiom_tui.cli import output
from axiom_tui.cli.context import CommandContext, project_command, write_context
from axiom_tui.cli.main import REFUSED, complain
from axiom_tui.cli.options import confirm_option, profile_option, reason_option
from axiom_tui.engine.checks.floor import load_floor
from axiom_tui.model.journal import ApplyResult
from axiom_tui.model.wording import count
from axiom_tui.review import decide
from axiom_tui.review.preview.preview import preview_of
from axiom_tui.review.preview.text import diff_text
from axiom_tui.review.state.lifecycle import remember_shown
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.refs import resolve


@project_command("apply")
@click.argument("ref")
@confirm_option
@click.option("--dry-run", is_flag=True, help="Print what would be written. Needs no digest.")
@profile_option
@reason_option
def apply_command(
    call: CommandContext, ref: str, confirm: str | None, dry_run: bool, message: str
) -> int:
    """Approve a plan and write it, wholly or not at all. Or keep unreviewed work."""
    if not dry_run:
        call.require_reviewer()
    plan = resolve(call.store, ref)
    if not (plan.is_work or plan.scanned):
        plan.require_bundle()  # before a dry run too
    load_floor(call.store.tree, call.project.profile)  # a mistyped profile is bad input
    if dry_run:
        result = _dry_run(call, plan)
    else:
        with write_context(call, message) as context:
            result = decide.approve(call.project, plan, confirm, context)
    call.answer(result.to_wire())
    if result.error:
        if not call.as_json:
            complain(result.error.as_exception())
        return REFUSED
    call.say(_outcome(plan, result, dry_run))
    for sentence in plan.left_out:
        call.say(f"Left out: {sentence}", "yellow")
    return 0


def _outcome(plan: PlanState, result: ApplyResult, dry_run: bool) -> str:
    if plan.work and dry_run:
        return f"It is written already. To keep it, pass --confirm {plan.digest}"
    if plan.work:
        return f"Kept “{plan.name}”: {count(len(plan.paths), 'file')}."
    if result.status == "noop":
        return f"{plan.name} is applied already. Nothing was written."
    if result.status == "approved":
        return f"Approved {plan.name}. The agent waited for it, and its tool now writes it."
    if dry_run:
        return f"Nothing was written. To apply it, pass --confirm {plan.digest}"
    return f"Applied {plan.name}: {count(len(result.files), 'file')}."


def _dry_run(call: CommandContext, plan: PlanState) -> ApplyResult:
    result = decide.dry_run(call.project, plan)
    if result.status != "applied":
        return result
    remember_shown(call.store, plan)
    files = preview_of(call.store, plan).files
    if call.as_json:
        return result.model_copy(update={"diff": diff_text(files)})
    for line in [*output.diff_lines(files), ""][1:]:
        call.write(line)
    return result
