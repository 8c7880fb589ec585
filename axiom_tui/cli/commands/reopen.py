"""`axiom-tui reopen`."""

import click

from axiom_tui.cli import completion
from axiom_tui.cli.context import CommandContext, project_command
from axiom_tui.cli.output import name_of
from axiom_tui.review.decide import reopen
from axiom_tui.review.state.refs import resolve


@project_command("reopen")
@click.argument("ref", shell_complete=completion.closed_plans)
def reopen_command(call: CommandContext, ref: str) -> int:
    """Put a rejected, dismissed or superseded plan, or dismissed work, back into the inbox."""
    call.require_reviewer()
    plan = resolve(call.store, ref)
    call.answer(reopen(call.store, plan, call.actor).to_wire())
    call.say(f"Reopened {name_of(plan)}.")
    return 0
