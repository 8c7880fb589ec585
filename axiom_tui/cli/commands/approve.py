"""`axiom-tui approve`, which scripts know as `apply`."""

import click

from axiom_tui.cli import completion, output, plan_text
from axiom_tui.cli.ask import answer_to, ask_for_digest, can_ask
from axiom_tui.cli.context import CommandContext, paint, project_command, write_context
from axiom_tui.cli.main import REFUSED, complain
from axiom_tui.cli.options import confirm_option, profile_option
from axiom_tui.cli.plan_rows import assessed, conflicts_of, row_lines, stale_advice
from axiom_tui.diff.visible import visible
from axiom_tui.engine.checks.floor import load_floor
from axiom_tui.engine.write import results
from axiom_tui.model.assessment import Assessment
from axiom_tui.model.branch import BranchRequest
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.journal import ApplyResult
from axiom_tui.model.wording import count, some
from axiom_tui.review import decide
from axiom_tui.review.edit.rebase import rebase_of
from axiom_tui.review.gate.branch import bundle_for_branch, require_possible
from axiom_tui.review.policy.assessment import advised
from axiom_tui.review.preview.preview import preview_of
from axiom_tui.review.preview.text import diff_text
from axiom_tui.review.state.inbox import Inbox
from axiom_tui.review.state.lifecycle import remember_shown
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.refs import resolve


@project_command("approve")
@click.argument("ref", required=False, shell_complete=completion.waiting_plans)
@confirm_option
@click.option("--dry-run", is_flag=True, help="Print what would be written. Needs no digest.")
@click.option(
    "--pr/--no-pr",
    default=None,
    help="Commit the plan to a new branch, and leave your files alone. "
    "--no-pr writes the files even if the agent asked for a branch.",
)
@click.option(
    "--branch",
    metavar="NAME",
    help="With --pr: the branch. Default: the agent's, else axiom/<plan>/<digest>.",
)
@profile_option
@click.option(
    "-m", "--message", default="", help="Why, for the record. With --pr, the commit's message."
)
def approve_command(
    call: CommandContext,
    ref: str | None,
    confirm: str | None,
    dry_run: bool,
    pr: bool | None,
    branch: str | None,
    message: str,
) -> int:
    """Approve a plan and write all of it, or keep unreviewed work.

    At a terminal, `approve` shows the change and asks for the start of its digest. Without REF, it
    takes the change that waits, or lets you choose among several.

    A script passes REF and --confirm. `apply` is the same command, but never asks.
    """
    if branch is not None and not pr:
        raise click.UsageError("--branch needs --pr.")
    if not dry_run:
        call.require_reviewer()
    may_ask = confirm is None and can_ask(call)
    if ref is None and not may_ask:
        raise click.UsageError("Missing argument 'REF'.")
    if ref is None and (ref := _choose(call)) is None:
        call.say("Nothing waits.")
        return 0
    plan = resolve(call.store, ref)
    if not (plan.is_work or plan.scanned):
        plan.require_bundle()  # before a dry run too
    load_floor(call.store.tree, call.project.profile)  # a mistyped profile is bad input
    if may_ask and not dry_run and plan.state == "stale":
        plan = _merged(call, plan)
    destination: decide.Destination = "files" if pr is False else None
    # Someone who is asked reads of the agent's branch first. A script has to say --pr.
    if pr or (pr is None and plan.branch_request and (may_ask or dry_run)):
        destination = _branch_for(plan, branch, message if pr else "")
    reason = "" if pr else message
    if dry_run:
        result = _dry_run(call, plan, destination)
    elif may_ask:
        result = _ask_and_approve(call, plan, reason, destination)
    else:
        with write_context(call, reason) as context:
            result = decide.approve(call.project, plan, confirm, context, None, destination)
    return _report(call, plan, advised(call.project, plan, result), dry_run)


def _branch_for(plan: PlanState, branch: str | None, message: str) -> BranchRequest:
    """What the flags leave open is as the agent asked."""
    if asked := plan.branch_request:
        branch, message = asked.branch if branch is None else branch, message or asked.message or ""
    return BranchRequest.of(bundle_for_branch(plan), branch, message)


def _choose(call: CommandContext) -> str | None:
    """The digest of the change that the person means. None if nothing waits."""
    call.record_abandoned_turns()
    plans = [plan for plan in Inbox(call.store).scan_all() if plan.is_undecided]
    if len(plans) < 2:
        return plans[0].digest if plans else None
    for line in row_lines(call, plans, numbered=True):
        call.write(line)
    by_number = {str(number): plan for number, plan in enumerate(plans, start=1)}
    while answer := answer_to(f"Which do you want to read? 1 to {len(plans)}, or Enter for none: "):
        if answer in by_number:
            return by_number[answer].digest
    raise AxiomError(Code.CONFIRM_DIGEST_MISMATCH, "Nothing was chosen, so nothing was changed.")


