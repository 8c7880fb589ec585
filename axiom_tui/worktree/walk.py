"""The files of a working tree, with or without those that git ignores."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from axiom_tui.model.paths import parents_of
from axiom_tui.store import layout
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.git.repo import open_repository
from axiom_tui.store.git.root_ignore import Ignore

if TYPE_CHECKING:
    import pygit2

Skip = Callable[[str, bool], bool]
"""Takes a path, and whether it is a folder."""


def walk(root: Path, skip: Skip) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each folder comes before its contents. No link is followed."""
    folders = [""]
    while folders:
        prefix = folders.pop()
        with suppress(FileNotFoundError), os.scandir(root / prefix) as entries:
            for entry in entries:
                path, is_folder = prefix + entry.name, entry.is_dir(follow_symlinks=False)
                if path not in (".git", layout.AXIOM) and not skip(path, is_folder):
                    folders += [path + "/"] if is_folder else []
                    yield path, entry


def ignored_by_git(root: Path) -> Skip:
    repository = own_repository(root)
    if repository is None:
        return Ignore.of_root(Tree(root)).matches
    tracked = {entry.path for entry in repository.index}
    tracked |= {folder for path in tracked for folder in parents_of(path)}

    def is_ignored(path: str, is_folder: bool) -> bool:
        if path in tracked:
            return False
        spelled = os.fsencode(path + "/" if is_folder else path).decode(errors="replace")
        return path.endswith("/.git") or repository.path_is_ignored(spelled)

    return is_ignored


def own_repository(root: Path) -> "pygit2.Repository | None":
    """Not one that merely encloses the root, which may ignore all of it."""
    return open_repository(root) if (root / ".git").exists() else None
