"""A copy of the working tree, for a verify run or a workspace."""

import os
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from axiom_tui.store import layout
from axiom_tui.store.data_path import git_folders
from axiom_tui.store.fs.atomic import temporary_beside
from axiom_tui.store.fs.nofollow import BY_DESCRIPTOR, OpenParent, is_link
from axiom_tui.store.fs.reading import FILE_FLAGS, open_at
from axiom_tui.store.fs.tree import Tree, folder_of
from axiom_tui.store.git.ignore import GitIgnores
from axiom_tui.store.git.root_ignore import Ignore
from axiom_tui.worktree.clone import fill, give_attributes
from axiom_tui.worktree.coverage import is_project_entry
from axiom_tui.worktree.walk import Skip

_READ = os.O_RDONLY | FILE_FLAGS
_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | FILE_FLAGS


def copy_tree(
    root: Path,
    copy: Path,
    with_ignored: bool,
    on_files: Callable[[int], None],
    on_unreadable: Callable[[str], None] | None = None,
) -> list[str]:
    """As `cp -a`, without repositories and our own data. Returns the folders that held a `.git`.

    `on_files` gets the count so far, and may raise to stop. What cannot be read raises, unless
    there is an `on_unreadable` to take its path.
    """
    is_ignored = None if with_ignored else ignored_by_git(root)
    checkouts = []

    def skip(path: str, is_folder: bool) -> bool:
        if path == ".git" or path.endswith("/.git"):
            checkouts.append(folder_of(path))
            return True
        if path == layout.AXIOM:
            return not is_folder
        if path.startswith(f"{layout.AXIOM}/"):
            return not is_project_entry(path)
        if is_folder and root / path in (copy, copy.parent):
            return True
        return bool(is_ignored and is_ignored(path, is_folder))

    copy_folder(root, copy, skip, on_files, on_unreadable)
    return sorted(checkouts)


def copy_folder(
    source: Path,
    target: Path,
    skip: Skip,
    on_files: Callable[[int], None] = lambda _: None,
    on_unreadable: Callable[[str], None] | None = None,
) -> None:
    count = 0
    folders = []
    waiting = [""]
    while waiting:
        folder = waiting.pop()
        try:
            status = os.stat(source / folder)
            entries = list(os.scandir(source / folder))
        except FileNotFoundError:
            if not folder:
                raise
            continue
        except PermissionError:
            if not on_unreadable or not folder:
                raise
            on_unreadable(folder)
            continue
        os.mkdir(target / folder, 0o700)
        folders.append((folder, status))
        for entry in entries:
            path = f"{folder}/{entry.name}" if folder else entry.name
            is_folder = entry.is_dir(follow_symlinks=False)
            if skip(path, is_folder):
                continue
            if is_folder:
                waiting.append(path)
                continue
            try:
                _copy_entry(entry, f"{target}/{path}")
            except FileNotFoundError:
                continue
            except PermissionError:
                if not on_unreadable:
                    raise
                on_unreadable(path)
            count += 1
        on_files(count)
    for folder, status in reversed(folders):
        give_attributes(str(source / folder), str(target / folder), status)


def _copy_entry(entry: os.DirEntry[str], target: str) -> None:
    if entry.is_symlink():
        os.symlink(os.readlink(entry.path), target)
    elif entry.is_file():
        old = os.open(entry.path, _READ)
        try:
            status = os.fstat(old)
            if stat.S_ISREG(status.st_mode):
                new = os.open(target, _CREATE, 0o600)
                try:
                    fill(old, new, status)
                finally:
                    os.close(new)
        finally:
            os.close(old)


def copy_file(source: Tree, target: Tree, path: str) -> None:
    """Replace a file or a link in one step, with its mode and times. No link is followed."""
    temporary = temporary_beside(path)
    with OpenParent(source.root, path) as spot:
        status = os.lstat(spot.name, dir_fd=spot.folder)
        target.make_folder(folder_of(path) or ".")
        try:
            if is_link(status):
                link = os.readlink(spot.name, dir_fd=spot.folder)
                target.create_link(temporary, os.fsencode(link))
            else:
                file, status = open_at(spot, path)
                with file, open(target.open_new(temporary, 0o600), "wb", buffering=0) as new:
                    fill(file.fileno(), new.fileno(), status)
            _set_times(target, temporary, status)
            target.rename(temporary, path)
        except BaseException:
            with suppress(OSError):
                target.remove(temporary)
            raise


def _set_times(tree: Tree, path: str, status: os.stat_result) -> None:
    times = status.st_atime_ns, status.st_mtime_ns
    with OpenParent(tree.root, path) as spot:
        if BY_DESCRIPTOR:
            os.utime(spot.name, ns=times, dir_fd=spot.folder, follow_symlinks=False)
        elif not is_link(status):
            os.utime(spot.name, ns=times)


def ignored_by_git(root: Path) -> Skip:
    """Not by a repository that merely encloses the root, which may ignore all of it."""
    if git_folders(str(root)) is None:
        return Ignore.of_root(Tree(root)).matches
    ignores = GitIgnores(root)
    return lambda path, is_folder: path.endswith("/.git") or ignores.matches(path, is_folder)
