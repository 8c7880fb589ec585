"""A file system that is really full, in a mount namespace of the calling process."""

import ctypes
import os
import shutil
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

FILLER = "filler"
_NEW_USER_AND_MOUNT_NAMESPACES = 0x10000000 | 0x00020000


def mount_small_disk(folder):
    """The folder keeps its content. Call it before the process has threads."""
    libc, user, group = ctypes.CDLL(None, use_errno=True), os.getuid(), os.getgid()
    assert libc.unshare(_NEW_USER_AND_MOUNT_NAMESPACES) == 0, os.strerror(ctypes.get_errno())
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"0 {user} 1")
    Path("/proc/self/gid_map").write_text(f"0 {group} 1")
    with tempfile.TemporaryDirectory() as aside:
        shutil.copytree(folder, aside, dirs_exist_ok=True)
        options = b"size=8m,nr_inodes=500"
        assert libc.mount(b"small", os.fsencode(folder), b"tmpfs", 0, options) == 0
        shutil.copytree(aside, folder, dirs_exist_ok=True)


def fill(folder, with_what="bytes"):
    """Until no byte fits, or no further file."""
    with suppress(OSError):
        Path(folder, FILLER).write_bytes(bytes(9 << 20) if with_what == "bytes" else b"")
        for number in count() if with_what == "files" else ():
            Path(folder, f"{FILLER}{number}").touch()
