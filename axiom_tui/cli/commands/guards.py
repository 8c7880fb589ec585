"""`axiom-tui guards`."""

import click

from axiom_tui.agents.ancestry import require_no_agent
from axiom_tui.cli.context import CommandContext, project_command
from axiom_tui.cli.options import allowlist_option
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.review.policy.guards.permission import allow_guards, lasting_allowlist, revoke_guards


@project_command("guards")
@click.option("--allow", is_flag=True, help="Allow them from now on. It takes a person.")
@allowlist_option
@click.option("--revoke", is_flag=True, help="End that permission, and empty the allowlist.")
def guards_command(call: CommandContext, allow: bool, revoke: bool) -> int:
    """Say whether this project's guard scripts may run, or change that.

    A guard is a program that the project's checks name. It runs with all your rights.
    """
    root, programs = call.project.root, list(call.project.guards.allowlist)
    if allow or revoke:
        require_no_agent(root, anywhere=True)
    if allow and revoke:
        raise click.UsageError("Give --allow or --revoke, not both.")
    if programs and not allow:
        raise click.UsageError("--guard-allowlist needs --allow here.")
    if allow and not call.actor.is_person:
        message = "Only a person at a terminal can allow guards for good. Use --allow-guards."
        raise AxiomError(Code.ROOT_NOT_ALLOWED, message)
    if allow:
        allow_guards(root, programs)
    elif revoke:
        revoke_guards(root)
    allowlist = lasting_allowlist(root)
    call.answer({"root": str(root), "allowed": allowlist is not None, "allowlist": allowlist or []})
    if allowlist is None:
        call.say(f"Guards are not allowed in {root}. `axiom-tui guards --allow` allows them.")
        return 0
    call.say(f"Guards are allowed in {root}. `axiom-tui guards --revoke` ends that.")
    for program in allowlist:
        call.say(f"On the allowlist: {program}")
    return 0
