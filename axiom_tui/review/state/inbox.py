"""The plans that need a person, found without opening the ones that do not."""

import time
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass

from axiom_tui.model import clock
from axiom_tui.model.digests import PREFIX
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.review.state.plan_state import PlanState, plan_state_of, recorded_state, stored_at
from axiom_tui.review.state.resealing import sealed_after_decision, sealed_after_write
from axiom_tui.review.state.work_entries import WorkEntries
from axiom_tui.store import layout
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.foreign import import_foreign
from axiom_tui.store.fs.tree import StatKey
from axiom_tui.store.store import Store

_HALF_WRITTEN_SECONDS = 1.0
_RECENT_FILES = 200
_FILES_A_STEP = 200
_RANKS = {"diverged": 0, "unreviewed": 1, "pending": 1, "stale": 1, "approved": 2, "invalid": 3}


@dataclass(frozen=True)
class _Known:
    plan: PlanState
    files: list[StatKey | None] | None
    """The signatures of the files that it was read from. None at first, when they are unknown."""
    review: Review | None


class Inbox:
    """Remembers what it has read, so that a scan costs little more than listing two folders."""

    def __init__(self, store: Store, patience: float = _HALF_WRITTEN_SECONDS) -> None:
        """An unreadable bundle younger than `patience` seconds is taken to be half written."""
        self._store = store
        self._patience = patience
        self._known: dict[str, _Known] = {}
        self._files: tuple[dict[str, int], dict[str, int]] | None = None
        self._suspects: set[str] = set()
        self._cleared: dict[str, object] = {}
        self.being_read: str | None = None
        """This plan stays when it is superseded: a newer one never takes its diff away."""
        self.work = WorkEntries(store)

    def scan(self) -> list[PlanState]:
        store = self._store
        bundles, journals = store.bundles.listing(), store.journals.listing()
        old_bundles, old_journals = self._files or (bundles, journals)
        self._files = bundles, journals
        just_stored = {digest for digest, _ in bundles.items() - old_bundles.items()}
        unwritten = bundles.keys() - journals.keys()
        writing = store.operations.digests_being_written()
        candidates = (
            (unwritten - store.reviews.digests() if unwritten else set())
            | {review.digest for review in store.reviews.undecided()}
            | store.journals.in_flight()
            | writing
            | just_stored
            | {digest for digest, _ in journals.items() - old_journals.items()}
            | self._known.keys()
            | self._suspects
        )
        self._suspects = set()
        found = (self._read_plan(each, each in just_stored, each in writing) for each in candidates)
        self._known = {
            each.plan.digest: each for each in found if each and self._belongs(each.plan)
        }
        self.work.read()
        return self._plans()

    def scan_all(self) -> list[PlanState]:
        """Also what `search_the_past` finds."""
        plans = self.scan()
        return self.scan() if any(list(self.search_the_past())) else plans

    def admit(self, digests: set[str]) -> list[PlanState]:
        """Add those of these just stored bundles that wait, without a scan."""
        for digest in digests - self._known.keys():
            found = self._read_plan(digest, just_stored=False)
            if found and found.plan.waiting:
                self._known[digest] = found
        return self._plans()

    def search_the_past(self) -> Iterator[bool]:
        """Look among decided plans for one that is damaged or was sealed again, in short steps.

        Each step says whether it found something for the next scan. Only the most recently
        changed files are opened; `verify` opens them all.
        """
        store = self._store
        bundles, journals = self._files or ({}, {})
        stat_keys = {}
        for index, digest in enumerate((bundles.keys() | journals.keys()) - self._known.keys()):
            stat_keys[digest] = self._stat_keys(_documents_of(digest))
            if index % _FILES_A_STEP == 0:
                yield False
        by_change = sorted(stat_keys, key=lambda digest: _last_change(stat_keys[digest]))
        recent = set(by_change[-_RECENT_FILES:])
        for digest in reversed(by_change):
            if self._cleared.get(digest) == stat_keys[digest]:
                continue
            self._cleared[digest] = stat_keys[digest]
            if digest in recent or _looks_sealed_again(store, digest, digest in journals):
                known = self._read_plan(digest, just_stored=False)
                if known and known.plan.in_inbox:
                    self._suspects.add(digest)
            yield bool(self._suspects)

    def watched_files(self) -> list[str]:
        """The files whose change can alter a plan in the inbox."""
        return [path for known in self._known.values() for path in _files_of(known.plan)]

    @property
    def behind(self) -> frozenset[str]:
        """The key of the pinned entry, if its agent has written more since."""
        plans = (each.plan for each in self._known.values())
        outdated = {each.key for each in plans if each.is_outdated}
        return self.work.behind | outdated

    def _belongs(self, plan: PlanState) -> bool:
        """A workspace's plan gives way to the next, as work does, unless it is pinned."""
        if plan.state == "superseded":
            return plan.digest == (self.work.pinned if plan.workspace else self.being_read)
        return plan.in_inbox

    def _plans(self) -> list[PlanState]:
        plans, behind = (each.plan for each in self._known.values()), self.behind
        shown = (each for each in plans if each.state == "superseded" or each.key not in behind)
        return in_order(
            [*(each for each in shown if not self._half_written(each)), *self.work.shown]
        )

    def _read_plan(self, digest: str, just_stored: bool, is_writing: bool = False) -> _Known | None:
        """A plan state stays the same object for as long as nothing about its plan changes."""
        known = self._known.get(digest)
        files = None
        if known:
            # Taken before the reading, so that a change during it is seen next time.
            files = self._stat_keys(_files_of(known.plan))
            review, was = self._store.reviews.latest(digest), known.plan
            depends_on_lock = is_writing or was.being_written or was.state == "interrupted"
            turn = self._store.turns.get(review.turn) if review and was.scanned else was.turn
            is_same = (files, review, turn) == (known.files, known.review, was.turn)
            if is_same and not depends_on_lock:
                return known
            # A reseal that was seen happening stays one, though its review may not be open yet.
            just_stored = just_stored or known.plan.waiting
        try:
            plan = plan_state_of(self._store, digest, just_stored=just_stored)
        except AxiomError as error:
            if error.code == Code.NOT_FOUND:
                return None
            raise
        # While a plan is being written its files change all the time, and its diff does not.
        steady = known and (known.files in (None, files) or plan.being_written)
        if known and steady and known.plan.same_as(plan):
            return _Known(known.plan, files, plan.review)
        if known and _files_of(known.plan) != _files_of(plan):
            files = None  # a bundle that became readable names files that were not looked at
        return _Known(plan, files, plan.review)

    def _stat_keys(self, paths: list[str]) -> list[StatKey | None]:
        return [self._store.tree.stat_key(path) for path in paths]

    def _half_written(self, plan: PlanState) -> bool:
        age = time.time() - clock.epoch_seconds(plan.sealed_at)
        return plan.problem is not None and plan.bundle is None and 0 <= age < self._patience


