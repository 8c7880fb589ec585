"""Reaching a path under the root without following a symbolic link."""

import os
import stat
from pathlib import Path
from typing import NamedTuple

from axiom_tui.model.errors import AxiomError, Code

BY_DESCRIPTOR = os.open in os.supports_dir_fd
NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)
FOLDER_FLAGS = os.O_RDONLY | getattr(os, "O_DIRECTORY", 0) | NO_FOLLOW
# A folder that is only passed through need not be opened for reading, which is slower.
_PASSING_FLAGS = FOLDER_FLAGS | getattr(os, "O_PATH", 0)


class Location(NamedTuple):
    """A name in an open folder. Windows has no folder descriptors: there it is a whole path."""

    folder: int | None
    name: str

    def beside(self, path: str) -> "Location":
        """The spot of another path in the same folder."""
        name = path.rpartition("/")[2]
        if self.folder is None:
            return Location(None, os.path.join(os.path.dirname(self.name), name))
        return Location(self.folder, name)


class OpenParent:
    """Opens the path's folder one segment at a time, for the length of a `with` block.

    A parent that is swapped for a link afterwards cannot redirect what is done at the spot.
    """

    def __init__(self, root: Path, path: str) -> None:
        self._root = root
        self._path = path
        self._folder: int | None = None

    def __enter__(self) -> Location:
        *parents, name = self._path.split("/")
        if not BY_DESCRIPTOR:
            _check_parents(self._root, parents, self._path)
            return Location(None, str(self._root / self._path))
        try:
            self._folder = _open_parents(self._root, parents, self._path)
        except OSError as error:
            self._name_in(error)
            raise
        return Location(self._folder, name)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._folder is not None:
            os.close(self._folder)
        if isinstance(error, OSError):
            self._name_in(error)

    def _name_in(self, error: OSError) -> None:
        if "/" not in str(error.filename):  # a bare name says too little
            error.filename = self._path


def _open_parents(root: Path, parents: list[str], path: str) -> int:
    folder = os.open(root, _PASSING_FLAGS)
    for depth, segment in enumerate(parents, start=1):
        try:
            inner = os.open(segment, _PASSING_FLAGS, dir_fd=folder)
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
