"""A repository of its own for a copy of a checkout, and keeping it up with the real one."""

import os
import re
import shutil
from pathlib import Path
from typing import TypedDict

from axiom_tui.model.errors import AxiomError
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.git.run import git
from axiom_tui.worktree.copy import writable
from axiom_tui.worktree.mirror import files, objects, subfolder
from axiom_tui.worktree.mirror.config import Setting, config_text, settings_of
from axiom_tui.worktree.mirror.refs import CopiedRefs, write_refs
from axiom_tui.worktree.mirror.source import (
    UNFINISHED,
    Checkout,
    Position,
    Stamps,
    are_current,
    checkout_at,
    position_of,
    stamps_of,
)

_COMMIT_ID = re.compile(r"[0-9a-f]{40,64}")
_LOCKS = ("index.lock", "HEAD.lock", "packed-refs.lock", "shallow.lock")
_SOMETHING_IN_THE_WAY = (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError)
_NEED_THE_FULL_COPY = ("core.hookspath", "filter.")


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
        position = position_of(real)
        if position is None:
            return None
        _create(real, position, settings_of(real), target, borrows_objects)
        return RepositoryState(
            stamps=stamps, position=position, is_unfinished=_is_unfinished(real), tree=None
        )
    # A folder with a broken `.git` is part of the checkout around it, in the copy too.
    if os.path.lexists(source / ".git") or not subfolder.is_tracked(source):
        return None
    tree = subfolder.tree_of(source)
    with subfolder.stand_in(real, source, tree) as (part, position):
        _create(part, position, subfolder.settings_for_a_part(real), target, False)
    return RepositoryState(stamps=stamps, position=position, is_unfinished=False, tree=tree)


def _create(
    real: Checkout, position: Position, settings: list[Setting], target: Path, borrows: bool
) -> None:
    folder = Tree(target, ".git")
    if borrows:
        settings = [each for each in settings if not each[0].startswith(_NEED_THE_FULL_COPY)]
    with writable(Tree(target), ""):
        folder.root.mkdir()
        try:
            for name in ("refs/heads", "refs/tags", "hooks"):
                folder.make_folder(name)
            folder.create("config", config_text(settings))
            files.copy_index(real, folder)  # before the objects, so that they hold all it names
            files.copy_info(real, folder)
            if borrows:
                objects.borrow_objects(real.shared, folder)
            else:
                objects.copy_objects(real.shared, folder)
                files.copy_hooks(real, folder)
                files.copy_reflogs(real, position, folder)
                files.copy_folders_of_tools(real, folder)
            write_refs(folder, position)
        except BaseException:
            shutil.rmtree(folder.root, ignore_errors=True)
            raise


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
    except (AxiomError, *_SOMETHING_IN_THE_WAY):
        return state


def work_set_aside(source: Path, target: Path, state: RepositoryState) -> list[str]:
    """Where the copy's repository has commits that neither its files nor the real one hold."""
    try:
        found = CopiedRefs(Tree(target, ".git")).set_aside()
    except (AxiomError, *_SOMETHING_IN_THE_WAY):
        return []
    copied = set(state["position"]["refs"].values())
    places = (
        place
        for commit, place in found.items()
        if _COMMIT_ID.fullmatch(commit) and commit not in copied
        if git(source, "cat-file", "-e", commit) is None
    )
    return list(dict.fromkeys(places))


def _follow_checkout(real: Checkout, target: Path, state: RepositoryState) -> RepositoryState:
    stamps, is_unfinished = stamps_of(real), _is_unfinished(real)
    before, now = state["position"], position_of(real)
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
        with subfolder.stand_in(real, source, tree, before["commit"], state["tree"] or "") as (
            part,
            now,
        ):
            if not _update(part, target, before, now, moves_head=True):
                return state
    return RepositoryState(stamps=stamps, position=now, is_unfinished=False, tree=tree)


def _update(
    real: Checkout, target: Path, before: Position, now: Position, moves_head: bool
) -> bool:
    """False if a git is at work on either side."""
    if moves_head and (real.own / "index.lock").exists():  # a commit moves HEAD before the index
        return False
    folder = Tree(target, ".git")
    objects.add_missing_objects(real.shared, folder)
    refs = CopiedRefs(folder)
    if refs.is_locked or not _is_at_rest(folder):
        return False
    refs.follow(before, now, moves_head)
    if moves_head:
        files.copy_index(real, folder)
    return True


def _is_unfinished(real: Checkout) -> bool:
    return any((real.own / name).exists() for name in UNFINISHED)


def _is_at_rest(folder: Tree) -> bool:
    names = folder.entries(".").keys()
    return "HEAD" in names and names.isdisjoint((*_LOCKS, *UNFINISHED, "BISECT_LOG", "reftable"))
