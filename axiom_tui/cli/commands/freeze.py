"""`axiom-tui freeze`."""

import click

from axiom_tui.cli.context import CommandContext, project_command, write_context
from axiom_tui.review.policy.freeze import freeze, lift_freeze


@project_command("freeze")
@click.option("-m", "--message", default="", help="Why. Agents are told.")
@click.option("--lift", is_flag=True, help="End the freeze. It takes a person at a terminal.")
def freeze_command(call: CommandContext, message: str, lift: bool) -> int:
    """Stop all approvals until the freeze is lifted. Undo still works."""
    if lift:
        call.require_reviewer()
        call.answer(lift_freeze(call.store, call.actor, message).to_wire())
        call.say("The freeze is lifted.")
        return 0
    with write_context(call, message) as context:
        call.answer(freeze(call.store, context).to_wire())
    call.say("Approvals are frozen. `axiom-tui freeze --lift` ends that.")
    return 0
