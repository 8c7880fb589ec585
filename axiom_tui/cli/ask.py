"""Showing a change to the person at the terminal, and asking for the start of its digest."""

import sys
from collections.abc import Iterable

import click

from axiom_tui.cli.context import CommandContext, paint
from axiom_tui.cli.launch import at_terminal
from axiom_tui.cli.pager import page
from axiom_tui.diff.visible import visible
from axiom_tui.model.digests import PREFIX, hex_of
from axiom_tui.model.errors import AxiomError, Code

_NAMES_FOR_SCRIPTS = ("apply", "rollback")
_NO = ("", "n", "no", "q")


def can_ask(call: CommandContext) -> bool:
    """`apply` and `rollback` never ask, so a script that runs at a terminal never waits."""
    is_for_scripts = click.get_current_context().info_name in _NAMES_FOR_SCRIPTS
    return at_terminal() and not (call.as_json or is_for_scripts)


def ask_for_digest(
    change: Iterable[str], digest: str, verb: str, summary: Iterable[str] = ()
) -> str:
    """Gives `digest` once the person has confirmed it, and raises at any other ending.

    `change` goes through a pager if it is long. `summary` follows it, and stays in sight. The
    lines of both have been made visible already. `verb` ends the sentence "… and Enter to".
    """
    length, digits = _confirm_chars(), hex_of(digest)
    closing = [*summary, f"{PREFIX}{paint(digits[:length], 'bold')}{digits[length:]}"]
    _drop_typed_keys()
    page(list(change), rows_kept_free=len(closing) + 3)
    print("", *closing, sep="\n")
    question = f"Type the digest's first {length} characters and Enter to {verb}: "
    while (typed := hex_of(answer_to(question).lower())) not in _NO:
        if len(typed) >= length and digits.startswith(typed):
            return digest
        print(paint("No match. Enter alone cancels.", "red"))
    raise AxiomError(Code.CONFIRM_DIGEST_MISMATCH, "Nothing was confirmed, so nothing was changed.")


def answer_to(question: str) -> str:
    """One line that was typed after the question appeared. Empty if no Enter ended it."""
    sys.stdout.flush()
    _drop_typed_keys()
    print(question, end="", flush=True)
    line = b""
    try:
        # With a buffer, a second line would wait there for the next question.
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keys:
            line = keys.readline()
    finally:
        if not line.endswith(b"\n"):  # Ctrl-C or Ctrl-D
            print()
    return line.decode(errors="replace").strip() if line.endswith(b"\n") else ""


def _drop_typed_keys() -> None:
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)


def _confirm_chars() -> int:
    from axiom_tui.ui.config.settings import load_config  # slow to load

    config = load_config()
    for mistake in config.mistakes:
        print(f"axiom-tui: {visible(mistake)}", file=sys.stderr)
    return config.confirm_chars
