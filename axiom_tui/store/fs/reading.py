"""Reading the file, link or folder at a location that was reached without following a link."""

import hashlib
import os
import stat
from io import FileIO

from axiom_tui.model.change import LINK_MODE, Version
from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.limits import MAX_FILE_BYTES, MIB
from axiom_tui.store.fs.nofollow import FOLDER_FLAGS, NO_FOLLOW, Location, is_link

# Without O_NONBLOCK, opening a named pipe would wait for ever.
FILE_FLAGS = NO_FOLLOW | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)


def read_at(spot: Location, path: str, limit: int) -> tuple[bytes, int]:
    """The content and the mode."""
    file, status = open_at(spot, path)
    with file:
        if status.st_size > limit:
            message = f"{path} is over the limit of {limit // MIB} MiB. Handle it by hand."
            raise AxiomError(Code.BLOB_TOO_LARGE, message, path)
        return file.readall(), stat.S_IMODE(status.st_mode)


def load_at(spot: Location, path: str) -> tuple[Version, bytes]:
    content, mode = read_at(spot, path, MAX_FILE_BYTES)
    return Version(sha256_hex(content), mode), content


def link_at(spot: Location) -> tuple[Version, bytes]:
    target = os.fsencode(os.readlink(spot.name, dir_fd=spot.folder))
    return Version(sha256_hex(target), LINK_MODE), target


def version_at(spot: Location, path: str) -> Version | None:
    try:
        file, status = open_at(spot, path)
    except FileNotFoundError:
        return None
    except OSError as error:
        error.filename = path
        raise
    with file:
        if status.st_size <= MIB:
            sha256 = sha256_hex(file.readall())
        else:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    return Version(sha256, stat.S_IMODE(status.st_mode))


def entries_at(spot: Location) -> dict[str, int]:
    if spot.folder is None:
        return {entry.name: entry.inode() for entry in os.scandir(spot.name)}
    descriptor = os.open(spot.name, FOLDER_FLAGS, dir_fd=spot.folder)
    try:
        return {entry.name: entry.inode() for entry in os.scandir(descriptor)}
    finally:
        os.close(descriptor)


def open_at(spot: Location, path: str) -> tuple[FileIO, os.stat_result]:
    require_regular(os.lstat(spot.name, dir_fd=spot.folder), path)
    descriptor = os.open(spot.name, os.O_RDONLY | FILE_FLAGS, dir_fd=spot.folder)
    try:
        status = os.fstat(descriptor)
        require_regular(status, path)
    except (OSError, AxiomError):
        os.close(descriptor)
        raise
    return FileIO(descriptor), status


def require_regular(status: os.stat_result, path: str) -> None:
    if is_link(status) or not stat.S_ISREG(status.st_mode):
        what = "a symbolic link" if is_link(status) else "not a regular file"
        message = f"{path} is {what}, and the gate handles only regular files."
        raise AxiomError(Code.TARGET_TYPE, message, path)
