"""Writes that survive a power cut, gathered so that they share the wait for the disk."""

import os
import posixpath
import secrets
import stat
import sys
from contextlib import suppress
from types import TracebackType
from typing import Self

from axiom_tui.model.change import LINK_MODE, Version
from axiom_tui.model.errors import AxiomError
from axiom_tui.store.fs.attributes import Attributes
from axiom_tui.store.fs.nofollow import BY_DESCRIPTOR
from axiom_tui.store.fs.tree import Tree, folder_of, write_all

TEMPORARY_PREFIX = ".axiom-tmp-"
_MOST_OPEN_FILES = 64


class Batch:
    """Everything in a batch is on disk when its `with` block ends, in no particular order."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._unsynced: list[int] = []
        self._renames: list[tuple[str, str]] = []
        self._folders: set[str] = set()
        self._placed: set[str] = set()
        self._existing: set[str] = set()
        self._is_large = False
        """Then one wait for the whole file system is quicker than one for each file."""

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        try:
            if error is None:
                self._commit()
        finally:
            self._discard()

    def stage(
        self, path: str, content: bytes, mode: int, attributes: Attributes | None = None
    ) -> bool:
        """Write a new file or link that must be safe before it is moved somewhere else.

        False if it could not be given all of the attributes.
        """
        self._tree.make_folder(folder_of(path))
        if mode == LINK_MODE:
            self._tree.create_link(path, content)
            return True
        if attributes is None:
            self._write(path, content, mode)
            return True
        self._write(path, content, 0o600)
        has_all = attributes.give_to(self._unsynced[-1])
        _set_mode(self._unsynced[-1], mode)  # last: an ACL brings a mode of its own
        return has_all

    def overwrite(self, path: str, content: bytes, mode: int) -> None:
        """Change a file in place, so that it stays the same file. A reader can find a mix."""
        self._make_room()
        self._unsynced.append(self._tree.open_to_overwrite(path))
        write_all(self._unsynced[-1], content)
        os.ftruncate(self._unsynced[-1], len(content))
        _set_mode(self._unsynced[-1], mode)

    def put(self, path: str, content: bytes, mode: int | None = None) -> None:
        """Replace a file, once a batch. A reader finds the old bytes or the new, never a mix."""
        if path in self._placed:
            return
        self._placed.add(path)
        if folder_of(path) not in self._existing:
            self.make_folder(folder_of(path) or ".")
        temporary = temporary_beside(path)
        self._renames.append((temporary, path))
        self._write(temporary, content, mode)
        self.changed(path)

    def adopt(self, path: str) -> None:
        """Sync a file that somebody wrote who may not have: AXIOM, or a process that was killed."""
        if BY_DESCRIPTOR:
            self._make_room()
            self._unsynced.append(self._tree.open_to_sync(path))

    def make_folder(self, folder: str) -> None:
        for made in self._tree.make_folder(folder):
            self.changed(made)
        self._existing.add(folder)

    def changed(self, path: str) -> None:
        """Note that a name appeared or went, so that its folder is synced."""
        self._folders.add(folder_of(path))

    def _write(self, path: str, content: bytes, mode: int | None) -> None:
        self._make_room()
        self._unsynced.append(self._tree.open_new(path, mode))
        write_all(self._unsynced[-1], content)
        if not self._is_large:
            _start_writing(self._unsynced[-1])

    def _make_room(self) -> None:
        if len(self._unsynced) < _MOST_OPEN_FILES:
            return
        if sys.platform != "linux":
            self._sync()
        self._is_large = sys.platform == "linux"
        while self._unsynced:
            os.close(self._unsynced.pop())

    def _sync(self) -> None:
        while self._unsynced:
            sync(self._unsynced[-1])
            os.close(self._unsynced.pop())

    def _commit(self) -> None:
        if self._is_large:
            _sync_file_system(self._tree)
        self._sync()
        while self._renames:
            self._tree.rename(*self._renames[-1])
            self._renames.pop()
        if not BY_DESCRIPTOR:
            return
        for folder in filter(self._tree.is_folder, sorted(self._folders)):  # some have gone again
            self._unsynced.append(self._tree.open_folder(folder))
            self._sync()

    def _discard(self) -> None:
        for descriptor in self._unsynced:
            os.close(descriptor)
        for temporary, _ in self._renames:
            with suppress(OSError, AxiomError):
                self._tree.remove(temporary)


def sync(descriptor: int) -> None:
    """Return once the bytes are on the disk. On macOS, `fsync` leaves them in the drive's cache."""
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # some file systems, such as SMB, know only `fsync`
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def _sync_file_system(tree: Tree) -> None:
    import ctypes

    descriptor = tree.open_folder("")
    try:
        if ctypes.CDLL(None, use_errno=True).syncfs(descriptor):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    finally:
        os.close(descriptor)


def _set_mode(descriptor: int, mode: int) -> None:
    if BY_DESCRIPTOR and stat.S_IMODE(os.fstat(descriptor).st_mode) != mode:
        os.fchmod(descriptor, mode)


def _start_writing(descriptor: int) -> None:
    """Linux answers this hint by sending the bytes off, so the disk works while we do."""
    if hasattr(os, "posix_fadvise"):
        with suppress(OSError):
            os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)


def temporary_beside(path: str) -> str:
    """A name that no reader of `.axiom/` takes for a document."""
    return posixpath.join(folder_of(path), TEMPORARY_PREFIX + secrets.token_hex(8))


def publish(tree: Tree, path: str, content: bytes, mode: int | None = None) -> None:
    """Replace a file in one step, without waiting for the disk."""
    temporary = temporary_beside(path)
    try:
        tree.create(temporary, content, mode)
    except FileNotFoundError:
        tree.make_folder(folder_of(path) or ".")
        tree.create(temporary, content, mode)
    _move_in(tree, temporary, path)


def put_version(tree: Tree, path: str, version: Version, content: bytes) -> None:
    """The same for a file or a link. It is for a copy of the project: the gate writes the real."""
    if not version.is_link:
        publish(tree, path, content, version.mode)
        return
    temporary = temporary_beside(path)
    tree.make_folder(folder_of(path) or ".")
    tree.create_link(temporary, content)
    _move_in(tree, temporary, path)


def _move_in(tree: Tree, temporary: str, path: str) -> None:
    try:
        tree.rename(temporary, path)
    except OSError:
        tree.remove(temporary)
        raise
