"""Telling what `git checkout`, `pull`, `stash` or `rebase` brought in from what was written."""

import os
import re
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from axiom_tui.model.change import LINK_MODE, Change, ReadContent, Version
from axiom_tui.model.digests import blob_id
from axiom_tui.store.data_path import checkout_around
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.git.run import git, git_list, git_text

# The entries of HEAD's reflog after which it holds no content that was written here.
_ONLY_MOVES = re.compile(r"(?!.*\(continue\):)(?:checkout|pull|merge|reset|rebase|clone)\b")
_REFLOGS = ("logs/HEAD", "logs/refs/stash", "reftable/tables.list")
_LINK, _EXECUTABLE = "120000", "100755"
_SHA1_DIGITS = 40

_Files = dict[str, tuple[str, str]]
"""A commit's files by path, each with its mode and its blob."""


class GitState(NamedTuple):
    stat_keys: Any
    head: str
    reflog_length: int
    stashes: list[str]


def git_state(root: Path, earlier: GitState | None) -> GitState | None:
    """git is run only if a reflog has changed. None where there is no repository."""
    checkout = checkout_around(str(root))
    if checkout is None:
        return None
    folders = [Tree(Path(folder)) for folder in checkout[1:]]
    stat_keys = [list(folder.stat_key(name) or ()) for folder in folders for name in _REFLOGS]
    if earlier and earlier.stat_keys == stat_keys:
        return earlier
    head = git_text(root, "rev-parse", "--quiet", "--verify", "HEAD")
    length = int(git_text(root, "rev-list", "--walk-reflogs", "--count", "HEAD") or 0)
    stashes = git_text(root, "rev-list", "--walk-reflogs", "refs/stash").split()
    return GitState(stat_keys, head, length, stashes)


class GitMoves:
    """What git did between two scans. When in doubt, a change does not count as git's."""

    def __init__(self, root: Path, before: GitState, after: GitState, own: list[str]) -> None:
        """`own` are the commits and stashes that hold what the session wrote earlier."""
        self._root = root
        self._before = before
        self._after = after
        self._own = own
        self._pushed = [each for each in after.stashes if each not in before.stashes]
        self._popped = [each for each in before.stashes if each not in (*after.stashes, *own)]
        self._files: dict[str, _Files] = {}
        self._paths_by_stash: dict[str, set[str]] = {}

    @cached_property
    def new_commits(self) -> list[str]:
        """Those that were made here, oldest first."""
        count = self._after.reflog_length - self._before.reflog_length
        if count <= 0:
            return [self._after.head] if self._after.head != self._before.head else []
        options = "--walk-reflogs", "--no-show-signature", "-z", f"-{count}", "--format=%H %gs"
        entries = (each.partition(" ") for each in git_list(self._root, "log", *options, "HEAD"))
        return [commit for commit, _, what in entries if not _ONLY_MOVES.match(what)][::-1]

    def stashes_with_unseen_work(self, brought_in: set[str]) -> list[str]:
        """New ones that hold a file which no scan saw go. The session wrote and hid it at once."""
        return [each for each in self._pushed if not self._stashed_paths(each) <= brought_in]

    def brought_in(self, change: Change, read: ReadContent) -> bool:
        """Whether git holds both versions, and the session did not write the new one."""
        path, before, after = change

        def is_in(commit: str, version: Version | None) -> bool:
            return _matches(self._files_of(commit).get(path), version, path, read)

        def is_stashed(stashes: list[str], version: Version | None) -> bool:
            holding = (each for each in stashes if path in self._stashed_paths(each))
            # A stash keeps untracked files in its third parent.
            commits = (
                f"{each}^3" if path in self._files_of(f"{each}^3") else each for each in holding
            )
            return any(is_in(commit, version) for commit in commits)

        if not (is_in(self._before.head, before) or is_stashed(self._pushed, before)):
            return False
        if is_stashed(self._popped, after):
            return True
        return is_in(self._after.head, after) and not self._is_own(path)

    def _is_own(self, path: str) -> bool:
        if path not in self._own_paths:
            return False
        base = f"{[*self._own, *self.new_commits][0]}^"
        return self._files_of(self._after.head).get(path) != self._files_of(base).get(path)

    @cached_property
    def _own_paths(self) -> set[str]:
        commits = "".join(f"{each}\n" for each in [*self._own, *self.new_commits]).encode()
        options = "--stdin", "-r", "-c", "-z", "--root", "--relative", "--name-only"
        listing = git(self._root, "diff-tree", *options, "--no-commit-id", stdin=commits)
        return set(os.fsdecode(listing or b"").split("\0"))

    def _stashed_paths(self, stash: str) -> set[str]:
        if stash not in self._paths_by_stash:
            changed = self._files_of(stash).items() ^ self._files_of(f"{stash}^").items()
            self._paths_by_stash[stash] = {*dict(changed), *self._files_of(f"{stash}^3")}
        return self._paths_by_stash[stash]

    def _files_of(self, commit: str) -> _Files:
        if commit not in self._files:
            lines = git_list(self._root, "ls-tree", "-r", "-z", commit) if commit else []
            entries = (re.split("[ \t]", line, maxsplit=3) for line in lines)
            self._files[commit] = {path: (mode, blob) for mode, _, blob, path in entries}
        return self._files[commit]


def _matches(
    entry: tuple[str, str] | None, version: Version | None, path: str, read: ReadContent
) -> bool:
    if entry is None or version is None:
        return entry is None and version is None
    mode, blob = entry
    if (mode == _LINK, mode == _EXECUTABLE) != (version.mode == LINK_MODE, version.executable):
        return False
    content = read(path, version.sha256) or b""
    algorithm = "sha1" if len(blob) == _SHA1_DIGITS else "sha256"
    # The second is what `core.autocrlf` commits.
    return any(
        blob_id(each, algorithm) == blob for each in (content, content.replace(b"\r\n", b"\n"))
    )
