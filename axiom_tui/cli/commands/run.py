"""`axiom-tui run`."""

import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

import click

from axiom_tui.agents.run.run import RunResult, run_in_workspace
from axiom_tui.cli.launch import at_terminal, open_app, root_from
from axiom_tui.cli.main import complain
from axiom_tui.cli.options import (
    guard_flags,
    guard_options,
    outer_option,
    outer_root,
    profile_option,
    root_option,
)
from axiom_tui.diff.visible import visible
from axiom_tui.model.digests import short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wording import count
from axiom_tui.review.state.project import Project
from axiom_tui.review.state.work import session_entry, work_named
from axiom_tui.store.presence import app_is_open
from axiom_tui.store.store import Store
from axiom_tui.store.workspace_marker import workspace_around
from axiom_tui.worktree.workspace.home import workspaces_folder

_NOT_FOUND = 127
_SECONDS_BETWEEN_REPORTS = 0.1
_SECONDS_BETWEEN_LINES = 2.0
_CLEAR_THE_LINE = "\r\x1b[K"


@click.command("run", context_settings={"allow_interspersed_args": False})
@click.option(
    "--name", metavar="NAME", help="The workspace. Default: `default`, or the next that is free."
)
@root_option
@profile_option
@guard_options
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def run_command(
    name: str | None, root: str | None, profile: str | None, command: tuple[str, ...]
) -> int:
    """Run an agent in a copy of the project. Only what you approve lands.

    For example: axiom-tui run -- claude. The exit code is the command's.
    """
    folder, reporter = _root(outer_root() if root is None else root), _Reporter()
    # A path may lead to a program that only the workspace has.
    if Path(command[0]).name == command[0] and not shutil.which(command[0]):
        complain(AxiomError(Code.NOT_FOUND, f"{command[0]} is not on the PATH, so nothing ran."))
        return _NOT_FOUND
    with Project(folder) as project:
        try:
            result = run_in_workspace(project, name, list(command), reporter)
        finally:
            reporter.clear()
        may_open = at_terminal() and not result.was_told_to_end
        needs_the_app = _report(project.store, result, reporter, may_open)
    if needs_the_app and may_open:
        open_app(
            [str(project.root)],
            profile or outer_option("profile"),
            may_fork=False,
            guards=guard_flags(),
        )
    return result.exit_code or int(result.problem is not None)


class _Reporter:
    """On standard error, since standard output is the command's."""

    def __init__(self) -> None:
        self._is_terminal = bool(sys.stderr and sys.stderr.isatty())
        self._reported_at = time.monotonic()
        self._is_in_line = False

    def say(self, text: str) -> None:
        self.clear()
        with suppress(OSError):  # the terminal may have closed
            print(f"axiom-tui: {visible(text)}", file=sys.stderr, flush=True)

    def progress(self, text: str) -> None:
        pause = _SECONDS_BETWEEN_REPORTS if self._is_terminal else _SECONDS_BETWEEN_LINES
        if time.monotonic() - self._reported_at < pause:
            return
        self._reported_at, self._is_in_line = time.monotonic(), self._is_terminal
        line = (
            f"{_CLEAR_THE_LINE}axiom-tui: {text}" if self._is_terminal else f"axiom-tui: {text}\n"
        )
        print(line, end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._is_in_line:
            self._is_in_line = False
            print(_CLEAR_THE_LINE, end="", file=sys.stderr, flush=True)


def _root(option: str | None) -> Path:
    """Any folder can be a project, but for one such as the home folder, which holds the copies."""
    root = Path.cwd()
    if option is not None:
        root = root_from(option).resolve()
    else:
        with suppress(AxiomError):  # nothing marks a project here
            found = root_from(None)
            root = root if _is_too_wide(found) else found
    if marker := workspace_around(str(root)):
        message = f"This is a workspace already. Start the run in the project, {marker.project}."
        raise AxiomError(Code.ROOT_NOT_ALLOWED, message)
    if _is_too_wide(root):
        message = (
            f"{root} holds your home folder or the workspaces, so it cannot be copied. "
            "Start the run in a project's folder, or name one with --root."
        )
        raise AxiomError(Code.ROOT_REQUIRED, message)
    return root


def _is_too_wide(root: Path) -> bool:
    return any(each.is_relative_to(root) for each in (Path.home().resolve(), workspaces_folder()))


def _report(store: Store, result: RunResult, reporter: _Reporter, may_open: bool) -> bool:
    """Whether work waits that no app shows."""
    workspace = result.workspace
    if result.problem:
        reporter.say(f"The last changes are in no plan yet. {result.problem.message}")
        return False
    for sentence in result.left_out:
        reporter.say(sentence)
    if stray := work_named(store, session_entry(workspace.session)):
        files = count(len(stray.changes), "file")
        reporter.say(f"{files} changed in the project itself. That shows as unreviewed work.")
    review = store.reviews.undecided_of_workspace(workspace.name)
    plan = store.scanned_plans.get(review.digest) if review else None
    is_shown = app_is_open(store.data)
    if review and plan:
        step = f"Run `axiom-tui` to review it, or `axiom-tui show {short(review.digest)}`."
        waits = f"A plan of {count(len(plan.changes), 'file')} waits"
        if is_shown:
            reporter.say(f"{waits} in the app.")
        elif not may_open:
            reporter.say(f"{waits}. {step}")
    return bool(plan or stray) and not is_shown
