"""The options that several commands take."""

import math
import os
from collections.abc import Callable
from typing import Any, TypeVar

import click
from click.shell_completion import CompletionItem

from axiom_tui.model.guards import GuardOptions

_Command = TypeVar("_Command", bound=Callable[..., Any])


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


def _absolute(entries: tuple[str, ...]) -> tuple[str, ...]:
    for entry in entries:
        if not os.path.isabs(entry):
            raise click.BadParameter(f"{entry} is not an absolute path")
    return entries


def _note_guards_allowed(context: click.Context, _option: click.Parameter, allowed: bool) -> None:
    if allowed:
        context.meta["guards"] = guard_flags()._replace(allowed=True)


def _note_allowlist(context: click.Context, _option: click.Parameter, new: tuple[str, ...]) -> None:
    flags = guard_flags()
    context.meta["guards"] = flags._replace(allowlist=flags.allowlist + _absolute(new))


allowlist_option = click.option(
    "--guard-allowlist",
    metavar="PROGRAM",
    multiple=True,
    expose_value=False,
    callback=_note_allowlist,
    help="An absolute path that a guard may name as its command. Repeat it for several.",
)
_allow_guards_option = click.option(
    "--allow-guards",
    is_flag=True,
    expose_value=False,
    callback=_note_guards_allowed,
    help="Let the checks run the project's guard scripts, this once.",
)


def guard_options(command: _Command) -> _Command:
    """They pass the command no argument: it asks `guard_flags`."""
    return _allow_guards_option(allowlist_option(command))


def guard_flags() -> GuardOptions:
    """From before the command's name and after it."""
    flags: GuardOptions = click.get_current_context().meta.get("guards", GuardOptions())
    return flags


def outer_option(name: str) -> Any:
    """An option that stands before the command."""
    return click.get_current_context().find_root().params[name]


def outer_root() -> str | None:
    """`axiom-tui --root DIR list` means the same as `axiom-tui list --root DIR`."""
    roots: tuple[str, ...] = outer_option("roots")
    if len(roots) > 1:
        raise click.UsageError("A command works on one project. Give --root once.")
    return roots[0] if roots else None
