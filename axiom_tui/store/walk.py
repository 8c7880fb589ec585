"""Reaching a path under the root without following a symbolic link."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from axiom_tui.model.errors import AxiomError, Code

BY_DESCRIPTOR = os.open in os.supports_dir_fd
NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)
FOLDER_FLAGS = os.O_RDONLY | getattr(os, "O_DIRECTORY", 0) | NO_FOLLOW


class Spot(NamedTuple):
    """A name in an open folder. Windows has no folder descriptors: there it is a whole path."""

    folder: int | None
    name: str

    def beside(self, path: str) -> "Spot":
        """The spot of another path in the same folder."""
        name = path.rpartition("/")[2]
        if self.folder is None:
            return Spot(None, os.path.join(os.path.dirname(self.name), name))
        return Spot(self.folder, name)


@contextmanager
def reach(root: Path, path: str) -> Iterator[Spot]:
    """Open the path's folder one segment at a time.

    A parent that is swapped for a link afterwards cannot redirect what is done at the spot.
    """
    *parents, name = path.split("/")
    folder = None
    try:
        if BY_DESCRIPTOR:
            folder = _open_parents(root, parents, path)
        else:
            _check_parents(root, parents, path)
        yield Spot(folder, name if BY_DESCRIPTOR else str(root / path))
    except OSError as error:
        if "/" not in str(error.filename):  # a bare name says too little
            error.filename = path
        raise
    finally:
        if folder is not None:
            os.close(folder)


def _open_parents(root: Path, parents: list[str], path: str) -> int:
    folder = os.open(root, FOLDER_FLAGS)
    for depth, segment in enumerate(parents, start=1):
        try:
            inner = os.open(segment, FOLDER_FLAGS, dir_fd=folder)
        except FileNotFoundError:
            raise
        except OSError:
            _require_folder(os.lstat(segment, dir_fd=folder), parents[:depth], path)
            raise
        finally:
            os.close(folder)
        folder = inner
    return folder


def _check_parents(root: Path, parents: list[str], path: str) -> None:
    for depth in range(1, len(parents) + 1):
        _require_folder(os.lstat(root.joinpath(*parents[:depth])), parents[:depth], path)


def _require_folder(status: os.stat_result, segments: list[str], path: str) -> None:
    parent = "/".join(segments)
    if is_link(status):
        message = f"{parent} is a symbolic link, and the gate follows none. Use the real path."
        raise AxiomError(Code.SYMLINK_IN_PATH, message, path)
    if not stat.S_ISDIR(status.st_mode):
        message = f"{parent} is not a folder, so {path} cannot exist. Move it away first."
        raise AxiomError(Code.TARGET_TYPE, message, path)


def is_link(status: os.stat_result) -> bool:
    """A symbolic link, or a Windows junction: any reparse point that names another place."""
    names_another_place = getattr(status, "st_reparse_tag", 0) & 0x20000000
    return stat.S_ISLNK(status.st_mode) or bool(names_another_place)
