"""A repository that holds files of the project: the one around it, or a submodule in it."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
from posixpath import dirname
from typing import NamedTuple

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store.data_path import checkout_around, git_folders
from axiom_tui.store.git.objects import Entry
from axiom_tui.store.git.run import git_output

_MOST_PATHSPECS = 200
_UNDER_WAY = {
    "rebase-apply/applying": ("`git am`", "git am --abort"),
    "rebase-apply": ("A rebase", "git rebase --abort"),
    "rebase-merge": ("A rebase", "git rebase --abort"),
    "MERGE_HEAD": ("A merge", "git merge --abort"),
    "SQUASH_MSG": ("A squash merge", "git reset --merge"),
    "CHERRY_PICK_HEAD": ("A cherry-pick", "git cherry-pick --abort"),
    "REVERT_HEAD": ("A revert", "git revert --abort"),
    "sequencer": ("A cherry-pick or revert", "git cherry-pick --quit"),
    "BISECT_LOG": ("A bisect", "git bisect reset"),
}


class Repository(NamedTuple):
    top: Path
    folder: Path
    """Git's own folder for this worktree."""
    prefix: str = ""
    """From its top to the project's root, if it lies around the project."""
    submodule: str = ""
    """From the project's root to its top, if it lies inside."""

    def git_path(self, path: str) -> str:
        return self.prefix + path.removeprefix(f"{self.submodule}/")

    def entries(self, commit: str | None, paths: Collection[str] | None = None) -> dict[str, Entry]:
        """The files of a commit by git's paths: at least those given, or all."""
        if commit is None or (paths is not None and not paths):
            return {}
        wanted = paths if paths and len(paths) <= _MOST_PATHSPECS else ()
        arguments = "--literal-pathspecs", "ls-tree", "-rz", commit, "--", *wanted
        found = {}
        for row in os.fsdecode(git_output(self.top, *arguments)).split("\0")[:-1]:
            facts, _, path = row.partition("\t")
            mode, _, blob = facts.split()
            found[path] = Entry(int(mode, 8), blob)
        return found

    def require_nothing_under_way(self) -> None:
        """A commit would conclude it, or be lost with it."""
        under_way = (name for name in _UNDER_WAY if self._has(name))
        if name := next(under_way, None):
            what, ending = _UNDER_WAY[name]
            message = (
                f"{what} is under way, so nothing was committed. Finish it, or run `{ending}`."
            )
            raise AxiomError(Code.CONFLICT, message, reason="git-busy")
        if git_output(self.top, "ls-files", "--unmerged"):
            message = "Some files have unresolved conflicts. See `git status`, and resolve them."
            raise AxiomError(Code.CONFLICT, message, reason="git-busy")

    def _has(self, name: str) -> bool:
        if (self.folder / name).exists():
            return True
        if name.endswith("_HEAD") and (self.folder / "reftable").exists():  # there it is no file
            return bool(git_output(self.top, "rev-list", "--ignore-missing", "-1", name, "--"))
        return False


def repository_around(root: Path) -> Repository | None:
    checkout = checkout_around(str(root))
    if checkout is None:
        return None
    prefix = "".join(f"{name}/" for name in root.relative_to(checkout[0]).parts)
    return Repository(Path(checkout[0]), Path(checkout[1]), prefix)


def by_repository(root: Path, paths: Iterable[str]) -> dict[Repository, list[str]]:
    """Without the paths that are in no repository."""

    @cache
    def repository_of(folder: str) -> Repository | None:
        if not folder:
            return repository_around(root)
        top = root / folder
        if not top.is_symlink() and (found := git_folders(str(top))):
            return Repository(top, Path(found[0]), submodule=folder)
        return repository_of(dirname(folder))

    groups = defaultdict(list)
    for path in paths:
        if repository := repository_of(dirname(path)):
            groups[repository].append(path)
    return groups
