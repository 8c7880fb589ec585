"""File operations that stay under the root. All of the gate's reads and writes go through here."""

import errno
import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from axiom_tui.model.change import Version, Versions
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.limits import MAX_FILE_BYTES
from axiom_tui.model.paths import parents_of
from axiom_tui.store.fs.attributes import ACL, Attributes, extended_names
from axiom_tui.store.fs.nofollow import BY_DESCRIPTOR, FOLDER_FLAGS, Location, OpenParent, is_link
from axiom_tui.store.fs.reading import (
    FILE_FLAGS,
    entries_at,
    link_at,
    load_at,
    read_at,
    require_regular,
    version_at,
)

_NO_HARD_LINKS = {errno.EPERM, errno.EINVAL, errno.EMLINK, errno.ENOSYS, errno.EOPNOTSUPP}
# Windows refuses this argument, with either value.
_NOT_FOLLOWING: dict[str, Any] = {"follow_symlinks": False} if BY_DESCRIPTOR else {}

StatKey = tuple[int, int, int, int]


class Tree:
    def __init__(self, base: Path, inside: str = "") -> None:
        """The root is `inside`, a folder under `base` that is reached without following a link."""
        self.base = base
        self.root = base / inside
        self._inside = f"{inside}/" if inside else ""
        self._prefix = os.path.join(self.root, "")

    def _at(self, path: str) -> OpenParent:
        return OpenParent(self.base, self._inside + path)

    def stat(self, path: str) -> os.stat_result | None:
        with suppress(FileNotFoundError), self._at(path) as spot:
            return os.lstat(spot.name, dir_fd=spot.folder)
        return None

    def stats(self, paths: list[str]) -> dict[str, os.stat_result]:
        """Of those that can be reached. A folder is walked to once, as in `versions`."""
        found = {}
        for _, group in groupby(paths, folder_of):
            neighbours = list(group)
            with suppress(OSError, AxiomError), self._at(neighbours[0]) as spot:
                for path in neighbours:
                    with suppress(OSError):
                        found[path] = os.lstat(spot.beside(path).name, dir_fd=spot.folder)
        return found

    def exists(self, path: str) -> bool:
        return self.stat(path) is not None

    def is_folder(self, path: str) -> bool:
        """Whether a folder is there that no link leads to. The root is `""`."""
        with suppress(FileNotFoundError, AxiomError), self._at(f"{path or '.'}/."):
            return True
        return False

    def require_file(self, path: str) -> None:
        """Raise if the path holds anything but a regular file, without opening it."""
        if status := self.stat(path):
            require_regular(status, path)

    def stat_key(self, path: str) -> StatKey | None:
        """Inode, size, and times of change: a cheap hint that something at the path moved."""
        try:
            status = os.lstat(self._prefix + path)
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def entries(self, folder: str) -> dict[str, int]:
        """Each name in the folder with its inode; nothing if the folder is absent."""
        with suppress(FileNotFoundError), self._at(folder + "/.") as spot:
            return entries_at(spot)
        return {}

    def walk(self, folder: str) -> Iterator[tuple[str, os.stat_result]]:
        """All that is in the folder, at any depth. What a folder holds comes before the folder."""
        for name in self.entries(folder):
            path = f"{folder}/{name}"
            if status := self.stat(path):
                if is_real_folder(status):
                    yield from self.walk(path)
                yield path, status

    def files_under(self, folder: str) -> Iterator[str]:
        """The regular files at any depth. Links are neither listed nor followed."""
        return (path for path, status in self.walk(folder) if stat.S_ISREG(status.st_mode))

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes | None:
        with suppress(FileNotFoundError), self._at(path) as spot:
            return read_at(spot, path, limit)[0]
        return None

    def load(self, path: str) -> tuple[Version, bytes] | None:
        with suppress(FileNotFoundError), self._at(path) as spot:
            return load_at(spot, path)
        return None

    def current(self, path: str) -> Version | None:
        """The file or link at the path. None also for a folder, and below a file or a link."""
        with self._visible(path) as (spot, status):
            if status and is_link(status):
                return link_at(spot)[0]
            return version_at(spot, path) if status else None

    def load_current(self, path: str) -> tuple[Version, bytes] | None:
        """The same with its content. That of a link is its target."""
        with suppress(FileNotFoundError), self._visible(path) as (spot, status):
            if status:
                return link_at(spot) if is_link(status) else load_at(spot, path)
        return None

    @contextmanager
    def _visible(self, path: str) -> Iterator[tuple[Location, os.stat_result | None]]:
        with ExitStack() as stack:
            spot, status = Location(None, path), None
            with suppress(FileNotFoundError, AxiomError):
                spot = stack.enter_context(self._at(path))
                status = os.lstat(spot.name, dir_fd=spot.folder)
            yield spot, None if status and is_real_folder(status) else status

    def obstacles(self, path: str) -> list[str]:
        """The files and links that must go before a file can be made at the path."""
        if self.is_folder(path):
            return [each for each, status in self.walk(path) if not is_real_folder(status)]
        if self.is_folder(folder_of(path)):
            return []
        parent = next(each for each in parents_of(path) if not self.is_folder(each))
        return [parent] if self.exists(parent) else []

    def is_public(self, path: str) -> bool:
        """Whether whoever can enter the root can also read the file, or a new one at the path."""
        for each in (*parents_of(path), path):
            try:
                status = os.lstat(self._prefix + each)
            except OSError:
                return True
            needed = stat.S_IXOTH if stat.S_ISDIR(status.st_mode) else stat.S_IROTH
            for_all = needed | needed << 3
            if status.st_mode & for_all != for_all or ACL in extended_names(self._prefix + each):
                return False
        return True

    def attributes(self, path: str) -> Attributes:
        descriptor = self.open_to_sync(path)
        try:
            return Attributes.of(descriptor)
        finally:
            os.close(descriptor)

    def version(self, path: str) -> Version | None:
        return self.versions([path])[path]

    def versions(self, paths: list[str]) -> Versions:
        """A folder is walked to once for all the paths that follow each other in it."""
        found: Versions = dict.fromkeys(paths)
        for _, group in groupby(paths, folder_of):
            neighbours = list(group)
            with suppress(FileNotFoundError), self._at(neighbours[0]) as spot:
                for path in neighbours:
                    found[path] = version_at(spot.beside(path), path)
        return found

    def make_folder(self, folder: str, mode: int = 0o777) -> list[str]:
        """Make the folder and its parents, and return those that were missing."""
        with suppress(FileNotFoundError), self._at(folder + "/."):
            return []
        return self._make_missing_folder(folder, mode)

    def open_new(self, path: str, mode: int | None = None) -> int:
        """Create a file that must not exist yet, with exactly `mode` if one is given."""
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | FILE_FLAGS
        first_mode = 0o666 if mode is None else 0o600
        with self._at(path) as spot:
            descriptor = os.open(spot.name, flags, first_mode, dir_fd=spot.folder)
            if mode is not None and BY_DESCRIPTOR:
                try:
                    os.fchmod(descriptor, mode)
                except OSError:
                    os.close(descriptor)
                    raise
            return descriptor

    def open_to_sync(self, path: str) -> int:
        with self._at(path) as spot:
            return os.open(spot.name, os.O_RDONLY | FILE_FLAGS, dir_fd=spot.folder)

    def create(self, path: str, content: bytes, mode: int | None = None) -> None:
        descriptor = self.open_new(path, mode)
        try:
            write_all(descriptor, content)
        except OSError:
            self.remove(path)
            raise
        finally:
            os.close(descriptor)

    def create_link(self, path: str, target: bytes) -> None:
        with self._at(path) as spot:
            os.symlink(os.fsdecode(target), spot.name, dir_fd=spot.folder)

    def open_to_overwrite(self, path: str) -> int:
        with self._at(path) as spot:
            return os.open(spot.name, os.O_WRONLY | FILE_FLAGS, dir_fd=spot.folder)

    @contextmanager
    def appending(self, path: str) -> Iterator[int]:
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | FILE_FLAGS
        with self._at(path) as spot:
            descriptor = os.open(spot.name, flags, 0o666, dir_fd=spot.folder)
            try:
                yield descriptor
            finally:
                os.close(descriptor)

    def link(self, source: str, target: str) -> bool:
        """Give a file a second name. False where the file system cannot."""
        with self._at(target) as new, self._at(source) as old:
            try:
                os.link(
                    old.name,
                    new.name,
                    src_dir_fd=old.folder,
                    dst_dir_fd=new.folder,
                    **_NOT_FOLLOWING,
                )
            except OSError as error:
                if error.errno in _NO_HARD_LINKS:
                    return False
                raise
        return True

    def rename(self, source: str, target: str) -> None:
        with self._at(target) as new, self._at(source) as old:
            os.replace(old.name, new.name, src_dir_fd=old.folder, dst_dir_fd=new.folder)

    def set_mode(self, path: str, mode: int) -> None:
        if BY_DESCRIPTOR:
            descriptor = self.open_to_sync(path)
            try:
                os.fchmod(descriptor, mode)
            finally:
                os.close(descriptor)

    def touch(self, path: str) -> None:
        with self._at(path) as spot:
            os.utime(spot.name, dir_fd=spot.folder, **_NOT_FOLLOWING)

    def remove(self, path: str) -> None:
        with suppress(FileNotFoundError), self._at(path) as spot:
            os.unlink(spot.name, dir_fd=spot.folder)

    def remove_all(self, folder: str) -> None:
        with suppress(FileNotFoundError), self._at(folder) as spot:
            if is_link(os.lstat(spot.name, dir_fd=spot.folder)):
                os.unlink(spot.name, dir_fd=spot.folder)
            else:
                shutil.rmtree(spot.name, dir_fd=spot.folder)

    def remove_if_empty(self, folder: str) -> None:
        with suppress(OSError, AxiomError), self._at(folder) as spot:
            os.rmdir(spot.name, dir_fd=spot.folder)

    def open_folder(self, folder: str) -> int:
        """A descriptor to sync or lock the folder by. Not on Windows. The root is `""`."""
        with self._at(folder + "/." if folder else ".") as spot:
            return os.open(spot.name, FOLDER_FLAGS, dir_fd=spot.folder)

    @contextmanager
    def exclusive(self, folder: str) -> Iterator[None]:
        """Let one process in at a time. The system ends this when its holder dies."""
        if sys.platform == "win32":
            yield
            return
        import fcntl

        descriptor = self.open_folder(folder)
        try:
            with suppress(OSError):  # NFS cannot lock a folder
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)

    def _make_missing_folder(self, folder: str, mode: int = 0o777) -> list[str]:
        try:
            with self._at(folder) as spot:
                os.mkdir(spot.name, mode, dir_fd=spot.folder)
        except FileExistsError:
            return []
        except FileNotFoundError:
            if not folder_of(folder):
                raise
            return self._make_missing_folder(folder_of(folder)) + self.make_folder(folder, mode)
        return [folder]


def is_real_folder(status: os.stat_result) -> bool:
    return stat.S_ISDIR(status.st_mode) and not is_link(status)


def write_all(descriptor: int, content: bytes) -> None:
    rest = memoryview(content)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]
