"""A task's files in a fresh git repository that owes nothing to the user's git settings."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from axiom_tui.extras.experiments.manifest import ExperimentTask
from axiom_tui.model.errors import AxiomError, Code

# Git finds the user's ignore and attributes files even without their configuration. And an agent
# may start git with an environment of its own.
_CONFIG = f"""\
[user]
name = axiom-tui eval
email = eval@example.invalid
[core]
autocrlf = false
hooksPath = .git/hooks
excludesFile = {os.devnull}
attributesFile = {os.devnull}
[commit]
gpgSign = false
[maintenance]
auto = false
"""


def isolated_environment() -> dict[str, str]:
    """The user's variables, without git's and those of an enclosing experiment."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("GIT_", "AXIOM_EVAL_"))
    }
    return kept | {
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ATTR_NOSYSTEM": "1",
    }


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="axiom-eval-", ignore_cleanup_errors=True) as name:
        yield Path(name).resolve()


def make_fixture(folder: Path, task: ExperimentTask) -> None:
    for file in task.files:
        target = folder / file.path
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(file.content.encode())
        except OSError as error:
            message = (
                f"{file.path} of task {task.id} cannot be written: {error.strerror}. "
                "Change the path, or set TMPDIR to another disk."
            )
            raise AxiomError(Code.INVALID_INPUT, message, file.path) from error
    _git(folder, "init", "--template=", "--initial-branch=main")
    (folder / ".git/hooks").mkdir(exist_ok=True)
    with (folder / ".git/config").open("a", encoding="utf-8") as config:
        config.write(_CONFIG)
    _git(folder, "add", "--all", "--force")  # the task's own .gitignore may name its files
    _git(folder, "commit", "--message=Start the task")


def commit_set_up(folder: Path) -> None:
    """The agent starts from a clean tree in both arms."""
    _git(folder, "add", "--all")
    _git(folder, "commit", "--allow-empty", "--no-verify", "--message=Set up")


def _git(folder: Path, *arguments: str) -> None:
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env=isolated_environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            start_new_session=True,  # Ctrl-C is for the experiment, which ends in good order
        )
    except FileNotFoundError as error:
        message = "Fixtures are made with git, which is not on PATH. Install git 2.32 or later."
        raise AxiomError(Code.GIT_NOT_FOUND, message) from error
    if done.returncode:
        cause = " ".join(done.stderr.decode(errors="replace").split())
        message = f"`git {arguments[0]}` failed in a fixture: {cause} Fix that, then try again."
        raise AxiomError(Code.GIT_FAILED, message)
