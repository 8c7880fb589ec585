"""Finding the files whose status differs from the scan table's. No content is read here.

As in git, a folder is listed again only if its own status has changed.
"""

import os
import stat
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from axiom_tui.model.paths import parents_of
from axiom_tui.store.fs.tree import folder_of, is_real_folder
from axiom_tui.store.scan_table import FolderRow, ScanTable
from axiom_tui.worktree.coverage import Coverage, is_project_entry

_SECOND = 1_000_000_000
# How long after a change a second one can still get the same time.
_FINE_RESOLUTION, _COARSE_RESOLUTION = _SECOND // 50, 2 * _SECOND
_STATUS = attrgetter("st_ino", "st_size", "st_mtime_ns", "st_ctime_ns", "st_mode")


def changed_at(status: os.stat_result) -> int:
    """On Windows, `ctime` is the time of creation."""
    return status.st_mtime_ns if os.name == "nt" else status.st_ctime_ns


def stat_of(status: os.stat_result) -> int:
    return hash(_STATUS(status))


def trusted_stat(status: os.stat_result, read_at: int | None = None) -> int | None:
    """None for a file that changed so lately that it could change again without showing it.

    `read_at` is when its content is read, in nanoseconds, if that is not now.
    """
    moment = changed_at(status)
    resolution = _FINE_RESOLUTION if moment % (_SECOND // 100) else _COARSE_RESOLUTION
    return stat_of(status) if (read_at or time.time_ns()) - moment > resolution else None


class _Listing(NamedTuple):
    files: list[bytes]
    """Whole paths, ready for `lstat`."""
    stats: list[int | None]


class StatusCache:
    """The table's statuses in memory. A process that scans again keeps it."""

    def __init__(self, root: Path, table: ScanTable) -> None:
        self._root = os.fsencode(root)
        self.folders = table.folders()
        self.subfolders: dict[str, set[str]] = defaultdict(set)
        self.listings: dict[str, _Listing] = {}
        for folder in self.folders:
            self._load(table, folder)

    def catch_up(self, table: ScanTable) -> None:
        while table.changed_folders:
            folder = table.changed_folders.pop()
            if row := table.folder(folder):
                self.folders[folder] = row
                self._load(table, folder)
            elif self.folders.pop(folder, None):
                del self.listings[folder]
                self.subfolders[folder_of(folder)].discard(folder)

    def below(self, folder: str) -> list[str]:
        """The folder and those in it, at any depth."""
        found = [folder]
        for each in found:
            found += self.subfolders.get(each, ())
        return found

    def paths_of(self, files: Iterable[bytes]) -> list[str]:
        return [os.fsdecode(file[len(self._root) + 1 :]) for file in files]

    def place_of(self, path: str) -> bytes:
        return self._root + b"/" + os.fsencode(path) if path else self._root

    def _load(self, table: ScanTable, folder: str) -> None:
        prefix, rows = self.place_of(folder) + b"/", table.stats_in(folder)
        files, stats = [prefix + name for name, _ in rows], [each for _, each in rows]
        self.listings[folder] = _Listing(files, stats)
        if folder:
            self.subfolders[folder_of(folder)].add(folder)


class StatusWalk:
    """One pass over the tree. New folders get their rows at once, and the rest in `settle`."""

    def __init__(
        self, cache: StatusCache, table: ScanTable, coverage: Coverage, marks_new: bool
    ) -> None:
        self._cache = cache
        self._table = table
        self._coverage = coverage
        self._marks_new = marks_new
        self._listed: dict[str, FolderRow] = {}
        self.suspects: list[str] = []
        """The files that may be new, changed or gone."""
        self.gone: dict[str, int] = {}
        """The folders that have gone, each with its mode."""
        self.unreadable: list[str] = []

    def run(self, must_stop: Callable[[], bool], adds: bool = True, anew: bool = False) -> bool:
        """False if it was stopped. Unless it `adds`, it enters no new folder.

        `anew` lists every folder, asks the rules about it again, and suspects every file.
        """
        self._cache.catch_up(self._table)
        waiting = [""]
        while waiting:
            if must_stop():
                return False
            folder = waiting.pop()
            try:
                waiting += self._visit(folder, adds, anew)
            except (FileNotFoundError, NotADirectoryError):
                self._note_gone(folder)
            except PermissionError:
                self.unreadable.append(folder)
        return True

    def settle(self, with_gone: bool = True) -> None:
        """For when every suspect has its row: the listed folders need no listing next time."""
        for folder, row in self._listed.items():
            if row != self._cache.folders.get(folder):
                self._table.put_folder(folder, row)
        for folder in self.gone if with_gone else ():
            self._table.remove_folder(folder)

    def _visit(self, folder: str, adds: bool, anew: bool) -> Iterable[str]:
        """Gives the folders to visit next."""
        cache, row = self._cache, self._cache.folders.get(folder)
        status = os.lstat(cache.place_of(folder))
        if not is_real_folder(status):
            raise NotADirectoryError
        if row is None and not adds:
            return ()
        if row is None or anew:
            row = self._judge(folder, row, status)
        if row.is_ignored:
            return ()
        if row.stat == stat_of(status) and not anew:
            with suppress(FileNotFoundError):  # a file has gone just now
                self._compare(cache.listings[folder])
                return cache.subfolders.get(folder, ())
        listed = row._replace(stat=trusted_stat(status), mode=stat.S_IMODE(status.st_mode))
        subfolders = self._list(folder, anew)
        self._listed[folder] = listed
        return subfolders | cache.subfolders.get(folder, set())

    def _compare(self, listing: _Listing) -> None:
        # This is nearly all of a scan's time, so the loop stays in C.
        stats = list(map(hash, map(_STATUS, map(os.lstat, listing.files))))
        if stats != listing.stats:
            pairs = zip(listing.files, listing.stats, stats, strict=True)
            self.suspects += self._cache.paths_of(file for file, old, new in pairs if old != new)

    def _list(self, folder: str, anew: bool) -> set[str]:
        cache, subfolders, differing = self._cache, set(), []
        known = dict(zip(*cache.listings.get(folder, ((), ())), strict=True))
        with os.scandir(cache.place_of(folder) + b"/") as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    status = entry.stat(follow_symlinks=False)
                    if is_real_folder(status):
                        subfolders.update(cache.paths_of([entry.path]))
                    elif known.pop(entry.path, None) != stat_of(status) or anew:
                        differing.append(entry.path)
        self.suspects += filter(is_project_entry, cache.paths_of([*differing, *known]))
        return set(filter(is_project_entry, subfolders))

    def _judge(self, folder: str, known: FolderRow | None, status: os.stat_result) -> FolderRow:
        is_ignored = bool(folder) and self._coverage.ignores(folder, is_folder=True)
        if known and known.is_ignored == is_ignored:
            return known
        for each in self._cache.below(folder) if known else ():
            self._table.remove_folder(each)
        row = FolderRow(None, stat.S_IMODE(status.st_mode), is_ignored, self._marks_new)
        self._table.put_folder(folder, row)
        self._cache.catch_up(self._table)
        return row

    def _note_gone(self, folder: str) -> None:
        cache = self._cache
        for each in cache.below(folder) if folder in cache.folders else ():
            self.gone[each] = cache.folders[each].mode
            if not cache.folders[each].is_ignored:
                self.suspects += cache.paths_of(cache.listings[each].files)


def add_folders_of(path: str, table: ScanTable, coverage: Coverage, root: Path) -> None:
    """For a file that no walk has led to. One of its folders may be new."""
    for folder in ["", *parents_of(path)]:
        if table.folder(folder) is None:
            mode = stat.S_IMODE(os.lstat(root / folder).st_mode)
            outer = table.folder(folder_of(folder)) if folder else None
            is_ignored = bool(outer and (outer.is_ignored or coverage.ignores(folder, True)))
            table.put_folder(folder, FolderRow(None, mode, is_ignored, is_new=bool(folder)))
