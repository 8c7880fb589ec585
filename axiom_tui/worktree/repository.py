"""A repository of its own for a copy of a checkout, and keeping it up with the real one."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from axiom_tui.model.errors import AxiomError
from axiom_tui.store.fs.atomic import publish
from axiom_tui.store.fs.tree import Tree
from axiom_tui.worktree.copy import copy_file
from axiom_tui.worktree.mirror import objects, subfolder
from axiom_tui.worktree.mirror.config import Setting, config_text, install_push_refusal, settings_of
from axiom_tui.worktree.mirror.refs import CopiedRefs, write_reflog, write_refs
from axiom_tui.worktree.mirror.source import (
    UNFINISHED,
    Checkout,
    Position,
    Stamps,
    are_current,
    checkout_at,
    position_of,
    reflog_of,
    stamps_of,
)
from axiom_tui.worktree.relocate import writable

__all__ = ["RepositoryState", "copy_repository", "follow_repository", "install_push_refusal"]

_LOCKS = ("index.lock", "HEAD.lock", "packed-refs.lock", "shallow.lock")
_SPARSE = "info/sparse-checkout"
_LARGE_FILES = "lfs/objects"


class RepositoryState(TypedDict):
    """The real repository as the copy last saw it."""

    stamps: Stamps
    position: Position
    is_unfinished: bool
    """In the middle of a merge or the like."""
    tree: str | None
    """For a project that is a subfolder of a checkout: HEAD's version of it."""


def copy_repository(
    source: Path, target: Path, borrows_objects: bool = False
) -> RepositoryState | None:
    """Give `target`, which has no `.git`, one that mirrors the checkout at `source`.

    None if there is no repository that git can read. One that borrows the real objects is for a
    short use, and gets no hooks.
    """
    real = checkout_at(source)
    if real is None:
        return None
    stamps = stamps_of(real)
    if real.top == source:
        position = position_of(source)
        if position is None:
            return None
        _create(real, position, settings_of(real), target, borrows_objects)
        return RepositoryState(
            stamps=stamps, position=position, is_unfinished=_is_unfinished(real), tree=None
        )
    if not subfolder.is_tracked(source):
        return None
    tree = subfolder.tree_of(source)
    with subfolder.stand_in(real, source, tree, None) as (part, position):
        _create(part, position, subfolder.settings_for_a_part(real), target, False)
    return RepositoryState(stamps=stamps, position=position, is_unfinished=False, tree=tree)


def _create(
    real: Checkout, position: Position, settings: list[Setting], target: Path, borrows: bool
) -> None:
    folder = Tree(target, ".git")
    if borrows:
        settings = [each for each in settings if each[0] != "core.hookspath"]
    with writable(target):
        folder.root.mkdir()
        try:
            for name in ("refs/heads", "refs/tags", "hooks"):
                folder.make_folder(name)
            folder.create("config", config_text(settings))
            _copy_index(real, folder)  # before the objects, so that all which it names are there
            _copy_small_files(real, folder)
            _provide_objects(real, target, borrows)
            if not borrows:
                _copy_hooks(real, target)
                _copy_reflogs(real, position, folder)
            write_refs(folder, position)
        except BaseException:
            shutil.rmtree(folder.root, ignore_errors=True)
            raise


def _provide_objects(real: Checkout, target: Path, borrows: bool) -> None:
    source, copied = real.shared / "objects", Tree(target, ".git/objects")
    if borrows:
        copied.root.mkdir()
        alternates = [source]
    else:
        objects.copy_objects(source, copied)
        _add_large_files(real, target)
        alternates = objects.alternates_of(source)
    if alternates:
        publish(copied, objects.ALTERNATES, objects.alternates_text(alternates))


def _add_large_files(real: Checkout, target: Path) -> None:
    if (real.shared / _LARGE_FILES).is_dir():
        Tree(target, ".git").make_folder(_LARGE_FILES)
        copied = Tree(target, f".git/{_LARGE_FILES}")
        objects.add_missing_large_files(real.shared / _LARGE_FILES, copied)


def _copy_index(real: Checkout, folder: Tree) -> None:
    """With its time, by which git knows which entries to doubt."""
    for file in (*real.own.glob("sharedindex.*"), real.own / "index"):
        try:
            copy_file(Tree(real.own), folder, file.name)
        except FileNotFoundError:
            folder.remove(file.name)


def _copy_small_files(real: Checkout, folder: Tree) -> None:
    for name in ("shallow", "description"):
        _copy_content(real.shared / name, folder, name)
    for file in (real.shared / "info").glob("*"):
        if f"info/{file.name}" != _SPARSE:
            _copy_content(file, folder, f"info/{file.name}")
    _copy_content(real.own / _SPARSE, folder, _SPARSE)


