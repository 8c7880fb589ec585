"""`axiom-tui check`."""

import click

from axiom_tui.cli import output
from axiom_tui.cli.context import Call, verb
from axiom_tui.cli.main import REFUSED
from axiom_tui.cli.options import profile_option
from axiom_tui.engine.write.prepare import prepare
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.errors import AxiomError
from axiom_tui.review.policy.waivers import check
from axiom_tui.review.state.plan_state import standing_of
from axiom_tui.review.state.refs import resolve


@verb("check")
@click.argument("ref")
@profile_option
def check_verb(call: Call, ref: str) -> int:
    """Run a plan's checks afresh."""
    bundle = resolve(call.store, ref).require_bundle()
    report = check(call.workspace, bundle)
    call.answer(report.to_wire())
    for line in output.report_lines(report):
        call.write(line)
    if report.verdict == "pass":
        _warn_if_blocked(call, bundle)
    return 0 if report.verdict == "pass" else REFUSED


def _warn_if_blocked(call: Call, bundle: Bundle) -> None:
    """The checks know nothing of such things as a create over a file that exists."""
    if not call.as_json and standing_of(call.store, bundle.manifest_digest, bundle).waiting:
        try:
            prepare(call.store, bundle)
        except AxiomError as obstacle:
            call.say(f"It cannot be approved: {obstacle}", "red")
