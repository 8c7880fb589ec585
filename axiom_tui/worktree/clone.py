"""Copying files and folders as `cp -a` does, with reflinks where the file system has them.

The kernel takes nearly all of the time. More threads only wait for each other.
"""

import errno
import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from axiom_tui.model.limits import MIB
from axiom_tui.store.fs.nofollow import BY_DESCRIPTOR, is_link
from axiom_tui.store.fs.reading import FILE_FLAGS
from axiom_tui.store.fs.tree import write_all
from axiom_tui.worktree.walk import Skip

_MOST_AT_ONCE = 64 * MIB
_BLOCK = 512
_READ = os.O_RDONLY | FILE_FLAGS
_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | FILE_FLAGS
_CLONE_NO_OWNER = 2
_OUT_OF_REACH = (FileNotFoundError, NotADirectoryError, PermissionError)


class FolderCopy:
    def __init__(
        self,
        skip: Skip,
        on_files: Callable[[int], None] = lambda _: None,
        on_unreadable: Callable[[str], None] | None = None,
    ) -> None:
        self._skip = skip
        self._on_files = on_files
        self._on_unreadable = on_unreadable
        self._count = 0
        self._first_names: dict[tuple[int, int], str] = {}
        """The copies of files that have several names, by the real device and inode."""

    def make(self, source: Path, target: Path) -> None:
        old, new = os.path.join(source, ""), os.path.join(target, "")
        made, waiting = [], [""]
        while waiting:
            folder = waiting.pop()
            try:
                status = os.stat(old + folder)
                entries = list(os.scandir(old + folder))
            except _OUT_OF_REACH as error:
                if not folder:
                    raise
                self._pass_over(folder, error)
                continue
            os.mkdir(new + folder, 0o700)
            made.append((folder, status))
            waiting += self._fill_folder(f"{folder}/" if folder else "", entries, new)
        # Last, and from the inside out: a folder may be read-only, and filling it moves its time.
        for folder, status in reversed(made):
            _give_attributes(old + folder, new + folder, status)

    def _fill_folder(self, prefix: str, entries: list[os.DirEntry[str]], new: str) -> list[str]:
        """Returns the folders in it."""
        folders = []
        # By inode, which is roughly the order on the disk.
        for entry in sorted(entries, key=os.DirEntry.inode):
            path = prefix + entry.name
            is_a_link = entry.is_symlink() or _is_junction(entry)
            is_folder = not is_a_link and entry.is_dir()
            if self._skip(path, is_folder):
                continue
            if is_folder:
                folders.append(path)
            elif is_a_link or entry.is_file():
                copy = _copy_link if is_a_link else self._copy_file
                try:
                    copy(entry.path, new + path)
                except _OUT_OF_REACH as error:
                    if error.filename != entry.path or error.filename2:  # the fault is the copy's
                        raise
                    self._pass_over(path, error)
                    continue
                self._count += 1
                self._on_files(self._count)
        return folders

    def _copy_file(self, source: str, target: str) -> None:
        old = os.open(source, _READ)
        try:
            status = os.fstat(old)
            if stat.S_ISREG(status.st_mode) and not self._link_to_first_name(target, status):
                _create_from(old, target, status)
        except OSError as error:
            error.filename = target
            raise
        finally:
            os.close(old)

    def _link_to_first_name(self, target: str, status: os.stat_result) -> bool:
        if status.st_nlink > 1:
            first = self._first_names.setdefault((status.st_dev, status.st_ino), target)
            if first != target:
                with suppress(OSError):  # not every file system can
                    os.link(first, target)
                    return True
        return False

    def _pass_over(self, path: str, error: OSError) -> None:
        """What has gone needs no word: caches come and go."""
        if isinstance(error, PermissionError):
            if self._on_unreadable is None:
                raise error
            self._on_unreadable(path)


def _is_junction(entry: os.DirEntry[str]) -> bool:
    return os.name == "nt" and is_link(entry.stat(follow_symlinks=False))


def _copy_link(source: str, target: str) -> None:
    status = os.lstat(source)
    os.symlink(os.readlink(source), target, os.name == "nt" and os.path.isdir(source))
    if BY_DESCRIPTOR:
        os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns), follow_symlinks=False)


def _create_from(source: int, target: str, status: os.stat_result) -> None:
    if sys.platform == "darwin" and not _clone()(source, -1, os.fsencode(target), _CLONE_NO_OWNER):
        _give_attributes(source, target, status)
        return
    new = os.open(target, _CREATE, 0o600)
    try:
        fill(source, new, status)
    finally:
        os.close(new)
    if not BY_DESCRIPTOR:
        _give_attributes(source, target, status)


@cache
def _clone() -> Callable[[int, int, bytes, int], int]:
    """The reflink of macOS. With an absolute path it needs no descriptor of a folder."""
    import ctypes

    return ctypes.CDLL(None).fclonefileat


def fill(source: int, target: int, status: os.stat_result) -> None:
    """Give a new file the content of an open one, and its mode and times except on Windows."""
    if sys.platform == "linux" and status.st_blocks * _BLOCK + MIB < status.st_size:
        _copy_around_holes(source, target, status.st_size)
    else:
        _copy_range(source, target, status.st_size)
    if BY_DESCRIPTOR:
        _give_attributes(source, target, status)


def _copy_range(source: int, target: int, size: int) -> None:
    """From where each file stands. The source may turn out shorter."""
    if hasattr(os, "copy_file_range"):
        # This makes a reflink where it can. If it refuses, the plain way goes on or says why.
        with suppress(OSError):
            while size and (done := os.copy_file_range(source, target, min(size, _MOST_AT_ONCE))):
                size -= done
    while size and (chunk := os.read(source, min(size, MIB))):
        write_all(target, chunk)
        size -= len(chunk)


def _copy_around_holes(source: int, target: int, size: int) -> None:
    """A disk image or a database may be far larger than the room that it takes."""
    end = 0
    while end < size:
        try:
            start = os.lseek(source, end, os.SEEK_DATA)
        except OSError as error:
            if error.errno != errno.ENXIO:
                raise
            break
        end = os.lseek(source, start, os.SEEK_HOLE)
        os.lseek(source, start, os.SEEK_SET)
        os.lseek(target, start, os.SEEK_SET)
        _copy_range(source, target, end - start)
    os.ftruncate(target, size)


def _give_attributes(source: int | str, target: int | str, status: os.stat_result) -> None:
    if sys.platform == "linux":
        with suppress(OSError):
            for name in os.listxattr(source):
                with suppress(OSError):  # some are root's to set
                    os.setxattr(target, name, os.getxattr(source, name))
    os.chmod(target, _mode_of_the_copy(status))
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))


def _mode_of_the_copy(status: os.stat_result) -> int:
    """The copy is ours: we can still read it, and nobody else's program runs as us."""
    mode = stat.S_IMODE(status.st_mode)
    if sys.platform == "win32" or status.st_uid == os.geteuid():
        return mode
    if stat.S_ISDIR(status.st_mode):
        return mode | stat.S_IRUSR | stat.S_IXUSR
    return mode & ~(stat.S_ISUID | stat.S_ISGID) | stat.S_IRUSR
