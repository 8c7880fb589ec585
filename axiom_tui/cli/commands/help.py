"""`axiom-tui help`."""

import click
from click.shell_completion import CompletionItem


def _context_of(root: click.Context, names: tuple[str, ...]) -> click.Context:
    context = root
    for name in names:
        group = context.command
        command = group.get_command(context, name) if isinstance(group, click.Group) else None
        if command is None:
            raise click.UsageError(f"No such command '{name}'.", context)
        context = click.Context(command, context, name, **command.context_settings)
    return context


def _commands(context: click.Context, _: click.Parameter, typed: str) -> list[CompletionItem]:
    root = context.find_root()
    return [] if context.params.get("names") else root.command.shell_complete(root, typed)


@click.command("help")
@click.argument("names", metavar="[COMMAND]...", nargs=-1, shell_complete=_commands)
@click.pass_context
def help_command(context: click.Context, names: tuple[str, ...]) -> int:
    """Explain a command, or list them all."""
    print(_context_of(context.find_root(), names).get_help())
    return 0
