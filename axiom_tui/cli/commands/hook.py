"""`hook`, for its help and its usage errors. A plain command line never gets as far as click."""

import click

from axiom_tui.agents.hooks.dialects import DIALECTS
from axiom_tui.agents.hooks.main import serve
from axiom_tui.agents.hooks.options import (
    DEFAULT_DEADLINE,
    LONGEST_DEADLINE,
    SCOPES,
    Options,
    is_deadline,
)
from axiom_tui.cli.options import (
    guard_flags,
    guard_options,
    outer_option,
    outer_root,
    profile_option,
)


@click.command("hook")
@click.option(
    "--agent",
    type=click.Choice(list(DIALECTS)),
    help="Whose configuration runs the hook. Default: recognised from the payload.",
)
@click.option(
    "--root", metavar="DIR", help="The project. Default: the one that holds the edited file."
)
@click.option(
    "--scope",
    type=click.Choice(SCOPES),
    default="project",
    show_default=True,
    help="Whose settings hold this entry. The user's acts only in projects that `init` wired. "
    "`run` supplies the workspace's.",
)
@click.option(
    "--deadline",
    metavar="SECONDS",
    type=float,
    default=DEFAULT_DEADLINE,
    show_default=True,
    help="Deny the edit by then. Keep it under the agent's own timeout.",
)
@profile_option
@guard_options
def hook_command(
    agent: str | None, root: str | None, scope: str, deadline: float, profile: str | None
) -> None:
    """Hold an agent's edit until it is reviewed.

    The agent runs this around each tool call and turn, with the event on standard input.
    """
    if not is_deadline(deadline):
        raise click.UsageError(f"--deadline must be over 0 and at most {LONGEST_DEADLINE:.0f}")
    root = outer_root() if root is None else root
    flags, profile = guard_flags(), profile or outer_option("profile")
    serve(Options(agent, root, deadline, profile, scope, (flags.allowed, flags.allowlist)))
