"""Whether a disk is full."""

import os
from contextlib import ExitStack
from pathlib import Path

from axiom_tui.model.errors import NO_SPACE

# SQLite takes 32 KiB just to open the database, and a decision takes some pages more.
_LEAST_BYTES = 256 * 1024
_LEAST_FILES = 4


def is_low(path: Path) -> bool:
    """By the file system's own count, which leaves out quotas and what it reserves for root."""
    folder = _folder_at(path)
    if not hasattr(os, "statvfs"):
        import shutil

        return shutil.disk_usage(folder).free < _LEAST_BYTES
    status = os.statvfs(folder)
    lacks_files = status.f_files > 0 and status.f_favail < _LEAST_FILES
    return lacks_files or status.f_bavail * status.f_frsize < _LEAST_BYTES


def is_full(path: Path) -> bool:
    """Found by trying, with files that have no name."""
    import tempfile

    try:
        with ExitStack() as files:
            for _ in range(_LEAST_FILES):
                file = files.enter_context(tempfile.TemporaryFile(dir=_folder_at(path)))
                file.write(os.urandom(_LEAST_BYTES // _LEAST_FILES))  # zeros may be compressed
                file.flush()
    except OSError as error:
        return error.errno in NO_SPACE
    return False


def _folder_at(path: Path) -> Path:
    return next(filter(os.path.isdir, [path, *path.parents]))
