"""The table of commands. A command's module is imported only when it runs."""

from importlib import import_module

import click

from axiom_tui.cli.launch import open_app
from axiom_tui.cli.options import ax_code_option, profile_option
from axiom_tui.model.errors import AxiomError, Code

_COMMANDS = (
    *("run", "workspace"),
    *("demo", "list", "show", "diff", "compile", "check", "test"),
    *("apply", "reject", "dismiss", "reopen", "steer"),
    *("rollback", "recover", "freeze", "log", "status", "verify", "gc"),
    *("skill", "eval", "init", "doctor", "mcp", "hook"),
)
"""In the order of `--help`. The command `x` is `x_command` in `commands/x.py`."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = import_module(f"axiom_tui.cli.commands.{cmd_name}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="REF is a digest, a unique prefix of its hex, or a bundle file. "
    "`show`, `diff` and `rollback` take more: see their help. "
    "Exit 0 is success, 1 a refusal or failed verdict, 2 a usage or input error.",
)
@click.option(
    "--root",
    "roots",
    metavar="DIR",
    multiple=True,
    help="The project. Default: the nearest folder with .axiom or .git. "
    "Repeat it for one inbox over several.",
)
@profile_option
@ax_code_option
@click.version_option(package_name="axiom-review", prog_name="axiom-tui")
@click.pass_context
def _command(
    context: click.Context, roots: tuple[str, ...], profile: str | None, ax_code: str | None
) -> int:
    """Review, approve and take back what a coding agent wants to write.

    Without a command, opens the app.
    """
    return 0 if context.invoked_subcommand else open_app(roots, profile, ax_code=ax_code)


def dispatch(arguments: list[str]) -> int:
    # click's own `main` would turn a closed pipe into exit 1, which means a refusal.
    try:
        with _command.make_context("axiom-tui", list(arguments)) as context:
            code: int = _command.invoke(context)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "axiom-tui"
        cause = error.format_message()
        stop = "" if cause.endswith((".", "?", "?)")) else "."
        raise AxiomError(Code.USAGE, f"{cause}{stop} See `{command} --help`.") from error
    return code
