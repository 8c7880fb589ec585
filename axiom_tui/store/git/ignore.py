"""What git ignores in a project, or would if the project had a repository.

git's own test needs a repository, and cannot see a `.gitignore` that is only planned.
"""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import regex

from axiom_tui.store.data_path import git_folders
from axiom_tui.store.fs.tree import folder_of
from axiom_tui.store.git.repo import tracked_paths
from axiom_tui.store.git.root_ignore import expression_of, match_in_time
from axiom_tui.store.git.run import git_list

# pathspec's expressions also match all that lies under a match, which is wrong for a `!` line.
# With a last segment that no name can have on both sides, a line matches only the path itself.
_FOLDER_END, _FILE_END, _EITHER_END = "/\0d", "/\0f", "/\0?"
_TRAILING_SPACES = regex.compile(r"(?<!\\) +\Z")


class IgnoreRules:
    def __init__(self, content: bytes, ignore_case: bool) -> None:
        self._ignores: dict[str | None, bool] = {}
        alternatives = []
        for number, line in enumerate(content.decode("utf-8-sig", "replace").split("\n")):
            if expression := _exact_expression(line):
                self._ignores[f"line{number}"] = not line.startswith("!")
                alternatives.append(f"(?P<line{number}>{expression})")
        last_first = "|".join(reversed(alternatives))
        flags = regex.IGNORECASE if ignore_case else 0
        self._pattern = regex.compile(last_first, flags, cache_pattern=False)

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """Whether the path is ignored; None if no line names it."""
        if not self._ignores:
            return None
        ending = _FOLDER_END if is_folder else _FILE_END
        found = match_in_time(self._pattern, path, ending)
        return self._ignores[found.lastgroup] if found else None


def _exact_expression(line: str) -> str | None:
    pattern = _TRAILING_SPACES.sub("", line.removesuffix("\r")).removeprefix("!")
    ending = _FOLDER_END if pattern.endswith("/") else _EITHER_END
    pattern = pattern.removesuffix("/")
    if not pattern or line.startswith("#"):
        return None
    if "/" not in pattern:
        pattern = f"**/{pattern}"
    if pattern.endswith("/**"):  # what is inside, and not the folder
        pattern += "/*"
    return expression_of(f"/{pattern.removeprefix('/')}{ending}")


class _Checkout:
    """A repository's index and settings. Without a repository, only the user's settings."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._git_folders = git_folders(str(top))
        self._settings = _core_settings(top)
        usual = "false" if sys.platform == "linux" else "true"
        setting = self._settings.get("core.ignorecase") or usual
        self.ignore_case = setting.lower() in ("true", "yes", "on", "1")

    @cached_property
    def tracked(self) -> set[str]:
        return tracked_paths(self._top) if self._git_folders else set()

    def exclude_files(self) -> list[Path]:
        """The repository's, then the user's."""
        own = [Path(self._git_folders[1], "info/exclude")] if self._git_folders else []
        return [*own, self._excludes_of_the_user()]

    def _excludes_of_the_user(self) -> Path:
        if named := self._settings.get("core.excludesfile"):
            return self._top / os.path.expanduser(named)
        return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git/ignore")


def _core_settings(top: Path) -> dict[str, str]:
    found = git_list(top, "config", "-z", "--get-regexp", r"^core\.(ignorecase|excludesfile)$")
    return dict(each.partition("\n")[::2] for each in found)


class _Scope(NamedTuple):
    """What holds for the entries of one folder."""

    checkout: _Checkout
    checkout_prefix: str
    rules: list[tuple[str, IgnoreRules]]
    """The strongest first, each with the prefix of the paths that it is about."""
    is_excluded: bool = False

    def excludes(self, path: str, is_folder: bool) -> bool:
        if self.is_excluded:
            return True
        for prefix, rules in self.rules:
            verdict = rules.verdict(path.removeprefix(prefix), is_folder)
            if verdict is not None:
                return verdict
        return False

    def tracks(self, path: str) -> bool:
        return path.removeprefix(self.checkout_prefix) in self.checkout.tracked

    def ignores(self, path: str, is_folder: bool) -> bool:
        return self.excludes(path, is_folder) and not self.tracks(path)


ReadRules = Callable[[Path], bytes]


def read_rules(file: Path) -> bytes:
    """Nothing if git would not read it: it follows no link to a `.gitignore`."""
    with suppress(OSError):
        if file.is_file() and not (file.name == ".gitignore" and file.is_symlink()):
            return file.read_bytes()
    return b""


class GitIgnores:
    """`read` can give other contents for the files of rules than they have today."""

    def __init__(self, project: Path, read: ReadRules = read_rules) -> None:
        self._read = read
        top = next(filter(_has_git, (project, *project.parents)), project)
        self._start_at(top, project)
        # A repository that ignores the whole project, as one of dotfiles does, is not its own.
        if top != project and self._is_ignored(self._prefix.removesuffix("/"), is_folder=True):
            self._start_at(project, project)

    def matches(self, path: str, is_folder: bool) -> bool:
        """A tracked file is never ignored, and neither is a folder that holds one."""
        return self._is_ignored(self._prefix + path, is_folder)

    def tracks(self, path: str) -> bool:
        """It reads git's index once, and is then much quicker than `matches`."""
        return self._scope(folder_of(self._prefix + path)).tracks(self._prefix + path)

    def _start_at(self, top: Path, project: Path) -> None:
        self._top = top
        self._prefix = "".join(f"{name}/" for name in project.relative_to(top).parts)
        self._scopes: dict[str, _Scope] = {}

    def _is_ignored(self, path: str, is_folder: bool) -> bool:
        return self._scope(folder_of(path)).ignores(path, is_folder)

    def _scope(self, folder: str) -> _Scope:
        if folder not in self._scopes:
            scope = self._inherited_by(folder)
            prefix = f"{folder}/" if folder else ""
            if not scope.is_excluded and (content := self._read(self._top / f"{prefix}.gitignore")):
                own = IgnoreRules(content, scope.checkout.ignore_case)
                scope = scope._replace(rules=[(prefix, own), *scope.rules])
            self._scopes[folder] = scope
        return self._scopes[folder]

    def _inherited_by(self, folder: str) -> _Scope:
        place = self._top / folder
        if not folder:
            return self._fresh_scope(place, "")
        outer = self._scope(folder_of(folder))
        if _has_git(place) and not outer.ignores(folder, is_folder=True):
            return self._fresh_scope(place, f"{folder}/")
        return outer._replace(is_excluded=outer.excludes(folder, is_folder=True))

    def _fresh_scope(self, top: Path, prefix: str) -> _Scope:
        checkout = _Checkout(top)
        contents = filter(None, map(self._read, checkout.exclude_files()))
        rules = [(prefix, IgnoreRules(content, checkout.ignore_case)) for content in contents]
        return _Scope(checkout, prefix, rules)


def _has_git(folder: Path) -> bool:
    return os.access(f"{folder}/.git", os.F_OK)
