"""What `init` does besides the wiring: the choice of how to review, and the first scan."""

import math
import sys
import time
from threading import Event
from typing import get_args

import click

from axiom_tui.cli.context import CommandContext, cancelling
from axiom_tui.model.turn import ReviewMode
from axiom_tui.review.record.scan import ScanRequest, scan

MODES: tuple[ReviewMode, ...] = get_args(ReviewMode)

_CHOICES = (
    "How do you want to review?",
    "  edit  Each edit waits for your approval before it is written.",
    "  turn  Edits go through. You review a turn's work at once, and can take it back.",
)
_SECONDS_BETWEEN_COUNTS = 0.1
_CLEAR_THE_LINE = "\r\x1b[K"


def ask_for_mode(call: CommandContext) -> ReviewMode:
    for line in _CHOICES:
        call.say(line)
    try:
        mode: ReviewMode = click.prompt("Review each", type=click.Choice(MODES), default="edit")
    except click.Abort as abort:
        raise KeyboardInterrupt from abort
    return mode


def about_mode(mode: ReviewMode, dry_run: bool) -> str:
    return f"You {'would review' if dry_run else 'review'} each {mode}."


def scan_for_the_first_time(call: CommandContext) -> list[str]:
    """Gives warnings. Ctrl-C keeps what was read, and the next scan goes on from there."""
    shows_progress = bool(sys.stderr and sys.stderr.isatty())
    cancelled, shown_at = Event(), -math.inf

    def progress(activity: str, done: int, total: int) -> None:
        nonlocal shown_at
        if shows_progress and time.monotonic() - shown_at >= _SECONDS_BETWEEN_COUNTS:
            shown_at = time.monotonic()
            counts = f"{activity}: {done:,} of {total:,} files"
            print(_CLEAR_THE_LINE + counts, end="", file=sys.stderr, flush=True)

    with cancelling(cancelled):
        result = scan(call.store, ScanRequest(cancelled.is_set, progress=progress))
    if shows_progress:
        print(_CLEAR_THE_LINE, end="", file=sys.stderr, flush=True)
    return [f"{result.problem} Run `axiom-tui init` to scan again."] if result.problem else []