def _copy_content(file: Path, folder: Tree, path: str) -> None:
    """Not a link to it, through which git would write into the real repository."""
    with suppress(FileNotFoundError):
        if file.is_file() and file.suffix != ".lock":
            publish(folder, path, file.read_bytes(), file.stat().st_mode & 0o777)


def _copy_reflogs(real: Checkout, position: Position, folder: Tree) -> None:
    if (real.shared / "reftable").is_dir():
        write_reflog(folder, "HEAD", reflog_of(real.top, "HEAD"))
        return
    _copy_content(real.own / "logs/HEAD", folder, "logs/HEAD")
    for name in position["refs"]:
        if name.startswith("refs/heads/"):
            _copy_content(real.shared / "logs" / name, folder, f"logs/{name}")


def _copy_hooks(real: Checkout, target: Path) -> None:
    """A link to a script of the project leads to the copy's."""
    hooks, folder = real.shared / "hooks", Tree(target, ".git")
    tops = [real.top, real.shared.parent] if real.shared.name == ".git" else [real.top]
    for file in hooks.rglob("*"):
        path = f"hooks/{file.relative_to(hooks).as_posix()}"
        script = Path(os.path.realpath(file))
        if script.is_relative_to(real.shared) or (file.is_dir() and not file.is_symlink()):
            _copy_content(file, folder, path)
            continue
        link = folder.root / path
        link.parent.mkdir(parents=True, exist_ok=True)
        if top := next((each for each in tops if script.is_relative_to(each)), None):
            link.symlink_to(os.path.relpath(target / script.relative_to(top), link.parent))
        else:
            link.symlink_to(script)


def follow_repository(source: Path, target: Path, state: RepositoryState) -> RepositoryState:
    """Bring in what has moved in the real repository since `state`. No working file is touched.

    If the copy's repository is gone, busy or has links in the way, the same state comes back, so
    that the next call tries again.
    """
    if are_current(state["stamps"]):
        return state
    real = checkout_at(source)
    if real is None or (real.top == source) != (state["tree"] is None):
        return state
    try:
        if not _is_at_rest(Tree(target, ".git")):
            return state
        if state["tree"] is None:
            return _follow_checkout(real, target, state)
        return _follow_subfolder(real, source, target, state)
    except (AxiomError, FileNotFoundError, IsADirectoryError, PermissionError):
        return state


def _follow_checkout(real: Checkout, target: Path, state: RepositoryState) -> RepositoryState:
    stamps, is_unfinished = stamps_of(real), _is_unfinished(real)
    before, now = state["position"], position_of(real.top)
    if now is None:
        return state
    # A merge that is given up moves nothing, but its conflicts must leave the index.
    has_finished = state["is_unfinished"] and not is_unfinished
    moves_head = has_finished or (now["head"], now["commit"]) != (before["head"], before["commit"])
    if (moves_head or now != before) and not _update(real, target, before, now, moves_head):
        return state
    return RepositoryState(stamps=stamps, position=now, is_unfinished=is_unfinished, tree=None)


def _follow_subfolder(
    real: Checkout, source: Path, target: Path, state: RepositoryState
) -> RepositoryState:
    stamps, tree = stamps_of(real), subfolder.tree_of(source)
    before = now = state["position"]
    if tree != state["tree"]:
        with subfolder.stand_in(real, source, tree, before) as (part, now):
            if not _update(part, target, before, now, moves_head=True):
                return state
    return RepositoryState(stamps=stamps, position=now, is_unfinished=False, tree=tree)


def _update(
    real: Checkout, target: Path, before: Position, now: Position, moves_head: bool
) -> bool:
    """False if the agent's git is at work."""
    folder = Tree(target, ".git")
    objects.add_missing_objects(real.shared / "objects", Tree(target, ".git/objects"))
    _add_large_files(real, target)
    refs = CopiedRefs(folder)
    if refs.is_locked or not _is_at_rest(folder):
        return False
    _copy_content(real.shared / "shallow", folder, "shallow")
    refs.follow(before, now, moves_head)
    if moves_head:
        _copy_index(real, folder)
    return True


def _is_unfinished(real: Checkout) -> bool:
    return any((real.own / name).exists() for name in UNFINISHED)


def _is_at_rest(folder: Tree) -> bool:
    names = folder.entries(".").keys()
    return "HEAD" in names and names.isdisjoint((*_LOCKS, *UNFINISHED, "BISECT_LOG", "reftable"))
