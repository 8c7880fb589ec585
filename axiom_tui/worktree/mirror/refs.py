"""Writing the refs of a copied repository as plain files, without git and following no link."""

import os
import re
import time

from axiom_tui.model.paths import parents_of
from axiom_tui.store.fs.atomic import publish
from axiom_tui.store.fs.tree import Tree
from axiom_tui.worktree.mirror.source import STASH, SYMBOLIC, Position

_PACKED = "packed-refs"
_BRANCHES = "refs/heads/"
_NEVER_PACKED = ("refs/bisect/", "refs/worktree/", "refs/rewritten/")
_LARGEST_FILE = 1024**3
_LEFT_DETACHED = re.compile(r"\tcheckout: moving from [0-9a-f]{40,64} to ")


def write_refs(folder: Tree, position: Position) -> None:
    """Into a new repository."""
    packed = {}
    for name, value in position["refs"].items():
        if value.startswith(SYMBOLIC) or name.startswith(_NEVER_PACKED):
            _write(folder, name, [value])
        else:
            packed[name] = value
    _write(folder, _PACKED, [f"{commit} {name}" for name, commit in packed.items()])
    _write_stashes(folder, position["stashes"])
    _write_shallow(folder, set(position["shallow"]))
    _write(folder, "HEAD", [position["head"]])


def write_reflog(folder: Tree, name: str, entries: list[str]) -> None:
    lines, previous = [], ""
    for entry in entries:
        commit = _commit_in(entry)
        lines.append(f"{previous or '0' * len(commit)} {entry}")
        previous = commit
    _write(folder, f"logs/{name}", lines)


def _write_stashes(folder: Tree, stashes: list[str]) -> None:
    if stashes:
        write_reflog(folder, STASH, stashes)
        _write(folder, STASH, [_commit_in(stashes[-1])])


def _write_shallow(folder: Tree, commits: set[str]) -> None:
    if commits:
        _write(folder, "shallow", sorted(commits))
    else:
        folder.remove("shallow")


def _commit_in(entry: str) -> str:
    return entry.partition(" ")[0]


class CopiedRefs:
    """The refs of a copy in which an agent has been working."""

    def __init__(self, folder: Tree) -> None:
        self._folder = folder
        self._values = {}
        for line in _read(folder, _PACKED):
            commit, _, name = line.partition(" ")
            if name.startswith("refs/"):
                self._values[name] = commit
        for name in ("HEAD", *folder.files_under("refs")):
            self._values[name] = "".join(_read(folder, name))

    @property
    def is_locked(self) -> bool:
        return any(name.endswith(".lock") for name in self._values)

    def set_aside(self) -> dict[str, str]:
        """The commits that are not checked out, each with words for where it is."""
        stashes = [line.partition(" ")[2] for line in _read(self._folder, f"logs/{STASH}")]
        branches = {
            commit: f"the branch {name.removeprefix(_BRANCHES)}"
            for name, commit in self._values.items()
            if name.startswith(_BRANCHES) and commit != self._commit_of("HEAD")
        }
        moves_away = filter(_LEFT_DETACHED.search, _read(self._folder, "logs/HEAD"))
        detached = {
            commit: f"the commit {commit[:7]}"
            for commit in map(_commit_in, moves_away)
            if commit != self._commit_of("HEAD")
        }
        return detached | dict.fromkeys(map(_commit_in, stashes), "a stash") | branches

    def follow(self, before: Position, now: Position, moves_head: bool) -> None:
        """Repeat what changed in the real repository. Doing so twice does no harm."""
        if now["shallow"] != before["shallow"]:
            own = set(_read(self._folder, "shallow")).difference(before["shallow"])
            _write_shallow(self._folder, own.union(now["shallow"]))
        old_commit = self._commit_of("HEAD")
        branch = now["head"].removeprefix(SYMBOLIC)
        in_use = None if moves_head else self._values["HEAD"].removeprefix(SYMBOLIC)
        self._delete(
            {
                name
                for name, value in before["refs"].items()
                if name not in now["refs"] and name != in_use and self._values.get(name) == value
            }
        )
        for name, value in now["refs"].items():
            # The index that comes with HEAD fits only the real branch.
            if value != before["refs"].get(name) or (moves_head and name == branch):
                self._set(name, value)
        if now["stashes"] != before["stashes"]:
            self._follow_stashes(before["stashes"], now["stashes"])
        if moves_head:
            is_shut_out = now["commit"] and self._commit_of(branch) != now["commit"]
            self._log("HEAD", old_commit, now["commit"])
            _write(self._folder, "HEAD", [now["commit"] if is_shut_out else now["head"]])

    def _commit_of(self, name: str) -> str:
        value = self._values.get(name, "")
        if value.startswith(SYMBOLIC):
            value = self._values.get(value.removeprefix(SYMBOLIC), "")
        return "" if value.startswith(SYMBOLIC) else value

    def _set(self, name: str, value: str) -> None:
        if self._values.get(name) == value or self._is_in_the_way(name):
            return
        for path in (name, f"logs/{name}"):
            if self._folder.is_folder(path):  # left by refs that are gone
                self._folder.remove_all(path)
        if not value.startswith(SYMBOLIC):
            self._log(name, self._commit_of(name), value)
        _write(self._folder, name, [value])
        self._values[name] = value

    def _is_in_the_way(self, name: str) -> bool:
        """git cannot have both `fix` and `fix/login`. The agent's own branch stays."""
        if name in self._values:
            return False
        inside = f"{name}/"
        is_below_one = any(parent in self._values for parent in parents_of(name))
        return is_below_one or any(other.startswith(inside) for other in self._values)

    def _log(self, name: str, old: str, new: str) -> None:
        if old == new or not new:
            return
        signature = f"axiom-tui <axiom-tui@localhost> {int(time.time())} +0000"
        line = f"{old or '0' * len(new)} {new} {signature}\taxiom-tui: follow the project"
        _write(self._folder, f"logs/{name}", [*_read(self._folder, f"logs/{name}"), line])

    def _delete(self, names: set[str]) -> None:
        if not names:
            return
        kept, is_deleted = [], False
        for line in _read(self._folder, _PACKED):
            if not line.startswith("^"):  # such a line belongs to the tag above it
                is_deleted = line.partition(" ")[2] in names
            if not is_deleted:
                kept.append(line)
        _write(self._folder, _PACKED, kept)
        for name in names:
            self._folder.remove(name)
            self._folder.remove(f"logs/{name}")
            self._values.pop(name, None)

    def _follow_stashes(self, before: list[str], now: list[str]) -> None:
        """The agent's own stay on top, where its `git stash pop` expects them."""
        present = [line.partition(" ")[2] for line in _read(self._folder, f"logs/{STASH}")]
        known = set(map(_commit_in, before))
        dropped = known - set(map(_commit_in, present))
        real = known | set(map(_commit_in, now))
        stashes = [each for each in now if _commit_in(each) not in dropped]
        stashes += [each for each in present if _commit_in(each) not in real]
        if stashes:
            _write_stashes(self._folder, stashes)
        else:
            self._delete({STASH})


def _read(folder: Tree, path: str) -> list[str]:
    content = folder.read(path, _LARGEST_FILE) or b""
    return [line for line in os.fsdecode(content).split("\n") if line]


def _write(folder: Tree, path: str, lines: list[str]) -> None:
    publish(folder, path, os.fsencode("".join(f"{line}\n" for line in lines)))
