"""Copying a folder as `cp -a` does, on several cores if it is large."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

from axiom_tui.worktree.clone import FirstNames, copy_link, copy_regular, give_attributes
from axiom_tui.worktree.copy_processes import PROCESSES, CopyProcesses
from axiom_tui.worktree.walk import Skip, is_junction

FILES_WITHOUT_HELP = 500
"""Fewer take less time than starting a process."""

_FILES_IN_A_BATCH = 100
_MOST_WAITING_BATCHES = 32
_SECONDS_BETWEEN_REPORTS = 0.1
_OUT_OF_REACH = (FileNotFoundError, NotADirectoryError, PermissionError)


class FolderCopy:
    """The functions are called in the caller's thread."""

    def __init__(
        self,
        source: Path,
        target: Path,
        skip: Skip,
        on_files: Callable[[int], None] = lambda _: None,
        on_unreadable: Callable[[str], None] | None = None,
        with_links: bool = True,
    ) -> None:
        self._source = os.path.join(source, "")
        self._target = os.path.join(target, "")
        self._skip = skip
        self._on_files = on_files
        self._on_unreadable = on_unreadable
        self._with_links = with_links
        self._count = 0
        self._folders: list[tuple[str, os.stat_result]] = []
        self._first_names: FirstNames = {}

    def make(self) -> None:
        files = self._walk()
        for path in islice(files, FILES_WITHOUT_HELP if PROCESSES > 1 else None):
            self._copy(path)
        with closing(CopyProcesses(self._source, self._target)) as processes:
            waiting: deque[tuple[int, Future[list[str]]]] = deque()
            while batch := list(islice(files, _FILES_IN_A_BATCH)):
                waiting.append((len(batch), processes.submit(batch)))
                while waiting and (waiting[0][1].done() or len(waiting) > _MOST_WAITING_BATCHES):
                    self._finish(*waiting.popleft())
            while waiting:
                self._finish(*waiting.popleft())
        # Last, and from the inside out: a folder may be read-only, and filling it moves its time.
        for folder, status in reversed(self._folders):
            give_attributes(self._source + folder, self._target + folder, status)

    def _walk(self) -> Iterator[str]:
        """Make the folders and the links, and yield the regular files."""
        folders = [""]
        while folders:
            folder = folders.pop()
            prefix = f"{folder}/" if folder else ""
            for entry in self._enter(folder):
                path = prefix + entry.name
                is_a_link = entry.is_symlink() or is_junction(entry)
                is_folder = not is_a_link and entry.is_dir()
                if self._skip(path, is_folder) or (is_a_link and not self._with_links):
                    continue
                if is_folder:
                    folders.append(path)
                elif is_a_link:
                    self._copy(path, is_a_link=True)
                elif entry.is_file():
                    yield path

    def _enter(self, folder: str) -> list[os.DirEntry[str]]:
        """Make the folder's twin. The entries come by inode, roughly their order on the disk."""
        try:
            status = os.stat(self._source + folder)
            entries = sorted(os.scandir(self._source + folder), key=os.DirEntry.inode)
        except _OUT_OF_REACH as error:
            if not folder:
                raise
            self._pass_over(folder, error)
            return []
        os.mkdir(self._target + folder, 0o700)
        self._folders.append((folder, status))
        return entries

    def _copy(self, path: str, is_a_link: bool = False) -> None:
        source, target = self._source + path, self._target + path
        try:
            if is_a_link:
                copy_link(source, target)
            else:
                copy_regular(source, target, self._first_names)
        except _OUT_OF_REACH as error:
            if error.filename != source or error.filename2:  # the fault is the copy's
                raise
            self._pass_over(path, error)
        else:
            self._report(1)

    def _finish(self, size: int, batch: Future[list[str]]) -> None:
        while not wait([batch], _SECONDS_BETWEEN_REPORTS).done:
            self._report(0)
        left = batch.result()
        self._report(size - len(left))
        for path in left:
            with suppress(FileNotFoundError):
                os.unlink(self._target + path)
            self._copy(path)

    def _report(self, files: int) -> None:
        self._count += files
        self._on_files(self._count)

    def _pass_over(self, path: str, error: OSError) -> None:
        """What has gone needs no word: caches come and go."""
        if isinstance(error, PermissionError):
            if self._on_unreadable is None:
                raise error
            self._on_unreadable(path)
