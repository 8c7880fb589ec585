"""Copying one file as quickly as its file system can."""

import errno
import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from axiom_tui.model.limits import MIB
from axiom_tui.store.fs.nofollow import BY_DESCRIPTOR, is_link
from axiom_tui.store.fs.reading import FILE_FLAGS
from axiom_tui.store.fs.tree import write_all

_MOST_AT_ONCE = 1024 * MIB
_BLOCK = 512
_OUT_OF_ROOM = (errno.ENOSPC, errno.EDQUOT)
_READ = os.O_RDONLY | FILE_FLAGS
_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | FILE_FLAGS
_CLONE_NO_OWNER = 2


def is_junction(entry: os.DirEntry[str]) -> bool:
    return os.name == "nt" and is_link(entry.stat(follow_symlinks=False))


def copy_link(source: str, target: str) -> None:
    status = os.lstat(source)
    os.symlink(os.readlink(source), target, os.name == "nt" and os.path.isdir(source))
    if BY_DESCRIPTOR:
        os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns), follow_symlinks=False)


def copy_regular(source: str, target: str, first_names: dict[tuple[int, int], str]) -> None:
    """`first_names` collects the copies of files with several names, which stay one file."""
    old = os.open(source, _READ)
    try:
        status = os.fstat(old)
        if not stat.S_ISREG(status.st_mode):  # it was when its folder was listed
            return
        identity = status.st_dev, status.st_ino
        if status.st_nlink > 1 and identity in first_names:
            with suppress(OSError):
                os.link(first_names[identity], target)
                return
        _copy_to_a_new_file(old, target, status)
        if status.st_nlink > 1:
            first_names[identity] = target
    except OSError as error:
        error.filename = source
        raise
    finally:
        os.close(old)


def _copy_to_a_new_file(source: int, target: str, status: os.stat_result) -> None:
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
    """The reflink of macOS. It takes no notice of the folder's descriptor for an absolute path."""
    import ctypes

    return ctypes.CDLL(None).fclonefileat


def fill(source: int, target: int, status: os.stat_result) -> None:
    """Give a new file the content, mode and times of an open one, which has this status."""
    if sys.platform == "linux" and status.st_blocks * _BLOCK + MIB < status.st_size:
        _copy_around_holes(source, target, status.st_size)
    else:
        _copy_range(source, target, status.st_size)
    if BY_DESCRIPTOR:
        give_attributes(source, target, status)


def give_attributes(source: int | str, target: int | str, status: os.stat_result) -> None:
    if sys.platform == "linux":
        try:
            for name in os.listxattr(source):
                with suppress(PermissionError):
                    os.setxattr(target, name, os.getxattr(source, name))
        except OSError as error:
            if error.errno in _OUT_OF_ROOM:
                raise
    mode = stat.S_IMODE(status.st_mode)
    if mode > 0o777 or mode & stat.S_IRUSR == 0:
        mode = _mode_for_a_new_owner(status)
    os.chmod(target, mode)
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))


def _mode_for_a_new_owner(status: os.stat_result) -> int:
    """The copy is ours: we can still read it, and nobody else's program runs as us."""
    mode = stat.S_IMODE(status.st_mode)
    if sys.platform == "win32" or status.st_uid == os.geteuid():
        return mode
    if stat.S_ISDIR(status.st_mode):
        return mode | stat.S_IRUSR | stat.S_IXUSR
    return mode & ~(stat.S_ISUID | stat.S_ISGID) | stat.S_IRUSR


def _copy_range(source: int, target: int, size: int) -> None:
    """From where each file stands. The source may turn out shorter."""
    if sys.platform == "linux":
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
