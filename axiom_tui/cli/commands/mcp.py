"""`mcp`. The SDK takes over a second to import, so it loads only when a server starts."""

import json
from typing import TYPE_CHECKING, get_args

import click

from axiom_tui.agents.mcp.settings import WAIT_SECONDS, Autonomy, Settings, Toolset
from axiom_tui.cli.options import Seconds, guard_flags, guard_options, outer_option, profile_option

if TYPE_CHECKING:
    from axiom_tui.agents.mcp.registry import Registry


@click.command("mcp")
@click.option(
    "--root",
    "roots",
    metavar="DIR",
    multiple=True,
    help="A project that the agent may work on. Repeat it for several. "
    "Default: the project that `init` wired around the current folder.",
)
@click.option(
    "--autonomy",
    type=click.Choice(get_args(Autonomy)),
    default="review",
    show_default=True,
    help="Whether a write waits for you, runs once its checks pass, or is refused.",
)
@profile_option
@guard_options
@click.option(
    "--wait",
    metavar="SECONDS",
    type=Seconds(min=0),
    default=WAIT_SECONDS,
    show_default=True,
    help="How long one call waits for your decision. Keep it under the client's timeout.",
)
@click.option(
    "--tools",
    "toolset",
    type=click.Choice(get_args(Toolset)),
    default="all",
    show_default=True,
    help="List every tool (all or full), or only those to write, to wait and to find the others.",
)
@click.option("--spec", is_flag=True, help="Print the list of tools as JSON, and exit.")
def mcp_command(
    roots: tuple[str, ...],
    autonomy: Autonomy,
    profile: str | None,
    wait: float,
    toolset: Toolset,
    spec: bool,
) -> int:
    """Serve AXIOM's tools to an agent, on standard input and output."""
    if spec:
        print(json.dumps(registry_for(toolset).specification(), indent=2))
        return 0
    settings = Settings(autonomy, profile or outer_option("profile"), wait, guard_flags())
    _serve([*outer_option("roots"), *roots], settings, toolset)
    return 0


def registry_for(toolset: Toolset) -> "Registry":
    from axiom_tui.agents.mcp.registry import Registry
    from axiom_tui.extras.context_recovery import context_recover
    from axiom_tui.extras.recipes.tool import read_recipe
    from axiom_tui.extras.tool_search import tool_search

    return Registry([context_recover, read_recipe], tool_search if toolset == "core" else None)


def _serve(folders: list[str], settings: Settings, toolset: Toolset) -> None:
    from axiom_tui.agents.ancestry import require_no_agent
    from axiom_tui.agents.mcp.context import Service
    from axiom_tui.agents.mcp.roots import Roots, default_roots
    from axiom_tui.engine.checks.floor import load_floor
    from axiom_tui.review.state.guard_runs import ending_guards_at_a_signal
    from axiom_tui.store.fs.tree import Tree

    roots = Roots(folders or default_roots())
    if settings.autonomy == "auto":
        for root in roots.listed:
            require_no_agent(root, as_server=True)
    if settings.profile is not None:
        for root in roots.listed:
            load_floor(Tree(root), settings.profile)  # a mistyped profile is bad input
    from axiom_tui.agents.mcp.server import serve

    with ending_guards_at_a_signal():
        serve(Service(roots, settings, registry_for(toolset)))
