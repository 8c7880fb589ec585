"""The folders that git ignores. No table lists their files, so times of change have to tell."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from posixpath import basename

from axiom_tui.model.errors import AxiomError
from axiom_tui.store.fs.tree import Tree, folder_of, is_real_folder
from axiom_tui.store.git.ignore import read_rules
from axiom_tui.worktree.copy import copy_file
from axiom_tui.worktree.coverage import RULES_FILE, Coverage, Rules, ignores_itself
from axiom_tui.worktree.status import changed_at
from axiom_tui.worktree.walk import walk

_PYTHON = {
    "uv.lock": "uv sync",
    "poetry.lock": "poetry install",
    "Pipfile": "pipenv install",
    "requirements.txt": "pip install -r requirements.txt",
    "pyproject.toml": "pip install -e .",
}
_INSTALL_COMMANDS = {
    "node_modules": {
        "pnpm-lock.yaml": "pnpm install",
        "yarn.lock": "yarn install",
        "bun.lock": "bun install",
        "package.json": "npm install",
    },
    ".venv": _PYTHON,
    "venv": _PYTHON,
    "vendor": {
        "composer.json": "composer install",
        "go.mod": "go mod vendor",
        "Gemfile": "bundle install",
    },
}
"""By the name of a folder of dependencies: the command for each file that can lie beside it."""

_BUILD_OUTPUT = {"build", "dist", "target", "out", "obj", "_build", ".next", ".nuxt", ".gradle"}
_CACHES = {
    *("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis"),
    *(".cache", ".vite", ".turbo", ".parcel-cache", ".DS_Store"),
}
# Enough to reach a virtual environment's packages, nearest first.
_ENTRIES_OF_A_GLANCE = 400


def is_cache(path: str) -> bool:
    return basename(path) in _CACHES


def is_build_output(path: str) -> bool:
    return basename(path) in _BUILD_OUTPUT


def is_generated(path: str) -> bool:
    """Whether it has a usual name of dependencies, a build or a cache."""
    return basename(path) in _INSTALL_COMMANDS or is_build_output(path) or is_cache(path)


def install_command(copy: Tree, folder: str) -> str | None:
    beside = copy.root / folder_of(folder)
    commands = _INSTALL_COMMANDS.get(basename(folder), {})
    return next((each for file, each in commands.items() if os.path.exists(beside / file)), None)


class WorkspaceCoverage(Coverage):
    """The project's rules hold in its workspace, so that the agent's edit of them hides nothing.

    But dependencies, builds and caches that only the workspace has may go by its own rules.
    """

    def __init__(self, root: Path, copy: Path, rules: Rules | None) -> None:
        super().__init__(root, rules)
        self._copy = copy

    def _is_a_cache(self, path: str) -> bool:
        if os.path.lexists(f"{self._root}/{path}"):
            return super()._is_a_cache(path)
        name = basename(path)
        if is_generated(path):
            files = (self._copy / folder / RULES_FILE for folder in {"", folder_of(path)})
            lines = (line for file in files for line in os.fsdecode(read_rules(file)).split())
            if any(line.removeprefix("**").strip("/") in (name, path) for line in lines):
                return True
        return ignores_itself(f"{self._copy}/{path}")


@dataclass(frozen=True)
class IgnoredFolders:
    project: Tree
    copy: Tree
    own_times: list[list[int]]
    """From when to when we wrote into them. What changed at any other time is the agent's."""

    def agent_changed(self, folder: str, since: int, at_a_glance: bool) -> bool:
        for path, status in _statuses(self.copy, folder, at_a_glance):
            is_suspect = changed_at(status) > since and not self._is_own(status)
            if is_suspect and not (is_real_folder(status) and self._has_the_same_names(path)):
                return True
        return False

    def project_changed(self, folder: str, since: int) -> bool:
        """Each tree makes its own builds: another's could pass for newer than the sources."""
        if is_cache(folder) or is_build_output(folder):
            return False
        statuses = _statuses(self.project, folder, at_a_glance=True)
        return any(changed_at(status) >= since for _, status in statuses)

    def mirror(self, folder: str) -> None:
        """Make the copy's folder like the project's, but for what the agent has changed."""
        wanted = dict(_statuses(self.project, folder))
        present = dict(_statuses(self.copy, folder)) if self.copy.is_folder(folder) else {}
        for path in sorted(present.keys() - wanted.keys(), reverse=True):
            if is_real_folder(present[path]):
                self._remove_folder(path)
            elif self._is_own(present[path]):
                self.copy.remove(path)
        for path, status in wanted.items():
            # Something of the agent's may be in the way, and the project's files come and go.
            with suppress(AxiomError, FileNotFoundError, IsADirectoryError, PermissionError):
                self._mirror_entry(path, status, present.get(path))

    def _mirror_entry(self, path: str, status: os.stat_result, twin: os.stat_result | None) -> None:
        if is_real_folder(status):
            self.copy.make_folder(path)
        elif not (stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)):
            return
        elif twin is None or (self._is_own(twin) and _likeness(twin) != _likeness(status)):
            copy_file(self.project, self.copy, path)

    def _remove_folder(self, folder: str) -> None:
        """Python would take one that holds only a cache for a package."""
        if self.copy.entries(folder).keys() == {"__pycache__"}:
            self.copy.remove_all(folder)
        self.copy.remove_if_empty(folder)

    def _is_own(self, status: os.stat_result) -> bool:
        moment = changed_at(status)
        return any(start <= moment <= end for start, end in self.own_times)

    def _has_the_same_names(self, folder: str) -> bool:
        with suppress(OSError, AxiomError):
            ours, theirs = (tree.entries(folder).keys() for tree in (self.copy, self.project))
            return ours - _CACHES == theirs - _CACHES
        return False


def _statuses(
    tree: Tree, folder: str, at_a_glance: bool = False
) -> Iterator[tuple[str, os.stat_result]]:
    """Of the folder and all in it, but for caches and repositories."""

    def skip(path: str, _is_folder: bool) -> bool:
        return is_cache(path) or path.endswith("/.git")

    if not tree.is_folder(folder):
        return
    with suppress(FileNotFoundError):
        yield folder, os.lstat(tree.root / folder)
    found = walk(tree.root, skip, folder, nearest_first=True, passes_over=OSError)
    for path, _, entry in islice(found, _ENTRIES_OF_A_GLANCE if at_a_glance else None):
        with suppress(OSError):
            yield path, entry.stat(follow_symlinks=False)


def _likeness(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_size, status.st_mtime_ns, status.st_mode
