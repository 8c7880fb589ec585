"""`axiom-tui check`."""

import click

from axiom_tui.cli import output
from axiom_tui.cli.context import CommandContext, project_command
from axiom_tui.cli.main import REFUSED
from axiom_tui.cli.options import profile_option
from axiom_tui.cli.output import warn_if_blocked
from axiom_tui.review.policy.waivers import check
from axiom_tui.review.state.refs import resolve


@project_command("check")
@click.argument("ref")
@profile_option
def check_command(call: CommandContext, ref: str) -> int:
    """Run a plan's checks afresh."""
    bundle = resolve(call.store, ref).require_bundle()
    report = check(call.project, bundle)
    call.answer(report.to_wire())
    for line in output.report_lines(report):
        call.write(line)
    if report.verdict == "pass":
        warn_if_blocked(call, bundle)
    return 0 if report.verdict == "pass" else REFUSED
