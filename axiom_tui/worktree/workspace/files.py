"""A workspace's files beside its base, which is the project as it was last merged in.

Each has a scan table. A new workspace's rows hold only a status, so that it starts at once: a file
that still has its status is as the base has it, and the base's contents are read later.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from posixpath import basename

from axiom_tui.model.change import Version
from axiom_tui.model.paths import parents_of
from axiom_tui.store import layout
from axiom_tui.store.copies import Keep
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.fs.atomic import Batch, put_version
from axiom_tui.store.fs.tree import Tree, folder_of
from axiom_tui.store.scan_table import FileRow, FolderRow
from axiom_tui.worktree.copy import copy_file
from axiom_tui.worktree.coverage import RULES_FILE, Coverage
from axiom_tui.worktree.scanner import RULES, Difference, Scan, scanning
from axiom_tui.worktree.status import StatusWalk
from axiom_tui.worktree.workspace.first_rows import add_first_rows
from axiom_tui.worktree.workspace.ignored import WorkspaceCoverage

_LOCK_SECONDS = 120.0
_CHANGED, _DELETED_FOLDERS, _HAS_NEW_WORK = "changed", "deleted folders", "new work"


def tables_folder(name: str) -> str:
    return f"{layout.WORKSPACES}/{name}"


class WorkspaceFiles:
    def __init__(self, project: Tree, copy: Tree, base: Scan, scan: Scan, batch: Batch) -> None:
        self.project = project
        self.copy = copy
        self.table = base.table
        """The base's. Its properties hold all else that is remembered about the files."""
        self._base = base
        self._scan = scan
        self._batch = batch
        self.changed = set[str](scan.table.recall(_CHANGED) or ())
        """The paths at which the workspace differs from its base."""
        self.deleted_folders = set[str](scan.table.recall(_DELETED_FOLDERS) or ())
        """The ignored ones that the agent has removed."""
        self.has_new_work = bool(scan.table.recall(_HAS_NEW_WORK))
        """Whether anyone but us has changed a file since the last seal."""
        self.unreadable: list[str] = []
        known = base.coverage
        is_ours = isinstance(known, WorkspaceCoverage)
        self._use(known if is_ours else WorkspaceCoverage(project.root, copy.root, known.rules))

    @property
    def has_rows(self) -> bool:
        return all(scan.table.folder("") for scan in (self._base, self._scan))

    def start(self, copied_at: int) -> None:
        """Give a new copy its rows. `copied_at` is when the copying began, by the clock."""
        self._read_the_rules_anew()
        first = add_first_rows(self.project, self.copy, self._base, self._scan, copied_at)
        self._keep_the_rules(first.files_of_rules)
        for path in first.recent:
            self.base(path)

    def look(self, anew: bool = False) -> bool:
        """Whether a file that can come up for review has changed since the last look."""
        walk = self._walk(self._scan, anew)
        self.unreadable = walk.unreadable
        self.deleted_folders.update(each for each in walk.gone if self.is_ignored_folder(each))
        changed = [path for path in walk.suspects if self.look_at(path)]
        walk.settle()
        return bool(changed)

    def look_at(self, path: str) -> bool:
        """The same for one file."""
        if self._scan.is_as_last_seen(path):
            return False
        difference = self._update(self._scan, path)
        self._compare(path)
        is_news = difference is not None and not self.ignored_part(path)
        self.has_new_work = self.has_new_work or is_news
        return is_news

    def row(self, path: str) -> FileRow | None:
        """The workspace's file as it was last seen."""
        return self._scan.table.file(path) if path in self.changed else self.base(path)

    def base(self, path: str) -> FileRow | None:
        """It has no version if the file is too large, or changed on both sides while unread."""
        row = self.table.file(path)
        if row is None or row.version:
            return row
        is_ignored = bool(self.ignored_part(path))
        found = self._base.read_if_as_last_seen(path, is_ignored)
        twin = None if found or path in self.changed else self._scan.table.file(path)
        if twin and twin.version is None:
            found = self._scan.read_if_as_last_seen(path, is_ignored)
        if found:
            row = FileRow(row.stat, found[0], is_ignored)
            self.table.remove_file(path)
            self.table.add_file(path, row, found[1])
        return row

    def read(self, path: str, sha256: str) -> bytes | None:
        """The base's content or the workspace's."""
        for table in (self._scan.table, self.table):
            if (row := table.file(path)) and row.version and row.version.sha256 == sha256:
                return table.content(path)
        return None

    def folders(self) -> dict[str, FolderRow]:
        return self._scan.table.folders()

    def put(self, path: str, version: Version | None, content: bytes = b"") -> bool:
        """Write the workspace's file. False if something of the agent's is in the way."""
        if version is None:
            self._remove(path)
        elif self._make_room(path):
            put_version(self.copy, path, version, content)
            if not version.is_link:
                self._batch.adopt(path)
        self._batch.changed(path)
        self._scan.forget_folders()
        self._update(self._scan, path)
        self._compare(path)
        return version is None or self._scan.table.file(path) is not None

    def copy_unread(self, path: str) -> None:
        """Give the workspace the project's file, which is too large for the table."""
        if self._make_room(path):
            with suppress(FileNotFoundError, PermissionError):
                copy_file(self.project, self.copy, path)
            self._scan.forget_folders()
            self.take_as_unchanged(path)

    def take_as_unchanged(self, path: str) -> None:
        """For a file that we wrote, and that stands for the base's."""
        if path not in self.changed and self.table.file(path):
            self._scan.table.remove_file(path)
            self._scan.pass_over(path)

    def set_base(self, path: str, version: Version | None, content: bytes = b"") -> None:
        """The next merge compares that with the project."""
        self._update(self._scan, path)
        self.table.remove_file(path)
        if version and self.project.is_folder(folder_of(path)):
            self._base.put(path, FileRow(None, version, is_ignored=False), content)
        self._compare(path)

    def update_base(self, path: str, keep: Keep) -> Difference | None:
        """Take the project's file as the base. The caller merges the difference in."""
        return self._update(self._base, path, keep)

    @contextmanager
    def walking_the_project(self) -> Iterator[StatusWalk]:
        """Inside, bring the base of each of its suspects up to date."""
        walk = self._walk(self._base, anew=False)
        has_new_rules = any(basename(path) == RULES_FILE for path in walk.suspects)
        if has_new_rules or self._base.coverage.is_outdated():
            self._read_the_rules_anew()
            walk = self._walk(self._base, anew=True)
            self._keep_the_rules(walk.suspects)
            self.look(anew=True)
        walk.suspects = [path for path in walk.suspects if not self._base.is_as_last_seen(path)]
        yield walk
        walk.settle()
        for path in list(self.changed):
            self._compare(path)

    def save(self) -> None:
        self._scan.table.remember(_CHANGED, sorted(self.changed))
        self._scan.table.remember(_DELETED_FOLDERS, sorted(self.deleted_folders))
        self._scan.table.remember(_HAS_NEW_WORK, self.has_new_work)

    def _use(self, coverage: Coverage) -> None:
        self._base.coverage = self._scan.coverage = coverage
        self.is_ignored_folder = cache(lambda folder: coverage.ignores(folder, is_folder=True))
        self.ignored_part = cache(self._ignored_part)

    def _ignored_part(self, path: str) -> str | None:
        """The outermost folder on the path that is ignored, or else the file if that is."""
        folder = next(filter(self.is_ignored_folder, parents_of(path)), None)
        return folder or (path if self._base.coverage.ignores(path, is_folder=False) else None)

    def _read_the_rules_anew(self) -> None:
        self._use(WorkspaceCoverage(self.project.root, self.copy.root, None))

    def _keep_the_rules(self, paths: list[str]) -> None:
        """A file of rules is read only once a path in its folder is asked about."""
        coverage = self._base.coverage
        for path in paths:
            if basename(path) == RULES_FILE:
                coverage.ignores(path, is_folder=False)
        self.table.remember(RULES, coverage.rules)
        self._use(WorkspaceCoverage(self.project.root, self.copy.root, coverage.rules))

    def _walk(self, scan: Scan, anew: bool) -> StatusWalk:
        walk = scan.walk(marks_new=not anew)
        walk.run(lambda: False, anew=anew)
        return walk

    def _update(self, scan: Scan, path: str, keep: Keep | None = None) -> Difference | None:
        row = scan.table.file(path)
        if row and row.is_ignored != bool(self.ignored_part(path)):
            scan.table.update_file(path, row._replace(is_ignored=not row.is_ignored))
        return scan.update(path, keep)

    def _compare(self, path: str) -> None:
        self.changed.add(path)
        row, base = self._scan.table.file(path), self.base(path)
        if not (row or base) or (row and base and row.version and row.version == base.version):
            self.changed.remove(path)

    def _make_room(self, path: str) -> bool:
        if self.copy.obstacles(path):
            return False
        if self.copy.is_folder(path):
            self.copy.remove_all(path)
        return True

    def _remove(self, path: str) -> None:
        if self.copy.is_folder(folder_of(path)) and not self.copy.is_folder(path):
            self.copy.remove(path)
        for folder in reversed(parents_of(path)):
            if not self.project.is_folder(folder):
                self.copy.remove_if_empty(folder)


@contextmanager
def workspace_files(data: DataDir, name: str, copy: Path) -> Iterator[WorkspaceFiles]:
    """One process at a time. What was written is on the disk before the tables say so."""
    deadline, folder, tree = time.monotonic() + _LOCK_SECONDS, tables_folder(name), Tree(copy)

    def must_stop() -> bool:
        return time.monotonic() > deadline

    data.make_folder(folder)
    with (
        scanning(data, must_stop, f"{folder}/files.db", tree) as scan,
        scanning(data, must_stop, f"{folder}/base.db") as base,
        Batch(tree) as batch,
    ):
        files = WorkspaceFiles(data.project, tree, base, scan, batch)
        yield files
        files.save()
