"""The log by file: each write's change of a path, and its bytes as git would store them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from axiom_tui.diff.git_patch import Blob
from axiom_tui.diff.presence import FileEdit
from axiom_tui.engine.write.past import find_content
from axiom_tui.model.change import Change, Version
from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.operation import Operation
from axiom_tui.store.git.objects import Entry
from axiom_tui.store.git.work.cleaning import Cleaner
from axiom_tui.store.git.work.repository import Repository
from axiom_tui.store.store import Store


class Step(NamedTuple):
    write: int
    change: Change
    stands: bool
    """Whether no undo has taken all of it."""
    is_ignored: bool
    """Whether git ignored the file then, so that no review showed all of it."""
    takes: frozenset[int]
    """For an undo: the writes whose change of this path it takes back whole."""
    takes_part_of: frozenset[int]


class UnreadableError(Exception):
    """A version is too large, was pruned, or is a submodule's entry."""


def steps_by_path(store: Store, writes: dict[int, Operation]) -> dict[str, list[Step]]:
    """Oldest first."""
    whole: dict[tuple[int, str], set[int]] = defaultdict(set)
    part: dict[tuple[int, str], set[int]] = defaultdict(set)
    for undo, effect in store.changes.effects_since(0):
        if effect.was == "done":
            (part if effect.now == "done" else whole)[undo, effect.path].add(effect.target)
    steps = defaultdict(list)
    for write, change, stands, is_ignored in store.changes.all():
        if write in writes and change.before != change.after:
            key = write, change.path
            undone = frozenset(whole.get(key, ())), frozenset(part.get(key, ()))
            steps[change.path].append(Step(write, change, stands, is_ignored, *undone))
    return steps


def is_work(entry: Operation) -> bool:
    """Whether it changed files, and neither git did that nor did it come to nothing."""
    has_written = entry.event == "applied" or (entry.event == "rolled-back" and entry.about)
    is_moot = entry.origin.source == "git" or entry.origin.review_state == "ignored"
    return bool(has_written) and not entry.is_derived and not is_moot


class Contents:
    """Of one repository, all as git stores them. Paths are the project's."""

    def __init__(
        self, store: Store, repository: Repository, read_blob: Callable[[str], bytes | None]
    ) -> None:
        self._store = store
        self._repository = repository
        self._read_blob = read_blob
        self._cleaner = Cleaner(repository)

    def prepare(self, paths: Iterable[str]) -> None:
        self._cleaner.prepare(map(self._repository.git_path, paths))

    def stored(self, entry: Entry | None) -> Blob | None:
        if entry is None:
            return None
        content = None if entry.is_submodule else self._read_blob(entry.id)
        if content is None:
            raise UnreadableError
        return Blob(content, entry.mode)

    def today(self, path: str, stored: Blob | None) -> Blob | None:
        with suppress(AxiomError, OSError):
            found = self._store.tree.load_current(path)
            return found and self._cleaner.clean(self._repository.git_path(path), *found, stored)
        raise UnreadableError

    def edits_of(self, path: str, stored: Blob | None, *more: Blob | None) -> "EditOf":
        """`stored` is git's version so far. A content among those given needs no copy of ours."""
        known = {sha256_hex(each.content): each.content for each in (stored, *more) if each}

        def blob(version: Version | None) -> Blob | None:
            if version is None:
                return None
            if version.sha256 not in known:
                content = self._read(path, version.sha256)
                git_path = self._repository.git_path(path)
                known[version.sha256] = self._cleaner.clean(
                    git_path, version, content, stored
                ).content
            return Blob(known[version.sha256], self._cleaner.mode_of(version, stored))

        return lambda change: FileEdit(blob(change.before), blob(change.after))

    def _read(self, path: str, sha256: str) -> bytes:
        store = self._store
        if sha256 in self._pruned:  # searching all of git's history for each would take long
            content = store.copies.read(sha256)
        else:
            content = find_content(store, None, path, sha256)
        if content is None:
            raise UnreadableError
        return content

    @cached_property
    def _pruned(self) -> set[str]:
        return self._store.pruned.all()


EditOf = Callable[[Change], FileEdit]
