"""`hook`."""

import click


@click.command("hook")
def hook_verb() -> int:
    """Hold an agent's edit until it is reviewed."""
    raise click.UsageError("The hook reads an agent's payload.")
