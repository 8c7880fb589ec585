"""`axiom-tui test`."""

import sys

import click

from axiom_tui.cli import completion, output
from axiom_tui.cli.context import CommandContext, cancelling, project_command
from axiom_tui.cli.main import REFUSED
from axiom_tui.cli.options import Seconds
from axiom_tui.diff.visible import visible
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.review.state.refs import resolve
from axiom_tui.ui.config.settings import Config, load_config
from axiom_tui.verify.commands import confirm_command, confirmed_command, suggested_command
from axiom_tui.verify.runner import Verifier, VerifySettings, require_testable


@project_command("test")
@click.argument("ref", shell_complete=completion.any_change)
@click.option("--command", metavar="CMD", help="The shell command. Default: the project's.")
@click.option("--remember", is_flag=True, help="Make --command the project's. Needs a terminal.")
@click.option("--timeout", metavar="SECONDS", type=Seconds(0.1, 86400), help="Default: 600.")
def test_command(
    call: CommandContext, ref: str, command: str | None, remember: bool, timeout: float | None
) -> int:
    """Run the verify command on a copy of the tree with the plan applied."""
    call.require_reviewer()
    plan, config = resolve(call.store, ref), load_config()
    for mistake in config.mistakes:
        print(f"axiom-tui: {visible(mistake)}", file=sys.stderr)
    require_testable(call.store, plan)
    command = _projects_command(call, config) if command is None else command
    if not command.strip():
        raise AxiomError(Code.USAGE, "The command is empty. Pass one, as in --command 'make test'.")
    if remember:
        _remember(call, command)
    setup = VerifySettings(command, timeout or config.verify_timeout, config.verify_copy_ignored)
    verifier = Verifier(call.store, plan, setup)

    def show(lines: list[str]) -> None:
        if lines and not call.as_json:
            print(*output.quoted_output("\n".join(lines)), sep="\n", flush=True)

    name = output.name_of(plan)
    tree = "the tree as it is" if plan.work else f"the tree with {name} applied"
    call.say(f"Running `{command}` on a copy of {tree}.", "bold")
    with cancelling(verifier.cancelled):
        run = verifier.run(call.actor, show)
    call.answer(run.to_wire())
    call.say(f"Run {run.id} {run.outcome}.", "green" if run.status == "passed" else "red")
    return 0 if run.status == "passed" else REFUSED


def _projects_command(call: CommandContext, config: Config) -> str:
    root = call.project.root
    if known := confirmed_command(root) or config.verify_command:
        return known
    if call.as_json or not call.actor.is_person:
        message = (
            "This project has no verify command. Pass --command, or set verify.command in "
            "your config.toml."
        )
        raise AxiomError(Code.USAGE, message)
    call.say("The command runs the plan's code as you. It is remembered for this project.")
    try:
        command: str = click.prompt("Verify command", default=suggested_command(root) or None)
    except click.Abort as error:
        raise AxiomError(Code.TASK_CANCELLED, "No command was given, so nothing ran.") from error
    confirm_command(root, command.strip())
    return command.strip()


def _remember(call: CommandContext, command: str) -> None:
    if not call.actor.is_person:
        message = "Only a person at a terminal can set the project's command. Drop --remember."
        raise AxiomError(Code.USAGE, message)
    confirm_command(call.project.root, command)