def _merged(call: CommandContext, plan: PlanState) -> PlanState:
    """The plan that takes a stale one's place, if it merges cleanly and the person agrees."""
    conflicts = conflicts_of(call.store, plan)
    if conflicts != []:
        raise AxiomError(Code.PREIMAGE_CHANGED, stale_advice(plan, conflicts))
    rebase = rebase_of(call.store, plan)
    if rebase.leaves_nothing():
        message = "The files already hold all that this plan would write. Dismiss it."
        raise AxiomError(Code.PREIMAGE_CHANGED, message)
    call.say(f"{some(plan.drifted_paths())} changed after this plan was made. It merges cleanly.")
    if rebase.joined:
        call.say(f"Edits on neighbouring lines meet at {some(rebase.joined)}.", "yellow")
    if answer_to("Merge it, and read the result? [y/N]: ").lower() not in ("y", "yes"):
        raise AxiomError(Code.PREIMAGE_CHANGED, "It was not merged, so nothing was changed.")
    return resolve(call.store, rebase.make_plan(call.store))


def _ask_and_approve(
    call: CommandContext, plan: PlanState, reason: str, destination: decide.Destination
) -> ApplyResult:
    """It lands only on `plan.tree`, whose diff is shown, whatever others show meanwhile."""
    store = call.store
    if refusal := _refusal_by_git(call, plan, destination):
        return refusal
    if not plan.is_undecided:  # one that was taken back can land again
        trial = decide.dry_run(call.project, plan)
        if trial.status != "applied":
            return trial
    preview, assessment = preview_of(store, plan), Assessment()
    if plan.is_undecided:
        assessment = assessed(call, plan, preview, Inbox(store).scan())
    _require_approvable(call, assessment)
    remember_shown(store, plan)
    heading = plan_text.heading_lines(store, plan, preview, assessment)
    change = [*heading, *output.diff_lines(preview.files)]  # which loads what is counted below
    size = f"{count(len(preview.files), 'file')}, {output.line_counts(*preview.line_counts())}"
    title = f"{'Keep' if plan.work else 'Approve'} {output.name_of(plan)}: {size}"
    summary = [paint(visible(title), "bold"), *plan_text.verdict_lines(store, plan, assessment)]
    summary += [paint(visible(line), "yellow") for line in _effect(plan, destination)]
    confirmed = ask_for_digest(change, plan.digest, "keep it" if plan.work else "approve", summary)
    with write_context(call, reason) as context:
        return decide.approve(call.project, plan, confirmed, context, plan.tree, destination)


def _refusal_by_git(
    call: CommandContext, plan: PlanState, destination: decide.Destination
) -> ApplyResult | None:
    try:
        if isinstance(destination, BranchRequest):
            require_possible(call.store, plan.require_bundle(), destination)
    except AxiomError as error:
        return results.failure(call.store, plan.digest, error, "pr")
    return None


def _effect(plan: PlanState, destination: decide.Destination) -> list[str]:
    if isinstance(destination, BranchRequest):
        return destination.sentences()
    if plan.branch_request:
        return ["With --no-pr, this writes your files and makes no branch."]
    return []


def _require_approvable(call: CommandContext, assessment: Assessment) -> None:
    if assessment.blocker:
        report = assessment.report
        for line in output.report_lines(report) if report and report.findings else ():
            call.write(line)
        raise assessment.blocker


def _dry_run(call: CommandContext, plan: PlanState, destination: decide.Destination) -> ApplyResult:
    if refusal := _refusal_by_git(call, plan, destination):
        return refusal.model_copy(update={"mode": "dry-run"})
    result = decide.dry_run(call.project.decided_by(call.actor), plan)
    if result.status != "applied":
        return result
    remember_shown(call.store, plan)
    files = preview_of(call.store, plan).files
    if call.as_json:
        return result.model_copy(update={"diff": diff_text(files)})
    for line in [*output.diff_lines(files), ""][1:]:
        call.write(line)
    for line in _effect(plan, destination):
        call.say(line, "yellow")
    return result


def _report(call: CommandContext, plan: PlanState, result: ApplyResult, dry_run: bool) -> int:
    call.answer(result.to_wire())
    if result.error:
        if not call.as_json:
            complain(result.error.as_exception())
        return REFUSED
    call.say(_outcome(output.name_of(plan), plan, result, dry_run))
    if result.git and result.git.compare_url:
        call.say(f"Once you have pushed it: {result.git.compare_url}")
    for sentence in plan.left_out:
        call.say(f"Left out: {sentence}", "yellow")
    return 0


def _outcome(name: str, plan: PlanState, result: ApplyResult, dry_run: bool) -> str:
    if plan.work and dry_run:
        return f"It is written already. To keep it, pass --confirm {plan.digest}"
    if plan.work:
        return f"Kept “{name}”: {count(len(plan.paths), 'file')}."
    if git := result.git:
        return (
            f"Committed {name} to the new branch {git.branch} as {(git.commit or '')[:12]}. "
            "Your files are unchanged, and nothing was pushed."
        )
    if result.status == "noop":
        return f"{name} is applied already. Nothing was written."
    if result.status == "approved":
        return f"Approved {name}. The agent waited for it, and its tool now writes it."
    if dry_run:
        return f"Nothing was written. To apply it, pass --confirm {plan.digest}"
    return f"Applied {name}: {count(len(result.files), 'file')}."
