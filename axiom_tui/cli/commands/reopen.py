"""`axiom-tui reopen`."""

import click

from axiom_tui.cli.context import Call, verb
from axiom_tui.review.gate.reject import reopen
from axiom_tui.review.state.refs import resolve


@verb("reopen")
@click.argument("ref")
def reopen_verb(call: Call, ref: str) -> int:
    """Put a rejected, dismissed or superseded plan back into the inbox."""
    call.require_reviewer()
    standing = resolve(call.store, ref)
    call.answer(reopen(call.store, standing, call.actor).to_wire())
    call.say(f"Reopened {standing.name}.")
    return 0
