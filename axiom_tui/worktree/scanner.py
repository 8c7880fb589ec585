"""The scanner: what has changed in the project since it last looked, with the bytes of both."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from posixpath import basename
from typing import NamedTuple

from axiom_tui.model.change import Version
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.limits import MAX_FILE_BYTES, MAX_IGNORED_FILE_BYTES, MIB
from axiom_tui.model.paths import parents_of
from axiom_tui.store import layout
from axiom_tui.store.copies import Keep
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.data_path import checkout_around
from axiom_tui.store.fs.nofollow import is_link
from axiom_tui.store.fs.tree import Tree, folder_of
from axiom_tui.store.scan_table import FileRow, ScanTable, scan_table
from axiom_tui.worktree.coverage import RULES_FILE, Coverage, tracked_despite_rules
from axiom_tui.worktree.status import (
    StatusCache,
    StatusWalk,
    add_folders_of,
    changed_at,
    stat_of,
    trusted_stat,
)

_TOO_LARGE = f"is over the limit of {MAX_FILE_BYTES // MIB} MiB"
RULES = "rules"
_IS_COMPLETE, _HAS_NEW_RULES, _INDEX = "complete", "new rules", "index"


class Difference(NamedTuple):
    """A side is None if there was no file."""

    before: FileRow | None
    after: FileRow | None
    problem: str = ""
    """Why today's content is not kept."""


class _Reading(NamedTuple):
    stat: int | None
    version: Version | None = None
    content: bytes | None = None
    problem: str = ""


@dataclass
class _Memory:
    """What a process keeps from one scan to the next, while no other process scans."""

    generation: str | None
    coverage: Coverage
    statuses: StatusCache | None = None


_memories: dict[tuple[Path, str], _Memory] = {}


