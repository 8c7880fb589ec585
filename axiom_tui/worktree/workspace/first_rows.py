"""Filling the two tables of a new workspace, with no file read."""

import os
import stat
from dataclasses import dataclass, field

from axiom_tui.store import layout
from axiom_tui.store.fs.tree import Tree, is_real_folder
from axiom_tui.store.scan_table import FolderRow
from axiom_tui.worktree.coverage import RULES_FILE, is_project_entry
from axiom_tui.worktree.scanner import Scan
from axiom_tui.worktree.status import stat_of, trusted_stat

_RULES_NAME = os.fsencode(RULES_FILE)


@dataclass
class FirstRows:
    recent: list[str] = field(default_factory=list)
    """The project's files that may have changed since they were copied."""
    files_of_rules: list[str] = field(default_factory=list)


def add_first_rows(project: Tree, copy: Tree, base: Scan, scan: Scan, copied_at: int) -> FirstRows:
    """The base is what was copied. A row of it has the project's status if that is still so."""
    first, waiting = FirstRows(), [""]
    while waiting:
        folder = waiting.pop()
        real, prefix = os.fsencode(project.root / folder) + b"/", f"{folder}/" if folder else ""
        status = os.lstat(copy.root / folder)
        is_ignored = bool(folder) and base.coverage.ignores(folder, is_folder=True)
        row = FolderRow(stat_of(status), stat.S_IMODE(status.st_mode), is_ignored, is_new=False)
        scan.table.put_folder(folder, row)
        base.table.put_folder(folder, row._replace(stat=_status_before(real, copied_at)))
        if is_ignored:
            continue
        files, subfolders = _entries(copy, folder)
        waiting += filter(is_project_entry, (prefix + os.fsdecode(name) for name in subfolders))
        real_files = [(name, _status_before(real + name, copied_at)) for name, _ in files]
        scan.table.add_unread_files(folder, files)
        base.table.add_unread_files(folder, real_files)
        first.recent += [prefix + os.fsdecode(name) for name, each in real_files if each is None]
        first.files_of_rules += [prefix + RULES_FILE for name, _ in files if name == _RULES_NAME]
    return first


def _entries(copy: Tree, folder: str) -> tuple[list[tuple[bytes, int | None]], list[bytes]]:
    """Its files with their statuses, and its folders."""
    files: list[tuple[bytes, int | None]] = []
    subfolders = []
    with os.scandir(os.fsencode(copy.root / folder)) as entries:
        for entry in entries:
            status = entry.stat(follow_symlinks=False)
            if is_real_folder(status):
                subfolders.append(entry.name)
            elif folder != layout.AXIOM or is_project_entry(f"{folder}/{os.fsdecode(entry.name)}"):
                files.append((entry.name, stat_of(status)))
    return files, subfolders


def _status_before(place: bytes, moment: int) -> int | None:
    try:
        return trusted_stat(os.lstat(place), moment)
    except OSError:
        return None
