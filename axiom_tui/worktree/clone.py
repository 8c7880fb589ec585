"""Copying one file as `cp -a` does, as a reflink where the file system has them.

The processes that share a large copy import this without any installed package.
"""

import errno
import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from axiom_tui.model.limits import MIB
from axiom_tui.store.fs.nofollow import BY_DESCRIPTOR, NO_FOLLOW

_MOST_AT_ONCE = 64 * MIB
_BLOCK = 512
_BINARY = getattr(os, "O_BINARY", 0)
_READ = os.O_RDONLY | NO_FOLLOW | _BINARY | getattr(os, "O_NONBLOCK", 0)
_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY
_CLONE_NO_OWNER = 2

FirstNames = dict[tuple[int, int], str]
"""The copies of files that have several names, by the real device and inode."""


def copy_regular(source: str, target: str, first_names: FirstNames | None) -> bool:
    """Without `first_names`, a file that has several names is left, and this returns False.

    An error names the source only if that could not be opened.
    """
    old = os.open(source, _READ)
    try:
        status = os.fstat(old)
        if not stat.S_ISREG(status.st_mode):  # it was when its folder was listed
            return False
        if status.st_nlink > 1:
            if first_names is None:
                return False
            first = first_names.setdefault((status.st_dev, status.st_ino), target)
            if first != target:
                with suppress(OSError):  # not every file system can
                    os.link(first, target)
                    return True
        _create_from(old, target, status)
    except OSError as error:
        error.filename = target
        raise
    finally:
        os.close(old)
    return True


def copy_link(source: str, target: str) -> None:
    status = os.lstat(source)
    os.symlink(os.readlink(source), target, os.name == "nt" and os.path.isdir(source))
    if BY_DESCRIPTOR:
        os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns), follow_symlinks=False)


def _create_from(source: int, target: str, status: os.stat_result) -> None:
    if sys.platform == "darwin" and not _clone()(source, -1, os.fsencode(target), _CLONE_NO_OWNER):
        give_attributes(source, target, status)
        return
    new = os.open(target, _CREATE, 0o600)
    try:
        fill(source, new, status)
    finally:
        os.close(new)
    if not BY_DESCRIPTOR:
        give_attributes(source, target, status)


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
        give_attributes(source, target, status)


def _copy_range(source: int, target: int, size: int) -> None:
    """From where each file stands. The source may turn out shorter."""
    if hasattr(os, "copy_file_range"):
        # This makes a reflink where it can. If it refuses, the plain way goes on or says why.
        with suppress(OSError):
            while size and (done := os.copy_file_range(source, target, min(size, _MOST_AT_ONCE))):
                size -= done
    while size and (chunk := os.read(source, min(size, MIB))):
        size -= len(chunk)
        while chunk:
            chunk = chunk[os.write(target, chunk) :]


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


def give_attributes(source: int | str, target: int | str, status: os.stat_result) -> None:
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