class Scan:
    def __init__(
        self, tree: Tree, table: ScanTable, memory: _Memory, must_stop: Callable[[], bool]
    ) -> None:
        self.table = table
        self.must_stop = must_stop
        self._tree = tree
        self._memory = memory
        self._ignores_case = tree.stat_key(layout.AXIOM.upper()) is not None
        self._is_folder = cache(tree.is_folder)
        self._names_in = cache(lambda folder: set(os.listdir(folder)))

    @property
    def is_complete(self) -> bool:
        """Whether every covered file has been read once. Until then, a new path is no change."""
        return bool(self.table.recall(_IS_COMPLETE))

    @property
    def coverage(self) -> Coverage:
        return self._memory.coverage

    @coverage.setter
    def coverage(self, coverage: Coverage) -> None:
        self._memory.coverage = coverage

    def is_as_last_seen(self, path: str) -> bool:
        """By its status alone."""
        row, status = self.table.file(path), self._status_of(path)
        return row.stat == stat_of(status) if row and status else not (row or status)

    def read_if_as_last_seen(self, path: str, is_ignored: bool) -> tuple[Version, bytes] | None:
        status = self._status_of(path)
        most_bytes = MAX_IGNORED_FILE_BYTES if is_ignored else MAX_FILE_BYTES
        reading = self._read(path, status, most_bytes) if status else None
        if reading and reading.version and self.is_as_last_seen(path):
            return reading.version, reading.content or b""
        return None

    def forget_folders(self) -> None:
        """For after a write of the caller's own, which may have made or removed one."""
        self._is_folder.cache_clear()
        self._names_in.cache_clear()

    def walk(self, marks_new: bool) -> StatusWalk:
        """Not run yet. `marks_new` notes the folders that appear, for an undo to remove."""
        memory = self._memory
        memory.statuses = memory.statuses or StatusCache(self._tree.root, self.table)
        return StatusWalk(memory.statuses, self.table, memory.coverage, marks_new)

    def covers(self, path: str) -> bool:
        """False inside an ignored folder, where only an edit that names a file is followed."""
        for folder in parents_of(path):
            row = self.table.folder(folder)
            if row.is_ignored if row else self._memory.coverage.ignores(folder, is_folder=True):
                return False
        return True

    def update(
        self, path: str, keep: Keep | None = None, is_named: bool = False
    ) -> Difference | None:
        """Bring a file's row up to date. If it differs, `keep` is given both contents.

        A file that an edit `is_named` is kept at any size up to the limit, even if it is ignored.
        """
        return self._update(path, self.table.file(path), keep, is_named)

    def _update(
        self, path: str, before: FileRow | None, keep: Keep | None = None, is_named: bool = False
    ) -> Difference | None:
        status = self._status_of(path)
        if before is None and status is None:
            return None
        is_ignored = before.is_ignored if before else self._memory.coverage.ignores(path, False)
        most_bytes = MAX_IGNORED_FILE_BYTES if is_ignored and not is_named else MAX_FILE_BYTES
        reading = self._read(path, status, most_bytes) if status else None
        after = reading and FileRow(reading.stat, reading.version, is_ignored)
        if before and after and _is_the_same(before, after):
            if before != after:
                self.table.update_file(path, after)
            return None
        if keep and before and before.version:
            keep(before.version.sha256, self.table.content(path))
        if keep and reading and reading.version and reading.content is not None:
            keep(reading.version.sha256, reading.content)
        if before:
            self.table.remove_file(path)
        self.put(path, after, reading and reading.content)
        return Difference(before, after, reading.problem if reading else "")

    def pass_over(self, path: str) -> None:
        """Note that a new file is there, and keep nothing of it."""
        if status := self._status_of(path):
            self.put(path, FileRow(stat_of(status), None, is_ignored=False), None)

    def needs_covering(self) -> bool:
        """Whether the first scan is unfinished, or git would now ignore other files."""
        if not self.is_complete or self.table.recall(_HAS_NEW_RULES):
            return True
        index, (known_index, tracked) = self._index_status(), self.table.recall(_INDEX)
        if index != known_index:
            if tracked_despite_rules(self._tree.root) != tracked:
                return True
            self.table.remember(_INDEX, [index, tracked])
        return self._memory.coverage.is_outdated()

    def cover(self, since_ns: int | None, on_file: Callable[[int, int], None]) -> list[str]:
        """Take up today's ignore rules, and read each file that has no row.

        Gives the files that were not followed until now, and have changed since that time.
        """
        table, root = self.table, self._tree.root
        table.remember(_IS_COMPLETE, False)
        table.remember(_INDEX, [self._index_status(), tracked_despite_rules(root)])
        self._memory.coverage = coverage = Coverage(root)
        walk, missed = self.walk(marks_new=False), []
        is_done = walk.run(self.must_stop, anew=True)
        for done, path in enumerate(walk.suspects):
            if self.must_stop():
                is_done = False
                break
            on_file(done, len(walk.suspects))
            if self._take_up(path) and since_ns is not None and self._changed_at(path) >= since_ns:
                missed.append(path)
        if is_done:
            walk.settle(with_gone=False)
        table.remember(_IS_COMPLETE, is_done)
        table.remember(_HAS_NEW_RULES, False)
        table.remember(RULES, coverage.rules)
        self._memory.coverage = Coverage(root, coverage.rules)
        return missed

    def _take_up(self, path: str) -> bool:
        """True if the file comes up for review from now on, and did not before."""
        row = self.table.file(path)
        if row is None:
            found = self._update(path, None)
            return bool(found and found.after and not found.after.is_ignored)
        is_ignored = self._memory.coverage.ignores(path, is_folder=False)
        if row.is_ignored == is_ignored:
            return False
        self.table.update_file(path, row._replace(is_ignored=is_ignored))
        if row.version is None:
            self.update(path)
        return not is_ignored

    def put(self, path: str, row: FileRow | None, content: bytes | None) -> None:
        if basename(path) == RULES_FILE:
            self.table.remember(_HAS_NEW_RULES, True)
        if row is None:
            return
        if self.table.folder(folder_of(path)) is None:
            add_folders_of(path, self.table, self._memory.coverage, self._tree.root)
        self.table.add_file(path, row, content)

    def _status_of(self, path: str) -> os.stat_result | None:
        """None for anything but a file or a link."""
        if not self._is_folder(folder_of(path)):  # `lstat` would follow a link in its place
            return None
        with suppress(FileNotFoundError, NotADirectoryError):
            status = os.lstat(f"{self._tree.root}/{path}")
            if (stat.S_ISREG(status.st_mode) or is_link(status)) and self._is_spelled(path):
                return status
        return None

    def _is_spelled(self, path: str) -> bool:
        """Where case does not count, `button.tsx` is still found after a move to `Button.tsx`."""
        if not self._ignores_case:
            return True
        parts = (each.rpartition("/") for each in (*parents_of(path), path))
        return all(name in self._names_in(self._tree.root / folder) for folder, _, name in parts)

    def _changed_at(self, path: str) -> int:
        status = self._status_of(path)
        return changed_at(status) if status else 0

    def _read(self, path: str, status: os.stat_result, most_bytes: int) -> _Reading | None:
        if status.st_size > most_bytes:
            return _Reading(stat_of(status), problem=_TOO_LARGE)
        trusted = trusted_stat(status)  # before the reading, so a change during it shows next time
        try:
            found = self._tree.load_current(path)
        except PermissionError:
            return _Reading(stat_of(status), problem="cannot be read")
        except AxiomError as error:  # it has grown, or turned into something else, just now
            return _Reading(None, problem=_TOO_LARGE) if error.code == Code.BLOB_TOO_LARGE else None
        return _Reading(trusted, *found) if found else None

    def _index_status(self) -> list[int]:
        checkout = checkout_around(str(self._tree.root))
        return list(Tree(Path(checkout[1])).stat_key("index") or ()) if checkout else []


@contextmanager
def scanning(
    data: DataDir,
    must_stop: Callable[[], bool],
    place: str = layout.SCAN_DATABASE,
    tree: Tree | None = None,
) -> Iterator[Scan]:
    """One scan at a time. What it has seen is stored if the block ends without an error.

    `place` is that of its table, and `tree` is the project unless another is given.
    """
    tree = tree or data.project
    key = tree.root, place
    with scan_table(data, must_stop, place) as table:
        memory = _memories.pop(key, None)
        if memory is None or memory.generation != table.generation:
            memory = _Memory(table.generation, Coverage(tree.root, table.recall(RULES) or {}))
        yield Scan(tree, table, memory, must_stop)
        if memory.statuses:
            memory.statuses.catch_up(table)
        memory.generation = table.renew_generation()
        _memories[key] = memory  # before the commit lets the next scan in
        table.commit()


def _is_the_same(before: FileRow, after: FileRow) -> bool:
    return before.version == after.version and (bool(after.version) or before.stat == after.stat)
