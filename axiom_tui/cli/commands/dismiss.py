"""`axiom-tui dismiss`."""

import click

from axiom_tui.cli import completion
from axiom_tui.cli.context import CommandContext, project_command
from axiom_tui.cli.output import name_of
from axiom_tui.model.digests import short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.review.decide import dismiss
from axiom_tui.review.maintenance.fsck import status_of
from axiom_tui.review.state.refs import resolve


@project_command("dismiss")
@click.argument("ref", required=False, shell_complete=completion.waiting_plans)
@click.option("--stale", is_flag=True, help="Dismiss every stale plan.")
def dismiss_command(call: CommandContext, ref: str | None, stale: bool) -> int:
    """Take a plan or unreviewed work out of the inbox without judging it."""
    call.require_reviewer()
    if (ref is None) != stale:
        raise AxiomError(Code.USAGE, "Name one plan, or pass --stale.")
    plans = status_of(call.store).plans("stale") if ref is None else [resolve(call.store, ref)]
    decisions = [dismiss(call.store, plan, call.actor) for plan in plans]
    call.answer({"decisions": [decision.to_wire() for decision in decisions]})
    call.say(f"Dismissed {', '.join(name_of(plan) for plan in plans) or 'nothing'}.")
    for plan in plans:
        reopen = f"axiom-tui reopen {short(plan.digest)}"
        if plan.workspace:
            call.say(f"The workspace {plan.workspace} is reset. `{reopen}` brings the work back.")
        elif plan.work and not plan.work.is_held:
            call.say(f"The files stay as they are. `{reopen}` puts them up for review again.")
    return 0
