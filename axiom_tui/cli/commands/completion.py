"""`axiom-tui completion`."""

import click
from click.shell_completion import BashComplete, FishComplete, ShellComplete, ZshComplete

from axiom_tui.cli.main import COMPLETION_VARIABLE, PROGRAM

_SHELLS: dict[str, type[ShellComplete]] = {
    "bash": BashComplete,
    "zsh": ZshComplete,
    "fish": FishComplete,
}
_START_ZSH_COMPLETION = "(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }"


@click.command("completion")
@click.argument("shell", type=click.Choice(list(_SHELLS)), required=False)
@click.pass_context
def completion_command(context: click.Context, shell: str | None) -> int:
    """Print the script with which Tab completes commands, options and digests.

    To turn it on, add one line to your shell's start-up file:

    \b
      ~/.bashrc                    eval "$(axiom-tui completion bash)"
      ~/.zshrc                     eval "$(axiom-tui completion zsh)"
      ~/.config/fish/config.fish   axiom-tui completion fish | source
    """
    if shell is None:
        print(context.get_help())
        return 0
    script = _SHELLS[shell](context.find_root().command, {}, PROGRAM, COMPLETION_VARIABLE).source()
    if shell == "zsh":  # its first line must stay the first, for those who save it as a file
        script = script.replace("\n", f"\n{_START_ZSH_COMPLETION}\n", 1)
    print(script)
    return 0
