"""For a copy that is not at the project's own path: no path of ours leads back to the real tree."""

import os
import re
import stat
from pathlib import Path

from axiom_tui.model.limits import MIB
from axiom_tui.model.paths import parents_of
from axiom_tui.store.fs.tree import Tree, folder_of
from axiom_tui.store.git.run import git_environment
from axiom_tui.worktree.copy import replacing
from axiom_tui.worktree.walk import walk

_LISTS_OF_PATHS = ("PATH", "PYTHONPATH", "VIRTUAL_ENV")
_MARK_OF_AN_ENVIRONMENT = "pyvenv.cfg"
_HOLD_ABSOLUTE_PATHS = (
    "bin/*",
    "Scripts/*",
    "*/*/site-packages/*.pth",
    "*/*/site-packages/__editable__*.py",
    "*/site-packages/*.pth",
)
_LARGEST_SCRIPT = MIB


def relocate(root: Path, copy: Path, folder: str = "") -> list[str]:
    """Rewrite the links and virtual environments in a folder of the copy. Returns what changed."""
    tree = Tree(copy)
    if not tree.is_folder(folder):
        return []
    changed = []
    environments = [
        each
        for each in ("", *parents_of(folder))
        if folder and (copy / each / _MARK_OF_AN_ENVIRONMENT).exists()
    ]
    for path, _, entry in walk(copy, _is_a_repository, folder, passes_over=PermissionError):
        if entry.name == _MARK_OF_AN_ENVIRONMENT:
            environments.append(folder_of(path))
        if entry.is_symlink() and _relocate_link(root, tree, path):
            changed.append(path)
    scripts = {
        file.relative_to(copy).as_posix()
        for environment in environments
        for pattern in _HOLD_ABSOLUTE_PATHS
        for file in (copy / environment).glob(pattern)
        if file.is_relative_to(copy / folder)
    }
    changed += [path for path in scripts if _relocate_script(root, tree, path)]
    return sorted(changed)


def _is_a_repository(path: str, is_folder: bool) -> bool:
    return path.endswith("/.git")


def _relocate_link(root: Path, tree: Tree, path: str) -> bool:
    try:
        target = Path(os.readlink(tree.root / path))
    except FileNotFoundError:
        return False
    relocated = _target_in_the_copy(root, tree.root, path, target)
    if relocated == target:
        return False
    with replacing(tree, path) as temporary:
        tree.create_link(temporary, os.fsencode(relocated))
    return True


def _target_in_the_copy(root: Path, copy: Path, path: str, target: Path) -> Path:
    if Path(os.path.normpath(copy / folder_of(path) / target)).is_relative_to(copy):
        return target
    named = Path(os.path.normpath(root / folder_of(path) / target))
    for place in (named, Path(os.path.realpath(root / folder_of(path) / target))):
        if place.is_relative_to(root):
            return copy / place.relative_to(root)
    return target if target.is_absolute() else named


def _relocate_script(root: Path, tree: Tree, path: str) -> bool:
    """Otherwise the copy's `pip` would install into the real environment."""
    status = tree.stat(path) if tree.is_folder(folder_of(path)) else None
    if not status or not stat.S_ISREG(status.st_mode) or status.st_size > _LARGEST_SCRIPT:
        return False
    try:
        content = tree.read(path) or b""
    except PermissionError:
        return False
    real, copy = os.fsencode(root), os.fsencode(tree.root)
    # The copy's path may hold the real one, and must not be rewritten again.
    longest_first = b"|".join(map(re.escape, sorted((real, copy), key=len, reverse=True)))
    either = rb"(?<![\w.])(?:%b)(?![\w.-])" % longest_first
    relocated = re.sub(either, lambda _: copy, content) if real in content else content
    if b"\0" in content or relocated == content:
        return False
    with replacing(tree, path) as temporary:
        tree.create(temporary, relocated, stat.S_IMODE(status.st_mode))
    return True


def variables_for(root: Path, copy: Path) -> dict[str, str]:
    variables = git_environment()
    for name in variables.keys() & _LISTS_OF_PATHS:
        paths = variables[name].split(os.pathsep)
        variables[name] = os.pathsep.join(_in_the_copy(path, root, copy) for path in paths)
    if (copy / "pyproject.toml").exists() or (copy / "setup.py").exists():
        # An editable install from elsewhere would import the real code, and not the copy's.
        sources = copy / "src" if (copy / "src").is_dir() else copy
        paths = [str(sources), variables.get("PYTHONPATH", "")]
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    return variables


def _in_the_copy(path: str, root: Path, copy: Path) -> str:
    if not Path(path).is_relative_to(root):
        return path
    twin = copy / Path(path).relative_to(root)
    return str(twin) if twin.exists() else path