ScannedInbox = tuple[Inbox, list[PlanState]]


def every_plan(store: Store) -> list[PlanState]:
    """Those in the inbox are read in full. The others come from the database, with no bundle."""
    import_foreign(store)
    plans = {plan.digest: plan for plan in Inbox(store, patience=0).scan_all()}
    operations, reviews = store.operations.latest_of_each(), store.reviews.latest_of_each()
    summaries, stored = store.plan_index.summaries(), store.bundles.listing()
    scanned = store.scanned_plans.digests()
    turns = store.turns.among({each.turn for each in reviews.values() if each.turn})
    for digest in (stored.keys() | operations.keys() | reviews.keys()) - plans.keys():
        operation, review = operations.get(digest), reviews.get(digest)
        state, summary = recorded_state(operation, review), summaries.get(digest)
        if operation and operation.origin.source:  # the scanner's finds were never plans
            continue
        if review and review.workspace and state == "superseded":  # a step on the way to its plan
            continue
        if (
            state
            and summary
            and (operation or digest in scanned or store.bundles.is_stored(digest))
        ):
            heading = store.root, digest, state, summary.name, stored_at(store, digest)
            turn = turns.get(review.turn or 0) if review else operation and operation.turn
            plans[digest] = PlanState(*heading, None, summary.paths, operation, review, turn=turn)
        elif store.bundles.is_stored(digest) or digest in store.journals.listing():
            plans[digest] = plan_state_of(store, digest)
    return in_order(plans.values())


def in_order(plans: Iterable[PlanState], awaited: Container[str] = ()) -> list[PlanState]:
    """An interruption first, as it blocks every apply; then what agents wait for; then by state."""

    def rank(plan: PlanState) -> tuple[bool, bool, int]:
        is_resolved = plan.state == "diverged" and not plan.in_inbox
        by_state = _RANKS.get("applied" if is_resolved else plan.state, 4)
        return plan.state != "interrupted", plan.key not in awaited, by_state

    newest_first = sorted(plans, key=lambda each: each.seal_order, reverse=True)
    return sorted(newest_first, key=rank)


def _looks_sealed_again(store: Store, digest: str, has_journal: bool) -> bool:
    if has_journal or store.operations.latest(digest):
        return sealed_after_write(store, digest)
    review = store.reviews.latest(digest)
    return review is None or sealed_after_decision(store, review)


def _documents_of(digest: str) -> list[str]:
    return [layout.document(folder, digest) for folder in (layout.MANIFESTS, layout.JOURNALS)]


def _files_of(plan: PlanState) -> list[str]:
    files = _documents_of(plan.digest)
    if plan.scanned:
        return files + plan.paths
    if bundle := plan.bundle:
        hashes = (artifact.sha256 for artifact in bundle.manifest.artifacts)
        files += [layout.cas(each) for each in hashes if each and PREFIX + each not in bundle.blobs]
        files += bundle.manifest.paths
    return files


def _last_change(stat_keys: list[StatKey | None]) -> int:
    return max((stat_key[3] for stat_key in stat_keys if stat_key), default=0)
