"""Moving the files of the tree from one version to another, one at a time."""

import errno
import os
import stat
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from dataclasses import dataclass

from axiom_tui.engine.write.prepare import tree_moved
from axiom_tui.model.change import Change, Version, Versions, image_of
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.paths import parents_of
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.fs.atomic import Batch
from axiom_tui.store.fs.tree import Tree, folder_of

_BUSY_TRIES = 5
# Windows: access denied, sharing violation, lock violation. A scanner often lets go in a moment.
_BUSY_ON_WINDOWS = (5, 32, 33)


@dataclass(frozen=True)
class StagingDir:
    """A folder under `.axiom/` that holds versions of the tree's files, under their own paths."""

    tree: Tree
    folder: str

    def place(self, path: str) -> str:
        return f"{self.folder}/{path}"

    def make_anew(self, data: DataDir) -> None:
        """As private as the data folder, since a file's own folders may have been what hid it."""
        self.tree.remove_all(self.folder)
        is_shared = data.make() & stat.S_IWGRP
        self.tree.make_folder(self.folder, 0o770 if is_shared else 0o700)

    def set_aside(self, path: str, content: bytes, version: Version, as_copy: bool) -> None:
        """Give the tree's file a second name here, so that putting it back needs no free space."""
        self.tree.make_folder(folder_of(self.place(path)))
        if version.is_link:
            self.tree.create_link(self.place(path), content)
        elif as_copy or not self.tree.link(path, self.place(path)):
            self.tree.create(self.place(path), content, version.mode)

    def has_given_up(self, path: str) -> bool:
        """Whether the version that was staged for the path may have moved into the tree."""
        staged, target = self.tree.stat(self.place(path)), None
        with suppress(AxiomError):
            target = self.tree.stat(path)
        # A new file is linked in before its staged name goes.
        return staged is None or (target is not None and os.path.samestat(staged, target))


def load_expected(tree: Tree, path: str, expected: Version) -> bytes:
    found = tree.load_current(path)
    if found is None or found[0] != expected:
        raise _edited_meanwhile(path)
    return found[1]


def versions_now(tree: Tree, paths: list[str]) -> Versions:
    """Refuses a link in place of a folder, which hides the files, unless it is one of the paths."""
    wanted = set(paths)
    for path in {folder_of(each): each for each in paths}.values():
        if wanted.isdisjoint(parents_of(path)):
            try:
                tree.stat(path)
            except AxiomError as error:
                if error.code == Code.SYMLINK_IN_PATH:
                    raise
    # Some file systems find `Button.tsx` under the name `button.tsx` too.
    spellings = Counter(map(_folded, paths))
    return {
        path: tree.current(path) if spellings[_folded(path)] == 1 or _is_named(tree, path) else None
        for path in paths
    }


def in_write_order(changes: list[Change]) -> list[Change]:
    """A deletion that makes room for another change comes first."""
    written = {_folded(change.path) for change in changes if change.after}
    needed = written | {parent for path in written for parent in parents_of(path)}

    def makes_room(change: Change) -> bool:
        path = _folded(change.path)
        return not change.after and (path in needed or not written.isdisjoint(parents_of(path)))

    return sorted(changes, key=makes_room, reverse=True)


@dataclass
class Swapper:
    """Makes changes one by one, taking each new version from the staging folder."""

    source: StagingDir
    batch: Batch
    in_place: Container[str]
    folder_modes: Mapping[str, int]
    """For the folders that come back."""
    moved: list[Change]
    """A change joins these the moment that the tree shows it, so the caller knows what to undo."""

    def swap(self, change: Change) -> None:
        tree, path = self.source.tree, change.path
        if tree.current(path) != change.before:
            raise _edited_meanwhile(path)
        if change.before is None and change.after is None:
            return
        staged, is_linked = self.source.place(path), False
        if change.after is None:
            _despite_busy(path, lambda: tree.remove(path))
        elif change.before is None:
            self._make_room(path)
            is_linked = _create(tree, staged, path)
        elif path in self.in_place:
            self._overwrite(change, change.after)
        else:
            _despite_busy(path, lambda: tree.rename(staged, path))
        if path not in self.in_place:
            self.moved.append(change)
        self.batch.changed(path)
        if is_linked:
            tree.remove(staged)
        if image_of(tree.current(path)) != image_of(change.after):
            raise _edited_meanwhile(path)

    def _overwrite(self, change: Change, after: Version) -> None:
        tree, staged = self.source.tree, self.source.place(change.path)
        content = load_expected(tree, staged, after)
        tree.remove(staged)  # which tells a recovery that the file may be half written
        self.moved.append(change)
        self.batch.overwrite(change.path, content, after.mode)

    def _make_room(self, path: str) -> None:
        tree = self.source.tree
        if tree.is_folder(path):  # its files have gone, or else the new one cannot be made
            for folder in [*folders_under(tree, path), path]:
                tree.remove_if_empty(folder)
        for folder in parents_of(path) if not tree.is_folder(folder_of(path)) else ():
            for made in tree.make_folder(folder, self.folder_modes.get(folder, 0o777)):
                self.batch.changed(made)


def folders_under(tree: Tree, folder: str) -> list[str]:
    """The deepest first."""
    return [path for path, status in tree.walk(folder) if stat.S_ISDIR(status.st_mode)]


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def _is_named(tree: Tree, path: str) -> bool:
    """Whether the path is spelled on the disk in just this way."""
    names = (each.rpartition("/") for each in (*parents_of(path), path))
    return all(
        tree.is_folder(folder) and name in tree.entries(folder or ".") for folder, _, name in names
    )


def _create(tree: Tree, source: str, path: str) -> bool:
    """Link if possible: unlike a rename, that fails if somebody has just made the file."""
    try:
        linked = tree.link(source, path)
    except FileExistsError:
        raise _edited_meanwhile(path) from None
    if not linked:
        tree.rename(source, path)
    return linked


def _despite_busy(path: str, action: Callable[[], None]) -> None:
    for attempt in range(_BUSY_TRIES):
        try:
            return action()
        except OSError as error:
            if not _is_busy(error):
                raise
            time.sleep(0.01 * 2**attempt)
    raise AxiomError(Code.EBUSY, f"{path} is in use. Close what holds it, then try again.", path)


def _is_busy(error: OSError) -> bool:
    return error.errno == errno.EBUSY or getattr(error, "winerror", None) in _BUSY_ON_WINDOWS


def _edited_meanwhile(path: str) -> AxiomError:
    message = f"Something else wrote {path} at the same moment. Look at it, then try again."
    return tree_moved(message, "commit", [path])
