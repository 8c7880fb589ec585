"""The folder that holds our own data: under git's directory, or else in `.axiom/review/`."""

import errno
import os
import shutil
import stat
from collections.abc import Iterable
from pathlib import Path

from axiom_tui.store import layout
from axiom_tui.store.data_path import UNDER_GIT, WITHOUT_GIT, present_place, proper_place
from axiom_tui.store.fs.atomic import Batch, publish
from axiom_tui.store.fs.tree import Tree, folder_of

_PRIVATE_FOLDER = 0o700
_COPIED = "copied"


class DataDir(Tree):
    """Its paths are relative to the data folder. Making one touches nothing on disk."""

    def __init__(self, project: Path) -> None:
        self.project = Tree(project)
        self.locate()

    def locate(self) -> None:
        """Another process may have moved the folder, as after `git init`."""
        base, self._place = present_place(str(self.project.root))
        super().__init__(Path(base), self._place)

    @property
    def is_under_git(self) -> bool:
        return self._place != WITHOUT_GIT

    def shown(self, path: str) -> str:
        """The path as a person in the project's root would type it."""
        return Path(os.path.relpath(self.root / path, self.project.root)).as_posix()

    def make(self) -> int:
        """Make sure that the folder exists, and return the mode for files in it.

        It starts private. Once its owner opens it to a group, what is put in it follows.
        """
        status = self.stat(".")
        if status is None or not (self.is_under_git or self.stat_key(".gitignore")):
            base = Tree(self.base)
            with Batch(base) as batch:
                for made in base.make_folder(self._place, _PRIVATE_FOLDER):
                    batch.changed(made)
                if not self.is_under_git:
                    batch.put(f"{self._place}/.gitignore", b"*\n")
        is_shared = status is not None and status.st_mode & stat.S_IWGRP
        return 0o660 if is_shared else 0o600

    def mode_for(self, paths: Iterable[str], modes: Iterable[int] = ()) -> int | None:
        """The mode of a file in `.axiom/` that tells of these files. None if anyone may read it.

        `modes` are those of their versions that are not in the tree.
        """
        is_public = all(mode & stat.S_IROTH for mode in modes)
        return None if is_public and all(map(self.project.is_public, paths)) else self.make()

    def delete(self) -> None:
        base = Tree(self.base)
        base.remove_all(self._place)
        if self.is_under_git:
            base.remove_if_empty(folder_of(self._place))

    def move_under_git(self) -> None:
        """If the data is in `.axiom/review/` and the project has a repository, move it there."""
        if self.stat_key(_COPIED):  # the move was cut off before its last step
            self._remove_the_original()
        base, place = proper_place(str(self.project.root))
        if place == self._place or not all(os.access(each, os.W_OK) for each in (base, self.root)):
            return
        with self.project.exclusive(layout.AXIOM):
            self.locate()
            if not self.is_under_git:
                _move(self.project, Tree(Path(base)), place)
                self.locate()
                self._remove_the_original()

    def mark_in_use(self) -> None:
        """The mark names the project, as seen from git's directory, for `follow_a_rename`."""
        owner = os.fsencode(os.path.relpath(self.project.root, self.base))
        if self.read(layout.IN_USE) != owner:
            publish(self, layout.IN_USE, owner, self.make())

    def follow_a_rename(self) -> None:
        """A subfolder's data folder is named after its path, so it must be renamed with it."""
        if not self._left_behind():
            return
        with self.project.exclusive(layout.AXIOM):
            if earlier := self._left_behind():
                git_folder = Tree(self.base)
                git_folder.remove_all(self._place)  # a hook may have noted a session there
                git_folder.rename(earlier, self._place)
                self.project.remove(layout.POINTER)

    def _left_behind(self) -> str | None:
        """The place that `.axiom/` points to, if its project is gone. That of a copy is not."""
        is_used = any(map(self.stat_key, (layout.DATABASE, layout.IN_USE, layout.COPIES)))
        pointer = None if is_used or not self.is_under_git else self.project.read(layout.POINTER)
        name = os.path.basename(os.fsdecode(pointer or b"").strip())
        if not name.startswith(("main-", "worktree-")):
            return None
        earlier = f"{UNDER_GIT}/{name}"
        owner = Tree(self.base).read(f"{earlier}/{layout.IN_USE}")
        return earlier if owner and not (self.base / os.fsdecode(owner)).exists() else None

    def _remove_the_original(self) -> None:
        if self.is_under_git and os.access(self.root, os.W_OK):
            self.project.remove_all(WITHOUT_GIT)
            self.remove(_COPIED)


def _move(project: Tree, git_folder: Tree, place: str) -> None:
    """The data appears at its new place in one step, and whole."""
    project.require_file(f"{WITHOUT_GIT}/{layout.DATABASE}")
    source, target = project.root / WITHOUT_GIT, git_folder.root / place
    with Batch(git_folder) as batch:
        batch.make_folder(folder_of(place))
        batch.changed(place)
        try:
            os.replace(source, target)
        except OSError as error:
            if error.errno != errno.EXDEV:  # as for a linked worktree on another disk
                raise
            os.replace(_synced_copy(source, target.with_name(f"{target.name}.moving")), target)


def _synced_copy(source: Path, target: Path) -> Path:
    shutil.rmtree(target, ignore_errors=True)  # what a killed process left
    shutil.copytree(source, target, symlinks=True)
    (target / _COPIED).touch()
    copy = Tree(target.parent)
    with Batch(copy) as batch:
        for path in copy.files_under(target.name):
            batch.adopt(path)
            batch.changed(path)
    return target
