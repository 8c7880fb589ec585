"""The one walk over a project's files."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from axiom_tui.store import layout
from axiom_tui.store.fs.nofollow import is_link

Skip = Callable[[str, bool], bool]
"""Takes a path, and whether it is a folder."""


class Found(NamedTuple):
    path: str
    is_folder: bool
    entry: os.DirEntry[str]

    @property
    def is_file(self) -> bool:
        """A regular one."""
        return self.entry.is_file(follow_symlinks=False)


def walk(
    root: Path,
    skip: Skip,
    start: str = "",
    nearest_first: bool = False,
    passes_over: type[OSError] = FileNotFoundError,
) -> Iterator[Found]:
    """In the order of paths, or by depth. A folder comes before its contents.

    No link is followed. A folder is read only when the walk gets there, and is left out if it has
    gone or reading it raises `passes_over`.
    """
    waiting: deque[Found | str] = deque([start])  # a string is a folder that is yet to be read
    add = waiting.append if nearest_first else waiting.appendleft
    while waiting:
        found = waiting.popleft()
        if isinstance(found, str):
            waiting.extendleft(reversed(_children(root, found, skip, passes_over)))
            continue
        yield found
        if found.is_folder:
            add(found.path)


def _children(root: Path, folder: str, skip: Skip, passes_over: type[OSError]) -> list[Found]:
    prefix, children = f"{folder}/" if folder else "", []
    with suppress(FileNotFoundError, passes_over), os.scandir(root / folder) as entries:
        for entry in entries:
            path = prefix + entry.name
            # A Windows junction passes for a folder.
            is_folder = entry.is_dir(follow_symlinks=False) and not is_junction(entry)
            if path not in (".git", layout.AXIOM) and not skip(path, is_folder):
                children.append(Found(path, is_folder, entry))
    # A folder sorts as its contents do, with a slash after its name.
    return sorted(children, key=lambda each: each.path + "/" * each.is_folder)


def is_junction(entry: os.DirEntry[str]) -> bool:
    return os.name == "nt" and is_link(entry.stat(follow_symlinks=False))
