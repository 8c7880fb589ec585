"""The repository's files, read a folder at a time and only as far as a check asks."""

import stat
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from axiom_tui.store.fs.nofollow import is_link
from axiom_tui.store.fs.tree import Tree

if TYPE_CHECKING:
    from axiom_tui.store.git.root_ignore import Ignore

_NEVER_LISTED = {".git", ".axiom", "node_modules", "dist"}
_ROOT = "."


class Listing:
    """Regular files that are not ignored, nearest the root first. No folder is read twice."""

    def __init__(self, tree: Tree, require_time_left: Callable[[], None]) -> None:
        self._tree = tree
        self._require_time_left = require_time_left
        self._files: list[str] = []
        self._unread = deque([_ROOT])

    def __iter__(self) -> Iterator[str]:
        position = 0
        while position < len(self._files) or self._unread:
            self._require_time_left()
            if position < len(self._files):
                yield self._files[position]
                position += 1
            else:
                self._read_next_folder()

    @cached_property
    def _ignore(self) -> "Ignore":
        from axiom_tui.store.git.root_ignore import (
            Ignore,  # slow to load, and few runs list anything
        )

        return Ignore.of_root(self._tree)

    def _read_next_folder(self) -> None:
        # Nothing is kept of a folder that fails, so the next check meets the same error.
        entries = list(self._entries(self._unread[0], self._ignore))
        self._unread.popleft()
        self._unread.extend(path for path, is_folder in entries if is_folder)
        self._files.extend(path for path, is_folder in entries if not is_folder)

    def _entries(self, folder: str, ignore: "Ignore") -> Iterator[tuple[str, bool]]:
        # A listing only proves that a file is there, so a closed folder lets nothing through.
        with suppress(PermissionError):
            for name in sorted(self._tree.entries(folder).keys() - _NEVER_LISTED):
                self._require_time_left()
                path = name if folder == _ROOT else f"{folder}/{name}"
                status = self._tree.stat(path)
                if status is None or is_link(status):
                    continue
                is_folder = stat.S_ISDIR(status.st_mode)
                is_ordinary = is_folder or stat.S_ISREG(status.st_mode)
                if is_ordinary and not ignore.matches(path, is_folder):
                    yield path, is_folder
