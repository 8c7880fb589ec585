"""Text that may be longer than the terminal."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence

import click

from axiom_tui.agents.signals import handling_signals

_PROMPT = "Space shows more, and q goes on to the question"


def page(lines: Sequence[str], rows_kept_free: int = 0) -> None:
    """If the pager fails, the lines are printed. click's own pager would drop them unseen."""
    if _fits(lines, rows_kept_free) or not _was_paged(lines):
        sys.stdout.writelines(f"{line}\n" for line in lines)


def _fits(lines: Sequence[str], rows_kept_free: int) -> bool:
    columns, rows = shutil.get_terminal_size()
    room = rows - rows_kept_free
    if len(lines) > room:
        return False
    return sum(max(len(click.unstyle(line)) - 1, 0) // columns + 1 for line in lines) <= room


def _was_paged(lines: Sequence[str]) -> bool:
    command = os.environ.get("PAGER", shutil.which("less") and "less")
    if not command or not command.strip() or os.environ.get("TERM") == "dumb":
        return False
    text = "".join(f"{line}\n" for line in lines)
    content = text.encode(sys.stdout.encoding, errors="backslashreplace")
    # Colours are the only escapes in the text. Long lines must wrap, or their ends go unseen.
    environment = os.environ | {"LESS": f"-R -Ps{_PROMPT}$ {os.environ.get('LESS', '')} $ -+S"}
    interrupts: list[int] = []
    sys.stdout.flush()
    # The pager gets Ctrl-C too, and has the terminal until it ends.
    with handling_signals([signal.SIGINT], lambda number, _: interrupts.append(number)):
        pager = subprocess.run(command, shell=True, input=content, env=environment, check=False)
    if interrupts:
        raise KeyboardInterrupt
    return pager.returncode == 0
