"""Finding the commit of each step, with a cache of the commits that have been examined."""

import json
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate
from typing import Any, NamedTuple

from axiom_tui.model import clock
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.operation import Operation
from axiom_tui.review.history.commits.steps import Contents, Step, UnreadableError
from axiom_tui.review.history.commits.tracing import (
    Extent,
    replayed,
    steps_between,
    without_cancelled,
)
from axiom_tui.store.fs.atomic import publish
from axiom_tui.store.git.objects import Entry
from axiom_tui.store.git.work.recent import (
    Recent,
    RecentCommit,
    fork_points,
    recent_commits,
    transitions_of,
)
from axiom_tui.store.git.work.repository import Repository
from axiom_tui.store.store import Store

_CACHE = "commits.json"
_MOST_OFF_THE_BRANCH = 5000
# A step that was thrown away would otherwise be compared with every later commit of its file.
_MOST_MISSES = 20


class InCommit(NamedTuple):
    place: int
    """Among the commits that lead to HEAD."""
    commit: str
    extent: Extent


Past = dict[str, dict[int, list[InCommit]]]
"""By path and write, oldest commit first."""


class CommitCache:
    """By commit: the newest write that it was compared with, and the steps that it holds.

    A commit's id stands for its contents and its history, so no amend or rebase outdates this.
    """

    def __init__(self, store: Store, first: Operation) -> None:
        self._data = store.data
        self._log = [first.id, first.at]  # a log that was begun anew has other numbers
        self._used: dict[str, Any] = {}
        self._stored: dict[str, Any] = {}
        self._is_changed = False
        with suppress(OSError, AxiomError, ValueError, KeyError, TypeError):
            document = json.loads(self._data.read(_CACHE) or b"")
            self._stored = dict(document["commits"]) if document["log"] == self._log else {}

    def get(self, commit: str, newest: int) -> list[tuple[str, int, int]] | None:
        entry = self._used.get(commit) or self._stored.pop(commit, None)
        if not entry or entry[0] != newest:
            return None
        self._used[commit] = entry
        return list(entry[1])

    def put(self, commit: str, newest: int, found: list[tuple[str, int, int]]) -> None:
        self._used[commit], self._is_changed = [newest, found], True

    def save(self) -> None:
        others = list(self._stored.items())[-_MOST_OFF_THE_BRANCH:]
        self._stored, self._used = dict(others) | self._used, {}
        if self._is_changed:
            self._is_changed = False
            document = json.dumps({"log": self._log, "commits": self._stored}).encode()
            with suppress(OSError, AxiomError):  # it only saves time
                publish(self._data, _CACHE, document, self._data.make())


class PastReader:
    def __init__(
        self,
        repository: Repository,
        contents: Contents,
        steps: dict[str, list[Step]],
        writes: dict[int, Operation],
    ) -> None:
        self._repository = repository
        self._contents = contents
        self._steps = steps
        self._writes = {step.write: writes[step.write] for each in steps.values() for step in each}
        self._past: Past = defaultdict(lambda: defaultdict(list))
        self._misses: Counter[tuple[str, int]] = Counter()
        self._starts: dict[int, int] = {}

    def read(self, head: str, cache: CommitCache, check_in: Callable[[], None]) -> Past:
        """`check_in` is called between commits, and may raise to stop."""
        top, first = self._repository.top, self._writes[min(self._writes)]
        recent = recent_commits(top, head, _base_of(first), _earliest(first))
        newest = self._newest_writes(head, recent)
        commits = [(place, each) for place, each in enumerate(recent.commits) if newest[place]]
        known = {each.id: cache.get(each.id, newest[place]) for place, each in commits}
        paths = {self._repository.git_path(path): path for path in self._steps}
        unknown = [each for _, each in commits if known[each.id] is None]
        transitions = transitions_of(top, unknown, paths)
        self._contents.prepare({paths[path] for each in transitions.values() for path in each})
        for place, commit in commits:
            found = known[commit.id]
            if found is None:
                found = []
                for git_path, entries in transitions[commit.id].items():
                    check_in()
                    held = self._examine(paths[git_path], commit, place, *entries)
                    found += [(paths[git_path], *each) for each in held.items()]
                cache.put(commit.id, newest[place], found)
            for path, write, extent in found:
                self._past[path][write].append(InCommit(place, commit.id, Extent(extent)))
        return {path: dict(each) for path, each in self._past.items()}

    def _newest_writes(self, head: str, recent: Recent) -> list[int]:
        """For each commit, the newest write that was made before it. 0 if none was."""
        places = {each.id: place for place, each in enumerate(recent.commits)}
        places |= {recent.boundary: -1} if recent.boundary else {}
        bases = frozenset(filter(None, map(_base_of, self._writes.values())))
        forks = fork_points(self._repository.top, head, bases.difference(places))
        times = list(accumulate((each.committed_at for each in recent.commits), max))
        newest, previous = [0] * (len(times) + 1), 0
        for number, write in sorted(self._writes.items()):
            base, by_time = _base_of(write) or "", bisect_left(times, _earliest(write))
            if base in places:
                start = places[base] + 1
            else:
                start = max(by_time, places.get(forks.get(base, ""), -1) + 1)
            # The scanner finds a write after the call, which may have committed it too.
            first = min(start, max(by_time, previous)) if write.origin.source else start
            self._starts[number], newest[first], previous = first, number, start
        return list(accumulate(newest, max))

    def _examine(
        self, path: str, commit: RecentCommit, place: int, was: Entry | None, now: Entry | None
    ) -> dict[int, Extent]:
        past = self._past.get(path, {})
        steps = [
            step
            for step in open_steps(self._steps[path], past)
            if self._starts[step.write] <= place and self._misses[path, step.write] < _MOST_MISSES
        ]
        self._misses.update((path, step.write) for step in steps)
        if not steps:
            return {}
        try:
            old, new = self._contents.stored(was), self._contents.stored(now)
        except UnreadableError:
            return {}
        edit_of = self._contents.edits_of(path, old, new)

        def held_among(candidates: list[Step]) -> dict[int, Extent]:
            standing = without_cancelled(candidates, past)
            found = steps_between(standing, old, new, edit_of)
            if len(standing) < len(candidates):  # the undo may have come after the commit
                undone = {s.write for s in candidates if not s.takes} - {s.write for s in standing}
                of_all = steps_between(candidates, old, new, edit_of)
                found |= {write: each for write, each in of_all.items() if write in undone}
            return found

        # After a rebase every commit is newer than every write, but its author's date is not.
        # After an amend, later writes can be in it all the same.
        early = [s for s in steps if _earliest(self._writes[s.write]) <= commit.authored_at]
        if 0 < len(early) < len(steps):
            found = held_among(early)
            if replayed([s for s in early if s.write in found], old, edit_of) == new:
                return found
        return held_among(steps)


def open_steps(steps: list[Step], past: dict[int, list[InCommit]]) -> list[Step]:
    """Those that no commit holds whole."""
    return [s for s in steps if all(each.extent < Extent.WHOLE for each in past.get(s.write, ()))]


def _base_of(write: Operation) -> str | None:
    return write.decision.commit if write.decision else None


def _earliest(write: Operation) -> int:
    """The second from which a commit can hold it."""
    turn = write.turn if write.origin.source else None
    return int(clock.epoch_seconds(turn.started_at if turn else write.at))
