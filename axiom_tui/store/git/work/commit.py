"""Running `git commit` on an index of its own, so that the person's staged work stays staged.

As git does for `git commit PATH`, the index that is to follow the commit waits in `index.lock`.
After a kill, that keeps git from committing an index which would revert the commit.
"""

import filecmp
import os
import shutil
import subprocess
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from axiom_tui.diff.git_patch import Blob
from axiom_tui.model.decision import Actor
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wording import some
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.git.fingerprint import fingerprint_between
from axiom_tui.store.git.objects import Entry
from axiom_tui.store.git.repo import Checkout
from axiom_tui.store.git.run import (
    INTERRUPTED,
    git_command,
    git_environment,
    git_list,
    git_output,
    git_text,
    not_started,
)
from axiom_tui.store.git.trailers import records_in, with_trailers
from axiom_tui.store.git.work.hooks import PASSED, REFUSED, Expected, write_hooks
from axiom_tui.store.git.work.index import IndexCopy
from axiom_tui.store.git.work.repository import Repository

_FOLDER = "axiom-commit"
_NEXT_INDEX, _TREE = "next-index", "tree"
_MOST_OUTPUT = 8000

Files = Mapping[str, Blob | None]
Terminal = Literal["none", "prompts", "all"]
"""What git may use it for: nothing, asking for a passphrase, or its output too."""


class NewCommit(NamedTuple):
    on: Checkout
    files: Files
    """By git's path."""
    message: str
    approvers: list[Actor]
    restage: Callable[[dict[str, Entry]], Files]
    """From what is staged at those paths to what is to be staged there afterwards."""


class Landed(NamedTuple):
    commit: str
    fingerprint: str
    warnings: list[str]
    output: str


def signs_commits(folder: Path) -> bool:
    return git_text(folder, "config", "--type=bool", "commit.gpgsign") == "true"


def run_commit(repository: Repository, new: NewCommit, terminal: Terminal) -> Landed:
    folder = repository.folder / _FOLDER
    # Projects in one repository have a lock each, and share this folder.
    with Tree(repository.folder.parent).exclusive(repository.folder.name):
        _settle(repository)
        folder.mkdir(0o700)
        try:
            tree = _prepare(repository, new)
            fingerprint = fingerprint_between(repository.top, new.on.commit, tree)
            text = with_trailers(new.message, new.approvers, fingerprint)
            (folder / "message").write_bytes(text.encode())
            write_hooks(repository, folder, Expected(tree, new.on.commit, new.on.branch))
            code, output = _run(repository, terminal)
            commit, warnings = _examine(repository, new.on, tree, fingerprint, (code, output))
        finally:
            _finish(repository)
    return Landed(commit, fingerprint, warnings, output)


def finish_cut_off_commit(repository: Repository) -> None:
    if (repository.folder / _FOLDER).exists():
        with Tree(repository.folder.parent).exclusive(repository.folder.name):
            _settle(repository)


def require_unlocked_index(repository: Repository) -> None:
    if (repository.folder / "index.lock").exists():
        raise _locked(repository)


def _locked(repository: Repository) -> AxiomError:
    message = (
        "Git's index is locked, so nothing was committed. Wait for the git command that is "
        f"running. If there is none, remove {repository.folder / 'index.lock'}."
    )
    return AxiomError(Code.LOCKED, message, reason="git-index")


def _prepare(repository: Repository, new: NewCommit) -> str:
    """Make both indexes and take git's lock. Gives the tree to commit."""
    folder, own = repository.folder / _FOLDER, Tree(repository.folder)
    seen = own.stat_key("index")
    committed = IndexCopy(repository, folder / "index")
    committed.reset(new.on.commit)
    committed.put(new.files)
    tree = committed.write_tree()
    (folder / _TREE).write_text(tree)
    following = IndexCopy(repository, folder / _NEXT_INDEX)
    staged = {path: each.entry for path, each in following.staged(new.files).items()}
    following.put(new.restage(staged))
    following.refresh()
    try:
        with (repository.folder / "index.lock").open("xb") as lock:
            lock.write(following.file.read_bytes())
            lock.flush()
            os.fsync(lock.fileno())
    except FileExistsError as error:
        raise _locked(repository) from error
    shutil.copystat(following.file, repository.folder / "index.lock")
    if own.stat_key("index") != seen:
        message = "Something was staged a moment ago, so nothing was committed. Try again."
        raise AxiomError(Code.CONFLICT, message, reason="git-busy")
    return tree


def _hooks_option(repository: Repository) -> str:
    return f"core.hooksPath={repository.folder / _FOLDER}"


