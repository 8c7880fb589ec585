"""`axiom-tui diff`."""

import sys

import click

from axiom_tui.cli import completion
from axiom_tui.cli.context import CommandContext, paint, project_command
from axiom_tui.diff.visible import visible
from axiom_tui.review.history.patch import Patch, patch_of

_MOST_NOTICES = 20
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@project_command("diff")
@click.argument("ref", shell_complete=completion.any_change)
def diff_command(call: CommandContext, ref: str) -> int:
    """Print a change as a patch that `git apply` takes.

    REF is a plan, an entry of unreviewed work, or one of these:

    \b
      '#12'  '#3..#7'      an entry of `log`, or those from one to another
      turn:3  session:ID   what still stands of a turn or a session
    """
    call.record_abandoned_turns()
    patch = patch_of(call.store, ref, only_utf8=call.as_json)
    if call.as_json:
        call.answer(
            {
                "patch": patch.content.decode(),
                "paths": sorted(patch.parts),
                "leftOut": [each._asdict() for each in patch.left_out],
                "warnings": patch.remarks,
            }
        )
        return 0
    _print(patch.content)
    for notice in _notices(patch, ref):
        print(f"axiom-tui: {visible(notice)}", file=sys.stderr)
    return 0


def _print(content: bytes) -> None:
    if sys.stdout is None:  # the caller closed it
        return
    if sys.stdout.isatty():
        for line in content.decode(errors="surrogateescape").split("\n")[:-1]:
            print(_for_a_terminal(line))
    else:
        # Unbuffered, as under `python -u`, one write may take only a part.
        rest = memoryview(content)
        while rest:
            rest = rest[sys.stdout.buffer.write(rest) :]
    sys.stdout.flush()


def _for_a_terminal(line: str) -> str:
    """The first character is always the format's own, and a lone space there needs no mark."""
    sign = line[:1]
    colour = "bold" if line.startswith("diff --git ") else _COLOURS.get(sign)
    return paint(sign + visible(line[1:]), colour)


def _notices(patch: Patch, ref: str) -> list[str]:
    notices = [*(f"Left out: {each}" for each in patch.left_out), *patch.remarks]
    if more := len(notices[_MOST_NOTICES:]):
        return [*notices[:_MOST_NOTICES], f"{more:,} more such notices. --json gives them all."]
    if not notices and not patch.parts:
        return [f"{ref} changes no file, or has been taken back."]
    return notices
