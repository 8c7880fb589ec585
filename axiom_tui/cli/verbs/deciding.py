"""`apply`, `reject`, `dismiss` and `reopen`."""

import click

from axiom_tui.cli import printing
from axiom_tui.cli.entry import REFUSED, complain
from axiom_tui.cli.options import confirm_option, profile_option, reason_option
from axiom_tui.cli.verb import Call, mandate_to_write, verb
from axiom_tui.engine.checks.floor import load_floor
from axiom_tui.model.digests import short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.journal import ApplyResult
from axiom_tui.model.wording import count
from axiom_tui.review import refusal
from axiom_tui.review.approval import approve, rehearse
from axiom_tui.review.assessment import assess
from axiom_tui.review.diff_text import diff_text
from axiom_tui.review.health import status_of
from axiom_tui.review.preview import preview_of
from axiom_tui.review.refs import resolve
from axiom_tui.review.sight import remember_shown
from axiom_tui.review.standing import Standing


@verb("apply")
@click.argument("ref")
@confirm_option
@click.option("--dry-run", is_flag=True, help="Print what would be written. Needs no digest.")
@profile_option
@reason_option
def apply_verb(call: Call, ref: str, confirm: str | None, dry_run: bool, message: str) -> int:
    """Approve a plan and write it, wholly or not at all."""
    if not dry_run:
        call.require_reviewer()
    standing = resolve(call.store, ref)
    bundle = standing.require_bundle()
    load_floor(call.store.tree, call.workspace.profile)  # a mistyped profile is bad input
    if dry_run:
        result = _dry_run(call, standing)
    else:
        with mandate_to_write(call, message) as mandate:
            result = approve(call.workspace, bundle, confirm, mandate)
    call.answer(result.to_wire())
    if result.error:
        if not call.as_json:
            complain(result.error.as_exception())
        return REFUSED
    if result.status == "noop":
        call.say(f"{standing.name} is applied already. Nothing was written.")
    elif result.status == "approved":
        call.say(f"Approved {standing.name}. The agent waited for it, and its tool now writes it.")
    elif dry_run:
        call.say(f"Nothing was written. To apply it, pass --confirm {standing.digest}")
    else:
        call.say(f"Applied {standing.name}: {count(len(result.files), 'file')}.")
    return 0


def _dry_run(call: Call, standing: Standing) -> ApplyResult:
    result = rehearse(call.workspace, standing)
    if result.status != "applied":
        return result
    remember_shown(call.store, standing)
    files = preview_of(call.store, standing).files
    if call.as_json:
        return result.model_copy(update={"diff": diff_text(files)})
    for line in [*printing.diff_lines(files), ""][1:]:
        call.write(line)
    return result


@verb("reject")
@click.argument("ref")
@click.option("-m", "--message", required=True, help="Why, for the agent and the record.")
@click.option("--with-test", is_flag=True, help="Send the plan's latest verify run along.")
@profile_option
def reject_verb(call: Call, ref: str, message: str, with_test: bool) -> int:
    """Reject a plan, with a reason."""
    call.require_reviewer()
    standing = resolve(call.store, ref)
    report = assess(call.workspace, standing).report
    run = call.store.verify_runs.latest(standing.digest) if with_test else None
    if with_test and run is None:
        remedy = f"Run `axiom-tui test {short(standing.digest)}` first."
        raise AxiomError(Code.NOT_FOUND, f"{standing.name} has no verify run. {remedy}")
    call.answer(refusal.reject(call.store, standing, call.actor, message, report, run).to_wire())
    call.say(f"Rejected {standing.name}.")
    return 0


@verb("dismiss")
@click.argument("ref", required=False)
@click.option("--stale", is_flag=True, help="Dismiss every stale plan.")
def dismiss_verb(call: Call, ref: str | None, stale: bool) -> int:
    """Take a plan out of the inbox without judging it."""
    call.require_reviewer()
    if (ref is None) != stale:
        raise AxiomError(Code.USAGE, "Name one plan, or pass --stale.")
    plans = status_of(call.store).plans("stale") if ref is None else [resolve(call.store, ref)]
    decisions = [refusal.dismiss(call.store, plan, call.actor) for plan in plans]
    call.answer({"decisions": [decision.to_wire() for decision in decisions]})
    call.say(f"Dismissed {', '.join(plan.name for plan in plans) or 'nothing'}.")
    return 0


@verb("reopen")
@click.argument("ref")
def reopen_verb(call: Call, ref: str) -> int:
    """Put a rejected, dismissed or superseded plan back into the inbox."""
    call.require_reviewer()
    standing = resolve(call.store, ref)
    call.answer(refusal.reopen(call.store, standing, call.actor).to_wire())
    call.say(f"Reopened {standing.name}.")
    return 0