def _run(repository: Repository, terminal: Terminal) -> tuple[int, str]:
    folder = repository.folder / _FOLDER
    options = "--quiet", "--cleanup=whitespace", "--file", str(folder / "message")
    arguments = "-c", _hooks_option(repository), "commit", *options
    # A file, since a hook must not die of a broken pipe while it has someone's edits stashed.
    with (folder / "output").open("w+b") as output:
        try:
            done = subprocess.run(
                git_command(repository.top, *arguments, as_user=True),
                env=git_environment() | {"GIT_INDEX_FILE": str(folder / "index")},
                stdin=subprocess.DEVNULL if terminal == "none" else None,
                stdout=None if terminal == "all" else output,
                stderr=None if terminal == "all" else output,
                start_new_session=terminal == "none",
            )
        except OSError as error:
            raise not_started(error) from error
        output.seek(0)
        return done.returncode, output.read()[-_MOST_OUTPUT:].decode(errors="replace").strip()


def _examine(
    repository: Repository, on: Checkout, tree: str, fingerprint: str, ending: tuple[int, str]
) -> tuple[str, list[str]]:
    """The new commit and what there is to say about it, or else why there is none."""
    top, (code, output) = repository.top, ending
    passed, head = _noted(repository, PASSED), _revision(repository, "HEAD")
    if refused := _noted(repository, REFUSED):
        raise _not_as_shown(repository, on, tree, refused)
    if head == (on.commit or "") or (code and not passed):
        raise _failed(code, output) if head == (on.commit or "") else _head_moved()
    message = git_text(top, "cat-file", "commit", head)
    is_vouched_for = any(each.fingerprint == fingerprint for each in records_in(message))
    is_as_shown = _revision(repository, f"{head}^{{tree}}") == tree
    if is_as_shown and _parent_of(repository, head) == (on.commit or ""):
        removed = "A hook removed the review's trailers, so `audit` finds no record in this commit."
        return head, [] if is_vouched_for else [removed]
    if passed and not is_vouched_for:
        return passed, ["A hook has moved HEAD on since. See `git log`."]
    back = passed or _parent_of(repository, head)
    git_output(top, "update-ref", *(("HEAD", back, head) if back else ("-d", "HEAD", head)))
    if not passed:  # git did not run our hook: it is older than 2.28
        raise _not_as_shown(repository, on, tree, head)
    return passed, [
        f"A hook amended the commit, so its trailers no longer held. HEAD is back at the commit "
        f"that you saw. The amended one is {head[:7]}, and its changes are staged."
    ]


def _not_as_shown(repository: Repository, on: Checkout, tree: str, commit: str) -> AxiomError:
    paths = git_list(repository.top, "diff-tree", "-r", "-z", "--name-only", tree, commit)
    if not paths or _parent_of(repository, commit) != (on.commit or ""):
        return _head_moved()
    message = (
        f"A git hook changed {some(paths)} in the commit, which was then no longer what was "
        "reviewed, so nothing was committed. Have that change reviewed first, or commit with "
        "git, which leaves no record of a review."
    )
    return AxiomError(Code.CONFLICT, message, reason="hook-changed", paths=paths)


def _head_moved() -> AxiomError:
    message = "HEAD moved while the commit was being made, so nothing was committed. Try again."
    return AxiomError(Code.PREIMAGE_CHANGED, message, reason="head-moved")


def _failed(code: int, output: str) -> AxiomError:
    message = "`git commit` failed, so nothing was committed. Fix what git or its hook reports."
    if code == INTERRUPTED:
        message = "`git commit` was interrupted, so nothing was committed."
    return AxiomError(
        Code.GIT_FAILED, message, reason="commit-failed", exitCode=code, output=output
    )


def _settle(repository: Repository) -> None:
    """After a kill. Its `git commit` may have outlived us."""
    if not (repository.folder / _FOLDER).exists():
        return
    import psutil

    for process in psutil.process_iter(["cmdline"]):
        if _hooks_option(repository) in (process.info["cmdline"] or ()):
            message = f"An earlier commit is still running, as process {process.pid}. Wait for it."
            raise AxiomError(Code.LOCKED, message, reason="git-busy")
    _finish(repository)


def _finish(repository: Repository) -> None:
    """Our lock becomes the index if the commit has landed, and otherwise goes."""
    folder, lock = repository.folder / _FOLDER, repository.folder / "index.lock"
    with suppress(FileNotFoundError):
        if filecmp.cmp(folder / _NEXT_INDEX, lock, shallow=False):
            if _revision(repository, "HEAD^{tree}") == _noted(repository, _TREE):
                os.replace(lock, repository.folder / "index")
            else:
                lock.unlink()
    shutil.rmtree(folder, ignore_errors=True)


def _noted(repository: Repository, name: str) -> str:
    file = Path(repository.folder, _FOLDER, name)
    return file.read_text().strip() if file.exists() else ""


def _revision(repository: Repository, name: str) -> str:
    return git_text(repository.top, "rev-parse", "--quiet", "--verify", name)


def _parent_of(repository: Repository, commit: str) -> str:
    return _revision(repository, f"{commit}^")
