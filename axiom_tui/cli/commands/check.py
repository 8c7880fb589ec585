"""`axiom-tui check`."""

import os

import click

from axiom_tui.cli import completion, output
from axiom_tui.cli.context import CommandContext, project_command
from axiom_tui.cli.main import REFUSED
from axiom_tui.cli.options import profile_option
from axiom_tui.cli.output import warn_if_blocked
from axiom_tui.model.assessment import unreported
from axiom_tui.review.policy.assessment import require_waiting
from axiom_tui.review.policy.signers import signers_of
from axiom_tui.review.policy.waivers import check, check_scanned, check_work
from axiom_tui.review.state.refs import resolve


@project_command("check")
@click.argument("ref", shell_complete=completion.waiting_plans)
@profile_option
def check_command(call: CommandContext, ref: str) -> int:
    """Run the checks of a plan or of unreviewed work afresh."""
    plan = resolve(call.store, ref)
    if plan.is_decided_work:
        require_waiting(plan)
    if plan.bundle and os.path.isfile(ref):
        call.store.bundles.add_signatures(plan.bundle)
    if plan.work:
        report = check_work(call.project, plan.work)
    elif plan.scanned:
        report = check_scanned(call.project, plan.digest, plan.scanned)
    else:
        report = check(call.project, plan.require_bundle())
    call.answer(report.to_wire())
    signers = unreported(signers_of(call.project, plan), report)
    for line in [*output.report_lines(report), *output.signer_lines(signers)]:
        call.write(line)
    if report.verdict == "pass" and plan.bundle:
        warn_if_blocked(call, plan.bundle)
    return 0 if report.verdict == "pass" else REFUSED
