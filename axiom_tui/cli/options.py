"""The options that several commands take."""

import math
from typing import Any

import click
from click.shell_completion import CompletionItem


class Seconds(click.FloatRange):
    name = "seconds"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        seconds = super().convert(value, param, ctx)
        if not math.isfinite(seconds):
            self.fail("give a number of seconds.", param, ctx)
        return seconds


def folders(_context: click.Context, _option: click.Parameter, typed: str) -> list[CompletionItem]:
    """Has the shell complete a folder's name."""
    return [CompletionItem(typed, type="dir")]


root_option = click.option(
    "--root",
    metavar="DIR",
    shell_complete=folders,
    help="The project. Default: the nearest folder with .axiom or .git.",
)
profile_option = click.option(
    "--profile",
    metavar="NAME",
    help="The checks that every plan must pass. Default: those in .axiom/axiom.json, "
    "else `review` (`default` where a script approves).",
)
ax_code_option = click.option(
    "--ax-code", metavar="URL", help="Send notes to the sessions of this AX Code server."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
confirm_option = click.option("--confirm", metavar="DIGEST", help="The whole digest.")
reason_option = click.option("-m", "--message", default="", help="Why, for the record.")


def outer_option(name: str) -> Any:
    """An option that stands before the command."""
    return click.get_current_context().find_root().params[name]


def outer_root() -> str | None:
    """`axiom-tui --root DIR list` means the same as `axiom-tui list --root DIR`."""
    roots: tuple[str, ...] = outer_option("roots")
    if len(roots) > 1:
        raise click.UsageError("A command works on one project. Give --root once.")
    return roots[0] if roots else None
