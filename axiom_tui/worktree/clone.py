"""Copying one file as quickly as its file system can."""

import errno
import os
import stat
import sys
from contextlib import suppress

from axiom_tui.model.limits import MIB
from axiom_tui.store.fs.nofollow import BY_DESCRIPTOR
from axiom_tui.store.fs.tree import write_all

_MOST_AT_ONCE = 1024 * MIB
_BLOCK = 512
_OUT_OF_ROOM = (errno.ENOSPC, errno.EDQUOT)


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
        # This makes a reflink where it can. Between two file systems only `sendfile` works.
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
