"""The table of commands. A command's module is imported only when it runs."""

from difflib import get_close_matches
from importlib import import_module

import click
from click.shell_completion import CompletionItem, shell_complete

from axiom_tui.cli.launch import open_app
from axiom_tui.cli.main import COMPLETION_VARIABLE, PROGRAM
from axiom_tui.cli.options import (
    ax_code_option,
    folders,
    guard_flags,
    guard_options,
    profile_option,
)
from axiom_tui.model.errors import AxiomError, Code

_JOBS = {
    "Start": {
        "run": "Run an agent in a copy of the project",
        "init": "Set up an agent so that its edits wait for your review",
        "doctor": "Test that set-up",
        "demo": "Try it all in a scratch project",
    },
    "Review": {
        "list": "List what waits for you",
        "show": "Print a change with its findings and its diff",
        "approve": "Read a change and let it into the project (also: apply)",
        "reject": "Send a change back with a reason",
        "dismiss": "Put a change aside without judging it",
        "reopen": "Bring back a change that was rejected or dismissed",
        "test": "Run your tests on a copy that has the change",
        "check": "Run the checks of a change again",
        "steer": "Send a note to the running agent",
    },
    "Commit": {
        "commit": "Commit what was approved, and nothing else",
        "audit": "Say which commits of a range were reviewed",
    },
    "Look back and undo": {
        "log": "Print or search the history",
        "diff": "Print a change as a patch for git",
        "undo": "Undo a change or a whole turn (also: rollback)",
        "freeze": "Stop all approvals until you lift the freeze",
        "recover": "Clean up after a write that was cut off",
    },
    "Maintain": {
        "status": "Say what waits and whether anything is wrong",
        "verify": "Check the history and the saved files for damage",
        "gc": "Delete old saved files to free space",
        "workspace": "List or remove the copies that `run` made",
        "guards": "Allow this project's guard scripts to run",
        "completion": "Turn on Tab completion in your shell",
        "help": "Explain a command",
    },
    "Sign plans": {
        "keygen": "Make a key with which to sign plans",
        "sign": "Sign a plan",
        "trust": "Choose whose signatures count",
    },
    "For agents": {
        "compile": "Propose a plan file for review",
        "mcp": "Serve the tools with which an agent proposes changes",
        "hook": "Hold an agent's edit until it is reviewed",
    },
    "Extras": {
        "skill": "Turn tested work into a SKILL.md",
        "eval": "Compare an agent in two configurations",
    },
}
"""In the order of `--help`. The command `x` is `x_command` in `commands/x.py`."""

_SUMMARIES = {name: summary for job in _JOBS.values() for name, summary in job.items()}
_MODULES = {name: name for name in _SUMMARIES} | {
    "apply": "approve",
    "undo": "rollback",
    "rollback": "rollback",
}
_GUESSES = {
    "approve": ("accept", "keep", "merge"),
    "reject": ("deny", "decline"),
    "undo": ("revert", "restore", "reset"),
    "undo --redo": ("redo",),
    "list": ("ls", "pending", "inbox", "plans"),
    "log": ("history", "journal", "blame"),
    "show": ("view", "cat"),
    "init": ("setup", "install"),
    "gc": ("prune", "clean"),
    "freeze --lift": ("unfreeze", "thaw"),
    "init --remove": ("uninstall",),
    "--version": ("version",),
}
"""Words that other tools use. They are suggested, never run."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_SUMMARIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if name := _MODULES.get(cmd_name):
            module = import_module(f"axiom_tui.cli.commands.{name}")
            command: click.Command = getattr(module, f"{name}_command")
            return command
        if ctx.resilient_parsing or cmd_name.startswith("-"):
            return None
        raise click.UsageError(f"No such command '{cmd_name}'.{_suggestion(cmd_name)}", ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _SUMMARIES))
        for job, commands in _JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), text) for name, text in commands.items()])
        click.Command.format_options(self, ctx, formatter)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        """click's own would import every command. The second names come only when typed."""
        names = [name for name in _SUMMARIES if name.startswith(incomplete)]
        names = names or [name for name in _MODULES if name.startswith(incomplete)]
        commands = [CompletionItem(name, help=_SUMMARIES.get(name)) for name in names]
        return commands + click.Command.shell_complete(self, ctx, incomplete)


def _suggestion(typed: str) -> str:
    meanings = {word: name for name, words in _GUESSES.items() for word in words}
    meanings |= {name: name for name in _MODULES}
    word = typed.lower()
    begun = [name for name in _SUMMARIES if word and name.startswith(word)]
    close = [word] if word in meanings else begun or get_close_matches(word, meanings, n=1)
    names = " or ".join(f"`{meanings[each]}`" for each in close)
    return f" Did you mean {names}?" if names else ""


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 80},
    epilog="To name a change, give its name, the start of its digest, or its number from `log`, "
    "such as '#12' in quotes. `axiom-tui help COMMAND` explains a command.",
)
@click.option(
    "--root",
    "roots",
    metavar="DIR",
    multiple=True,
    shell_complete=folders,
    help="The project. Default: the nearest folder with .axiom or .git. "
    "Repeat it to review several in the app.",
)
@profile_option
@guard_options
@ax_code_option
@click.version_option(package_name="axiom-review", prog_name=PROGRAM)
@click.pass_context
def _command(
    context: click.Context, roots: tuple[str, ...], profile: str | None, ax_code: str | None
) -> int:
    """Review, approve and take back what a coding agent writes.

    Without a command, it opens the app.
    """
    if context.invoked_subcommand:
        return 0
    return open_app(roots, profile, ax_code=ax_code, guards=guard_flags())


def dispatch(arguments: list[str]) -> int:
    # click's own `main` would turn a closed pipe into exit 1, which means a refusal.
    try:
        with _command.make_context(PROGRAM, list(arguments)) as context:
            code: int = _command.invoke(context)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else PROGRAM
        cause = error.format_message()
        stop = "" if cause.endswith((".", "?", "?)")) else "."
        if cause == "Missing argument 'REF'.":  # a shell reads #12 as the start of a comment
            stop = " A number needs quotes, as in '#12'."
        raise AxiomError(Code.USAGE, f"{cause}{stop} See `{command} --help`.") from error
    return code


def complete(instruction: str) -> int:
    """Answer a shell in which Tab was pressed."""
    return shell_complete(_command, {}, PROGRAM, COMPLETION_VARIABLE, instruction)
