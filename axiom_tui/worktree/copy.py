"""A copy of the working tree from which no path of ours leads back to it."""

import os
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from axiom_tui.store.data_path import git_folders
from axiom_tui.store.fs.tree import Tree, folder_of
from axiom_tui.store.git.ignore import GitIgnores
from axiom_tui.store.git.root_ignore import Ignore
from axiom_tui.store.git.run import OTHER_REPOSITORY, git, git_text
from axiom_tui.worktree.walk import Skip, walk

_LISTS_OF_PATHS = ("PATH", "PYTHONPATH", "VIRTUAL_ENV")
_HOLD_ABSOLUTE_PATHS = (
    "bin/*",
    "Scripts/*",
    "*/*/site-packages/*.pth",
    "*/*/site-packages/__editable__*.py",
    "*/site-packages/*.pth",
)
_LARGEST_SCRIPT = 1024 * 1024


def relocate_virtual_environment(folder: Path, root: Path, copy: Path) -> None:
    """Otherwise the copy's `pip` would install into the real environment."""
    real_root = re.compile(re.escape(os.fsencode(root)) + rb"(?![\w.-])")
    for file in (file for pattern in _HOLD_ABSOLUTE_PATHS for file in folder.glob(pattern)):
        is_the_copys = file.resolve() == file and file.is_file()
        if not is_the_copys or file.stat().st_size > _LARGEST_SCRIPT:
            continue
        content = file.read_bytes()
        if b"\0" not in content and real_root.search(content):
            with suppress(PermissionError):
                file.write_bytes(real_root.sub(lambda _: os.fsencode(copy), content))


def variables_for(root: Path, copy: Path, columns: int | None) -> dict[str, str]:
    variables = {name: value for name, value in os.environ.items() if name not in OTHER_REPOSITORY}
    for name in variables.keys() & _LISTS_OF_PATHS:
        paths = variables[name].split(os.pathsep)
        variables[name] = os.pathsep.join(_in_the_copy(path, root, copy) for path in paths)
    if (copy / "pyproject.toml").exists() or (copy / "setup.py").exists():
        # An editable install from elsewhere would import the real code, and pass without the plan.
        sources = copy / "src" if (copy / "src").is_dir() else copy
        paths = [str(sources), variables.get("PYTHONPATH", "")]
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    if columns:
        variables["COLUMNS"] = str(columns)
    return variables | {"PYTHONUNBUFFERED": "1"}


def _in_the_copy(path: str, root: Path, copy: Path) -> str:
    if not Path(path).is_relative_to(root):
        return path
    twin = copy / Path(path).relative_to(root)
    return str(twin) if twin.exists() else path


def copy_tree(root: Path, copy: Path, with_ignored: bool, on_file: Callable[[], None]) -> None:
    """`on_file` may raise, to stop."""
    is_ignored = None if with_ignored else ignored_by_git(root)

    def skip(path: str, is_folder: bool) -> bool:
        if is_folder and root / path == copy.parent:
            return True
        points_to_a_repository = path.endswith("/.git") and not is_folder
        return points_to_a_repository or bool(is_ignored and is_ignored(path, is_folder))

    copy.mkdir()
    virtual_environments = []
    for path, _, entry in walk(root, skip):
        on_file()
        if entry.name == "pyvenv.cfg":
            virtual_environments.append(copy / folder_of(path))
        with suppress(FileNotFoundError):  # caches come and go
            if entry.is_symlink():
                os.symlink(_target_in_the_copy(root, copy, path), copy / path)
            elif entry.is_dir():
                (copy / path).mkdir()
            elif entry.is_file():
                shutil.copy2(entry.path, copy / path)  # with its times, for incremental builds
    for folder in virtual_environments:
        relocate_virtual_environment(folder, root, copy)
    _lend_the_history(root, copy)


def _target_in_the_copy(root: Path, copy: Path, path: str) -> Path:
    link = root / path
    target = Path(os.readlink(link))
    named = Path(os.path.normpath(link.parent / target))
    if named.is_relative_to(root):
        return copy / named.relative_to(root) if target.is_absolute() else target
    real = Path(os.path.realpath(link))
    return copy / real.relative_to(root) if real.is_relative_to(root) else named


def _lend_the_history(root: Path, copy: Path) -> None:
    """A repository of its own that reads the real one's objects, for builds that ask git."""
    folders = git_folders(str(root))
    hashes = git_text(root, "rev-parse", "--show-object-format") if folders else ""
    if folders is None or not hashes:
        return
    own, shared, folder = Path(folders[0]), Path(folders[1]), copy / ".git"
    git(copy, "init", "--quiet", "--template=", f"--object-format={hashes}")
    (folder / "objects/info/alternates").write_bytes(os.fsencode(shared / "objects") + b"\n")
    for source in (shared / "shallow", own / "index", *own.glob("sharedindex.*")):
        with suppress(FileNotFoundError):
            shutil.copyfile(source, folder / source.name)
    references = git(root, "for-each-ref", "--format=create %(refname) %(objectname)")
    git(copy, "update-ref", "--stdin", stdin=references or b"")
    if branch := git_text(root, "symbolic-ref", "--quiet", "HEAD"):
        git(copy, "symbolic-ref", "HEAD", branch)
    else:
        git(copy, "update-ref", "--no-deref", "HEAD", git_text(root, "rev-parse", "HEAD"))


def ignored_by_git(root: Path) -> Skip:
    """Not by a repository that merely encloses the root, which may ignore all of it."""
    if git_folders(str(root)) is None:
        return Ignore.of_root(Tree(root)).matches
    ignores = GitIgnores(root)
    return lambda path, is_folder: path.endswith("/.git") or ignores.matches(path, is_folder)
