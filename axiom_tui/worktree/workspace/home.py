"""The private folder that holds a workspace's copy, outside the project."""

import os
import secrets
import shutil
import stat
import time
from contextlib import suppress
from pathlib import Path

from axiom_tui.store.data_path import has_database
from axiom_tui.worktree.status import changed_at

_OWNER_FILE = "project"
_LONGEST_NAME = 40
_TICK_SECONDS = 0.001
_LONGEST_TICK_SECONDS = 2.1


def workspaces_folder() -> Path:
    from platformdirs import user_data_path

    return (user_data_path("axiom-tui", appauthor=False) / "workspaces").resolve()


def new_copy_path(root: Path, name: str) -> Path:
    """The copy has the project's name, which tools take for the package's."""
    home = f"{root.name[:_LONGEST_NAME]}-{name}-{secrets.token_hex(3)}"
    return workspaces_folder() / home / "copy" / root.name


def make_home(copy: Path) -> None:
    _home(copy).parent.mkdir(parents=True, exist_ok=True)
    _home(copy).mkdir(0o700)
    copy.parent.mkdir()


def mark_complete(copy: Path, root: Path) -> None:
    (_home(copy) / _OWNER_FILE).write_bytes(os.fsencode(root))


def is_complete(copy: Path, root: Path) -> bool:
    """False if the copying was cut off, the copy was deleted, or it is another project's."""
    return _owner(copy) is not None and copy.is_dir() and not _is_anothers(copy, root)


def remove_home(copy: Path, root: Path) -> None:
    home = _home(copy)
    if _is_anothers(copy, root) or not home.exists():
        return
    (home / _OWNER_FILE).unlink(missing_ok=True)
    shutil.rmtree(home, ignore_errors=True)
    for folder, names, _ in os.walk(home):  # some tools make their folders read-only
        for each in (Path(folder, name) for name in names):
            if not each.is_symlink():
                each.chmod(stat.S_IRWXU)
    with suppress(FileNotFoundError):
        shutil.rmtree(home)


def size_of(copy: Path) -> int:
    """The bytes of its files. Reflinks share theirs with the project."""
    total = 0
    for folder, _, names in os.walk(copy):
        for name in names:
            with suppress(OSError):
                total += os.lstat(f"{folder}/{name}").st_size
    return total


def file_time(copy: Path) -> int:
    """The time that a file gets if it changes now. It lags behind the clock."""
    os.utime(_home(copy))
    return changed_at(_home(copy).stat())


def await_next_file_time(copy: Path) -> int:
    """Gives the present one. Whatever changes after this has a later time."""
    now, deadline = file_time(copy), time.monotonic() + _LONGEST_TICK_SECONDS
    while file_time(copy) <= now and time.monotonic() < deadline:
        time.sleep(_TICK_SECONDS)
    return now


def _home(copy: Path) -> Path:
    return copy.parent.parent


def _owner(copy: Path) -> Path | None:
    with suppress(FileNotFoundError):
        return Path(os.fsdecode((_home(copy) / _OWNER_FILE).read_bytes()))
    return None


def _is_anothers(copy: Path, root: Path) -> bool:
    """A duplicate of a project has the records of the original's workspaces. A moved one is it."""
    owner = _owner(copy)
    return owner is not None and owner != root and has_database(str(owner))
