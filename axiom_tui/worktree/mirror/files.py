"""The files of a repository that are neither objects, refs nor settings."""

import os
from contextlib import suppress
from io import FileIO
from pathlib import Path

from axiom_tui.store.data_path import UNDER_GIT
from axiom_tui.store.fs.tree import Tree
from axiom_tui.worktree.copy import copy_content
from axiom_tui.worktree.copy_folder import FolderCopy
from axiom_tui.worktree.mirror.refs import write_reflog
from axiom_tui.worktree.mirror.source import UNFINISHED, Checkout, Position, reflog_of

_SPARSE = "info/sparse-checkout"
_NOT_A_TOOLS = {
    *("objects", "refs", "reftable", "logs", "hooks", "info", "lfs"),
    *("worktrees", "modules", "sequencer", "fsmonitor--daemon", UNDER_GIT, *UNFINISHED),
}


def copy_if_present(file: Path, folder: Tree, path: str) -> None:
    """Never as a link, through which git would write into the real repository."""
    if file.suffix != ".lock" and file.is_file():
        with suppress(FileNotFoundError), FileIO(file) as content:
            copy_content(content, folder, path)


def copy_index(real: Checkout, folder: Tree) -> None:
    """With its time, by which git knows which entries to doubt."""
    for file in (*real.own.glob("sharedindex.*"), real.own / "index"):
        copy_if_present(file, folder, file.name)
    if not (real.own / "index").exists():
        folder.remove("index")


def copy_info(real: Checkout, folder: Tree) -> None:
    for file in (real.shared / "info").glob("*"):
        if f"info/{file.name}" != _SPARSE:
            copy_if_present(file, folder, f"info/{file.name}")
    copy_if_present(real.own / _SPARSE, folder, _SPARSE)


def copy_reflogs(real: Checkout, position: Position, folder: Tree) -> None:
    if (real.shared / "reftable").is_dir():
        write_reflog(folder, "HEAD", reflog_of(real.top, "HEAD"))
        return
    copy_if_present(real.own / "logs/HEAD", folder, "logs/HEAD")
    for name in position["refs"]:
        if name.startswith("refs/heads/"):
            copy_if_present(real.shared / "logs" / name, folder, f"logs/{name}")


def copy_folders_of_tools(real: Checkout, folder: Tree) -> None:
    """Such as git-crypt's, whose filter fails every `git status` without it."""
    for source in (*real.own.iterdir(), *real.shared.iterdir()):
        if source.name not in _NOT_A_TOOLS and source.is_dir() and not folder.exists(source.name):
            target = folder.root / source.name
            with suppress(FileNotFoundError, PermissionError):  # one that is not ours to read
                FolderCopy(source, target, _is_a_lock, with_links=False).make()


def _is_a_lock(path: str, is_folder: bool) -> bool:
    return path.endswith(".lock")


def copy_hooks(real: Checkout, folder: Tree) -> None:
    """A link to a script of the project leads to the copy's."""
    hooks, tops = real.shared / "hooks", [real.top.resolve()]
    if real.shared.name == ".git":
        tops.append(real.shared.parent)
    for file in hooks.rglob("*"):
        path = f"hooks/{file.relative_to(hooks).as_posix()}"
        script = Path(os.path.realpath(file))
        if script.is_relative_to(real.shared) or (file.is_dir() and not file.is_symlink()):
            copy_if_present(file, folder, path)
            continue
        link = folder.root / path
        link.parent.mkdir(parents=True, exist_ok=True)
        if top := next(filter(script.is_relative_to, tops), None):
            link.symlink_to(os.path.relpath(folder.base / script.relative_to(top), link.parent))
        else:
            link.symlink_to(script)
