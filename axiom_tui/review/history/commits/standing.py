"""How the log stands with git: which steps are committed, and which are only in the files."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from axiom_tui.engine.write.past import import_changes
from axiom_tui.model.decision import Decision
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.operation import CommitState, Operation
from axiom_tui.review.history.commits.past import CommitCache, Past, PastReader, open_steps
from axiom_tui.review.history.commits.steps import (
    Contents,
    Step,
    UnreadableError,
    is_work,
    steps_by_path,
)
from axiom_tui.review.history.commits.tracing import Extent, steps_between, without_cancelled
from axiom_tui.store.foreign import import_foreign
from axiom_tui.store.git.ignore import GitIgnores
from axiom_tui.store.git.objects import Entry
from axiom_tui.store.git.repo import Checkout, checkout_of
from axiom_tui.store.git.run import blob_reader
from axiom_tui.store.git.work.repository import Repository, by_repository
from axiom_tui.store.store import Store


@dataclass
class Standing:
    writes: dict[int, Operation] = field(default_factory=dict)
    reviewers: dict[int, Decision] = field(default_factory=dict)
    steps: dict[str, list[Step]] = field(default_factory=dict)
    past: Past = field(default_factory=dict)
    uncommitted: dict[str, list[Step]] = field(default_factory=dict)
    """By path, the steps that the file holds and HEAD does not. Oldest first."""
    ignored: set[str] = field(default_factory=set)
    """The paths with steps that are never committed, because git ignores them."""
    unsettled: list[str] = field(default_factory=list)
    """The paths at which an edit of the file can change any of this."""
    repositories: dict[str, Repository] = field(default_factory=dict)
    checkouts: dict[Repository, Checkout] = field(default_factory=dict)

    def approval_of(self, write: int) -> Decision | None:
        """The decision by which it may be committed."""
        entry = self.writes[write]
        if entry.origin.review_state:
            return self.reviewers.get(write) if entry.origin.review_state == "kept" else None
        is_approved = entry.decision and entry.decision.action in ("approve", "rollback")
        return entry.decision if is_approved else None

    def has_reached_git(self, write: Operation, path: str) -> bool:
        """Whether a commit changed its lines there, or those of the same plan applied before."""
        return any(
            (self.writes[each].digest, self.writes[each].event) == (write.digest, write.event)
            for each in self.past.get(path, ())
            if each in self.writes
        )

    def trails_its_target(self, step: Step) -> bool:
        """Whether it is an undo of some lines of work that is itself uncommitted."""
        path, targets = step.change.path, step.takes | step.takes_part_of
        is_new = targets.isdisjoint(self.past.get(path, ()))
        return is_new and any(each.write in targets for each in self.uncommitted[path])

    @cached_property
    def to_commit(self) -> set[int]:
        """The approved writes with something to commit."""
        steps = (step for each in self.uncommitted.values() for step in each)
        writes = {s.write for s in steps if s.stands and not self.trails_its_target(s)}
        return set(filter(self.approval_of, writes))

    @property
    def approvals_to_commit(self) -> int:
        """A kept turn counts once, however many writes it has."""
        return len(set(map(self.approval_of, self.to_commit)))

    @cached_property
    def states(self) -> dict[int, CommitState]:
        commits: dict[int, dict[str, None]] = defaultdict(dict)
        found = (
            (each, write) for by in self.past.values() for write, at in by.items() for each in at
        )
        for each, write in sorted(found):
            if each.extent > Extent.REWRITTEN:
                commits[write][each.commit] = None
        waiting = {step.write for each in self.uncommitted.values() for step in each if step.stands}
        return {
            write: CommitState(tuple(commits.get(write, ())), write in waiting)
            for write in {*commits, *waiting}
        }

    def fill_in(self, entries: Iterable[Operation]) -> list[Operation]:
        """An entry that kept work, or approved several plans, has the state of those."""
        states, of_members = self.states, defaultdict(list)
        for write in sorted(self.reviewers.keys() & states.keys()):
            of_members[self.reviewers[write].seq].append(states[write])

        def filled(entry: Operation) -> Operation:
            if entry.settles_work and entry.decision:
                return entry._replace(in_git=CommitState.of_all(of_members[entry.decision.seq]))
            return entry._replace(in_git=states[entry.id]) if entry.id in states else entry

        return list(map(filled, entries))


class _Compared(NamedTuple):
    """What was found for a path holds while all of this stays the same."""

    stat_key: object
    in_head: Entry | None
    writes: list[int]


class StandingReader:
    """One that is used again compares only the files that have changed."""

    def __init__(
        self, store: Store, check_in: Callable[[], None] = lambda: None, named: Container[int] = ()
    ) -> None:
        """`check_in` is called between steps, and may raise to stop.

        A write that a person has `named` is uncommitted even if its lines were written anew.
        """
        self._store = store
        self._named = named
        self._check_in = check_in
        self._compared: dict[str, tuple[_Compared, dict[int, Extent]]] = {}

    def read(self, history: list[Operation] | None = None) -> Standing:
        """`history` is the whole log, if the caller has read it."""
        store = self._store
        if history is None:
            import_foreign(store)
            history = store.operations.writes_since(0)
        writes = {each.id: each for each in history if is_work(each)}
        if not writes:
            return Standing()
        import_changes(store)
        standing = Standing(writes, store.operations.reviewers(), steps_by_path(store, writes))
        cache = CommitCache(store, writes[min(writes)])
        try:
            for repository, paths in by_repository(store.root, standing.steps).items():
                standing.repositories |= dict.fromkeys(paths, repository)
                with blob_reader(repository.top) as read_blob:
                    contents = Contents(store, repository, read_blob)
                    self._read_repository(standing, repository, paths, contents, cache)
        finally:
            cache.save()
        return standing

    def _read_repository(
        self,
        standing: Standing,
        repository: Repository,
        paths: list[str],
        contents: Contents,
        cache: CommitCache,
    ) -> None:
        standing.checkouts[repository] = checkout = checkout_of(repository.top)
        steps = {path: standing.steps[path] for path in paths}
        if checkout.commit:
            reader = PastReader(repository, contents, steps, standing.writes)
            standing.past |= reader.read(checkout.commit, cache, self._check_in)
        candidates = {}
        for path in paths:
            past = standing.past.get(path, {})
            if left := without_cancelled(open_steps(steps[path], past), past):
                candidates[path] = left
        in_head = repository.entries(checkout.commit, list(map(repository.git_path, candidates)))
        contents.prepare(candidates)
        ignores = GitIgnores(self._store.root)
        is_here = _made_on(None if repository.submodule else checkout, standing.writes)
        for path, left in candidates.items():
            self._check_in()
            entry = in_head.get(repository.git_path(path))
            if entry is None and ignores.matches(path, False):
                standing.ignored.add(path)
                continue
            if any(step.is_ignored for step in left):
                standing.ignored.add(path)
            standing.unsettled.append(path)
            found = self._in_the_file(path, left, entry, contents)
            waiting = [
                step
                for step in left
                if step.write in found and not step.is_ignored
                if found[step.write] > Extent.REWRITTEN or is_here(step.write)
            ]
            if waiting:
                standing.uncommitted[path] = waiting

    def _in_the_file(
        self, path: str, steps: list[Step], entry: Entry | None, contents: Contents
    ) -> dict[int, Extent]:
        now = _Compared(self._store.tree.stat_key(path), entry, [step.write for step in steps])
        was, found = self._compared.get(path, (None, {}))
        if was != now:
            found = {}
            with suppress(UnreadableError):
                found = _steps_in_the_file(path, steps, entry, contents, self._named)
            self._compared[path] = now, found
        return found


def _steps_in_the_file(
    path: str, steps: list[Step], entry: Entry | None, contents: Contents, named: Container[int]
) -> dict[int, Extent]:
    """Without those whose place other lines have taken, as after a stash and an edit."""
    stored = contents.stored(entry)
    today = contents.today(path, stored)
    if today == stored:
        return {}
    edit_of = contents.edits_of(path, stored, today)
    found = steps_between(steps, stored, today, edit_of)
    for step in steps:
        is_rewritten = found.get(step.write) == Extent.REWRITTEN and step.write not in named
        if is_rewritten and not edit_of(step.change).is_edited_in(today):
            del found[step.write]
    return found


def _made_on(checkout: Checkout | None, writes: dict[int, Operation]) -> Callable[[int], bool]:
    """An edit of a write's lines on another branch is no sign that the write came along."""

    def is_here(write: int) -> bool:
        decision = writes[write].decision
        if checkout is None or decision is None:
            return True
        return decision.branch == checkout.branch or decision.commit == checkout.commit

    return is_here


def standing_of(store: Store) -> Standing:
    """For what only shows it. Nothing is known if git cannot be run."""
    with suppress(AxiomError, OSError):
        return StandingReader(store).read()
    return Standing()


def with_commit_states(store: Store, entries: list[Operation]) -> list[Operation]:
    return standing_of(store).fill_in(entries)
