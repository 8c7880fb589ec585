"""The changes of `init`, in short and in full. Each line is safe to print."""

import os
from collections.abc import Iterator
from pathlib import Path

import click

from axiom_tui.agents.setup.init.plan import ConfigEdit, SetupChanges
from axiom_tui.agents.setup.user_files import is_users
from axiom_tui.cli import output
from axiom_tui.cli.context import paint
from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.visible import visible

_ABOUT_USER_FILES = (
    "The files under ~/ are your own. They hold an agent that starts in a subfolder,",
    "and do nothing in other projects. --no-user-settings leaves them out.",
)


def summary_lines(root: Path, changes: SetupChanges, remove: bool) -> Iterator[str]:
    """One line for each file."""
    width = max((len(edit.name) for edit in changes.edits), default=0)
    yield ""
    for edit in changes.edits:
        diff = FileDiff(edit.before, edit.after)
        size = output.line_counts(diff.added, diff.removed)
        purposes = ", ".join(edit.purposes)
        line = f"  {edit.action} {_place(root, edit):<{width}} {size:>7}  {purposes}"
        yield visible(line.rstrip())
    if changes.makes_store:
        yield "  create the review database, and have git ignore the runtime data in .axiom/"
    if changes.unmakes:
        yield "  delete the review database and .axiom/, which hold no history"
    if not remove and any(is_users(edit.name) for edit in changes.edits):
        yield ""
        yield from _ABOUT_USER_FILES
    if changes:
        yield ""


def diff_lines(root: Path, changes: SetupChanges) -> Iterator[str]:
    for edit in changes.edits:
        yield ""
        yield paint(visible(f"{edit.action} {_place(root, edit)}"), "bold")
        yield from output.content_lines(FileDiff(edit.before, edit.after))


def edit_to_wire(edit: ConfigEdit) -> dict[str, str]:
    lines = output.content_lines(FileDiff(edit.before, edit.after))
    diff = "".join(f"{click.unstyle(line)}\n" for line in lines)
    return {"path": edit.name, "action": edit.action, "diff": diff}


def _place(root: Path, edit: ConfigEdit) -> str:
    is_link = edit.target != root / os.path.expanduser(edit.name)
    return f"{edit.name} → {edit.target}" if is_link else edit.name
