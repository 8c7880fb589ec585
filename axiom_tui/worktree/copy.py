"""A copy of the working tree, for a verify run or a workspace."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path

from axiom_tui.model.errors import AxiomError
from axiom_tui.model.paths import parents_of
from axiom_tui.store import layout
from axiom_tui.store.data_path import git_folders
from axiom_tui.store.fs.atomic import temporary_beside
from axiom_tui.store.fs.nofollow import BY_DESCRIPTOR, OpenParent, is_link
from axiom_tui.store.fs.reading import open_at
from axiom_tui.store.fs.tree import Tree, folder_of
from axiom_tui.store.git.ignore import GitIgnores
from axiom_tui.store.git.root_ignore import Ignore
from axiom_tui.worktree.clone import fill
from axiom_tui.worktree.copy_folder import FolderCopy
from axiom_tui.worktree.coverage import is_project_entry
from axiom_tui.worktree.walk import Skip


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
    own = [
        each.relative_to(root).as_posix() for each in (copy, copy.parent) if root in each.parents
    ]

    def skip(path: str, is_folder: bool) -> bool:
        if path == ".git" or path.endswith("/.git"):
            checkouts.append(folder_of(path))
            return True
        if path == layout.AXIOM:
            return not is_folder
        if path.startswith(f"{layout.AXIOM}/"):
            return path != layout.IGNORE_FILE and not is_project_entry(path)
        return path in own or bool(is_ignored and is_ignored(path, is_folder))

    FolderCopy(root, copy, skip, on_files, on_unreadable).make()
    return sorted(checkouts)


def copy_file(source: Tree, target: Tree, path: str) -> None:
    """Replace a file or a link in one step, with its mode and times. No link is followed."""
    with _at(source, path) as spot:
        status = os.lstat(spot.name, dir_fd=spot.folder)
        if is_link(status):
            link = os.readlink(spot.name, dir_fd=spot.folder)
            with replacing(target, path) as temporary:
                target.create_link(temporary, os.fsencode(link))
                _set_times(target, temporary, status)
        else:
            with open_at(spot, path)[0] as file:
                copy_content(file, target, path)


def copy_content(file: FileIO, target: Tree, path: str) -> None:
    status = os.fstat(file.fileno())
    with replacing(target, path) as temporary:
        with FileIO(target.open_new(temporary, 0o600), "w") as new:
            fill(file.fileno(), new.fileno(), status)
        if not BY_DESCRIPTOR:
            _set_times(target, temporary, status)


@contextmanager
def replacing(tree: Tree, path: str) -> Iterator[str]:
    """What the block makes at the path that it is given takes the place of `path`."""
    temporary = temporary_beside(path)
    nearest = next(filter(tree.is_folder, reversed(parents_of(path))), "")
    with writable(tree, nearest):
        if nearest != folder_of(path):
            tree.make_folder(folder_of(path))
        try:
            yield temporary
            tree.rename(temporary, path)
        except BaseException:
            with suppress(OSError, AxiomError):
                tree.remove(temporary)
            raise


@contextmanager
def writable(tree: Tree, folder: str) -> Iterator[None]:
    """A folder of the copy is read-only if the real one is."""
    status = tree.stat(folder or ".")
    if status is None or status.st_mode & stat.S_IWUSR:
        yield
        return
    mode = stat.S_IMODE(status.st_mode)
    tree.set_mode(folder or ".", mode | stat.S_IWUSR)
    try:
        yield
    finally:
        tree.set_mode(folder or ".", mode)


def _set_times(tree: Tree, path: str, status: os.stat_result) -> None:
    times = status.st_atime_ns, status.st_mtime_ns
    with _at(tree, path) as spot:
        if BY_DESCRIPTOR:
            os.utime(spot.name, ns=times, dir_fd=spot.folder, follow_symlinks=False)
        elif not is_link(status):
            os.utime(spot.name, ns=times)


def _at(tree: Tree, path: str) -> OpenParent:
    return OpenParent(tree.base, "/".join((*tree.root.parts[len(tree.base.parts) :], path)))


def ignored_by_git(root: Path) -> Skip:
    """Not by a repository that merely encloses the root, which may ignore all of it."""
    if git_folders(str(root)) is None:
        return Ignore.of_root(Tree(root)).matches
    ignores = GitIgnores(root)
    return lambda path, is_folder: path.endswith("/.git") or ignores.matches(path, is_folder)
