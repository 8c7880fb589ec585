"""`axiom-tui reject`."""

import click

from axiom_tui.cli import completion
from axiom_tui.cli.context import CommandContext, project_command
from axiom_tui.cli.options import profile_option
from axiom_tui.cli.output import name_of
from axiom_tui.model.digests import short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.review.decide import reject
from axiom_tui.review.policy.assessment import assess
from axiom_tui.review.state.refs import resolve


@project_command("reject")
@click.argument("ref", shell_complete=completion.waiting_plans)
@click.option("-m", "--message", required=True, help="Why, for the agent and the record.")
@click.option("--with-test", is_flag=True, help="Send the plan's latest verify run along.")
@profile_option
def reject_command(call: CommandContext, ref: str, message: str, with_test: bool) -> int:
    """Reject a plan, or send unreviewed work back to its agent, with a reason."""
    call.require_reviewer()
    plan = resolve(call.store, ref)
    report = assess(call.project, plan).report
    run = call.store.verify_runs.latest(plan.digest) if with_test else None
    if with_test and run is None:
        remedy = f"Run `axiom-tui test {short(plan.digest)}` first."
        raise AxiomError(Code.NOT_FOUND, f"{name_of(plan)} has no verify run. {remedy}")
    call.answer(reject(call.store, plan, call.actor, message, report, run).to_wire())
    if plan.work and not plan.work.is_held:
        undo = f"axiom-tui undo {short(plan.digest)}"
        call.say(f"Sent back {plan.label}. The files stay as they are: `{undo}` takes them back.")
    else:
        call.say(f"Rejected {name_of(plan)}.")
    return 0
