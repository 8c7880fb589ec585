"""`axiom-tui freeze`."""

import click

from axiom_tui.cli.context import Call, mandate_to_write, verb
from axiom_tui.review.policy.freeze import freeze, thaw


@verb("freeze")
@click.option("-m", "--message", default="", help="Why. Agents are told.")
@click.option("--lift", is_flag=True, help="End the freeze. It takes a person at a terminal.")
def freeze_verb(call: Call, message: str, lift: bool) -> int:
    """Stop the gate from applying anything. Rollback still works."""
    if lift:
        call.require_reviewer()
        call.answer(thaw(call.store, call.actor, message).to_wire())
        call.say("The freeze is lifted.")
        return 0
    with mandate_to_write(call, message) as mandate:
        call.answer(freeze(call.store, mandate).to_wire())
    call.say("The gate is frozen. `axiom-tui freeze --lift` ends that.")
    return 0
