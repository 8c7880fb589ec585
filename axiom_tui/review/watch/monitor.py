"""Keeps a picture of a root up to date, on a thread of its own."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from axiom_tui.model.decision import Decision
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.operation import Operation
from axiom_tui.model.turn import ReviewMode
from axiom_tui.review.history.log import history, index_all
from axiom_tui.review.state.inbox import Inbox, ScannedInbox
from axiom_tui.review.state.lifecycle import notice
from axiom_tui.review.state.plan_state import PlanState, key_of
from axiom_tui.review.watch.changes import FOLDERS, FolderEvents, StatKeys, policy_stat_keys
from axiom_tui.review.watch.commits import CommitWatch
from axiom_tui.review.watch.workspaces import WorkspaceWatch
from axiom_tui.store import layout
from axiom_tui.store.axiom.chain import ChainError
from axiom_tui.store.db.connection import SCAN_PROBLEM
from axiom_tui.store.foreign import import_foreign
from axiom_tui.store.fs.tree import folder_of
from axiom_tui.store.presence import Presence, waiters
from axiom_tui.store.review_mode import review_mode
from axiom_tui.store.sessions import live_sessions
from axiom_tui.store.store import Store
from axiom_tui.store.trust.revision import trust_revision

POLL_SECONDS = 0.5
# The slower steps would share the interpreter with the painting of a plan that has just arrived.
_ARRIVAL_SECONDS = 0.15
# File times can be this coarse, so a second change may hide behind the first for as long.
_SETTLING_SECONDS = 2.0
_DELETING_SECONDS = 1.5
_DELETING_POLL_SECONDS = 0.02
_MOST_TARGET_FOLDERS = 64
_STEPS_A_HISTORY = 40


@dataclass(frozen=True)
class Snapshot:
    plans: list[PlanState] = field(default_factory=list)
    history: list[Operation] | None = None
    """None until it has been read."""
    chain_error: ChainError | None = None
    policy: object = None
    """Differs when the freeze, the waivers, or the files that configure the checks, do."""
    error: str | None = None
    """Why the store cannot be read."""
    awaited: dict[str, str] = field(default_factory=dict)
    """The agents that wait for an answer right now, by their plan's key."""
    behind: frozenset[str] = frozenset()
    """The keys of the entries that are being read, and whose agents have written more since."""
    working: frozenset[str] = frozenset()
    """The sessions that are in a turn."""
    scan_problem: str = ""
    is_disk_full: bool = False
    mode: ReviewMode = "edit"
    freeze: Decision | None = None
    uncommitted: int = 0
    """How many approved writes have something to commit."""
    stuck: dict[str, str] = field(default_factory=dict)
    """The agents whose last plans were all refused, by their run."""


class Monitor:
    def __init__(self, store: Store, on_change: Callable[[Snapshot], None]) -> None:
        self._store = store
        self._on_change = on_change
        self._inbox = Inbox(store)
        self._scanning = threading.Lock()  # a slow first scan can outlast the thread's start
        self._wake = threading.Event()
        self._paused = False
        self._events = FolderEvents(self._on_event)
        self._thread = threading.Thread(target=self._run, name="monitor", daemon=True)
        self._stopping = False
        self._arrivals: set[str] = set()
        self._had_database = False
        self._asked = self._answered = self._read_for = 0
        self._progress = threading.Condition()
        self._unreadable: set[str] = set()
        self._history_source: object = None
        self._history: list[Operation] | None = None
        """As the log has it, without what git says."""
        self._commits = CommitWatch(store, self.refresh)
        self._standing_shown: object = None
        self.snapshot = Snapshot()

    @property
    def idle(self) -> bool:
        """Whether the snapshot is complete, and no older than the last `refresh`."""
        return not self._commits.is_reading and self._asked == self._answered

    def first_scan(self, scanned: ScannedInbox | None = None) -> Snapshot:
        """The inbox alone, on the caller's thread, unless another process has scanned it."""
        try:
            with self._scanning:
                self._inbox, plans = scanned or (self._inbox, self._inbox.scan())
                self._take(plans)
        except Exception as error:
            self.snapshot = replace(self.snapshot, error=coded(error).message)
        return self.snapshot

    def start(self) -> None:
        self.refresh()
        self._thread.start()

    def refresh(self) -> None:
        with self._progress:  # several threads ask, and the count must never go back
            self._asked += 1
        self._wake.set()

    def hold(self, digest: str | None) -> None:
        """Name the plan that is being read. If it is superseded, it stays until the next is."""
        self._inbox.being_read = digest
        if any(each.state == "superseded" for each in self.snapshot.plans if each.digest != digest):
            self.refresh()

    def pin(self, digest: str | None) -> None:
        """Name the work, or workspace's plan, that someone is reading. New writes wait for them."""
        work = self._inbox.work
        was, work.pinned = work.pinned, digest
        if was != digest and self.snapshot.behind:
            self.refresh()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Do not scan during our own write: a scan for each file would slow it many times over."""
        self._paused = True
        try:
            yield
        finally:
            self._paused = False
            self._wake.set()

    def scan_now(self) -> Snapshot:
        """Wait for an inbox and a history that are no older than this call."""
        self.refresh()
        asked = self._asked
        with self._progress:
            self._progress.wait_for(lambda: self._stopping or self._read_for >= asked)
        return self.snapshot

    def stop(self) -> None:
        with self._progress:
            self._stopping = True
            self._progress.notify_all()
        self._wake.set()
        if self._thread.is_alive():
            self._thread.join()

    def _on_event(self, paths: set[Path]) -> None:
        bundles, journals = self._store.root / layout.MANIFESTS, self._store.root / layout.JOURNALS
        names = {path.name: 0 for path in paths if path.parent == bundles}
        self._arrivals.update(layout.document_digests(names))
        if all(path.parent not in (bundles, journals) for path in paths):
            self._wake.set()  # the signs tell whether it matters
        else:
            self.refresh()

    def _run(self) -> None:
        seen: object = None
        changed_at, stat_keys = 0.0, StatKeys(self._store.data)
        presence, workspaces = Presence(self._store.data), WorkspaceWatch(self._store)
        while not self._stopping:
            woken = self._wake.wait(POLL_SECONDS)
            self._wait_for_deletion()
            self._wake.clear()
            presence.renew()
            if self._paused:
                continue
            self._show_arrivals()
            self._update_handoffs()
            workspaces.poll(self.snapshot.plans)
            self._commits.poll(self._history)
            asked, keys = self._asked, stat_keys.gather(self._inbox.watched_files, woken)
            if keys != seen:
                seen, changed_at = keys, time.monotonic()
                self._unreadable.clear()  # a bundle may have been only half written
            elif asked == self._answered and self._is_quiet(changed_at):
                continue
            if self._update():
                self._answered = asked
            else:
                self.refresh()
        self._commits.stop()
        presence.end()
        self._events.close()

    def _wait_for_deletion(self) -> None:
        """A scan makes a lost database anew, which would trip up `rm -r .axiom` half way."""
        tree = self._store.tree
        lost = self._had_database and not self._store.data.stat_key(layout.DATABASE)
        deadline = time.monotonic() + (_DELETING_SECONDS if lost else 0)
        while time.monotonic() < deadline and tree.stat_key(layout.AXIOM) and not self._stopping:
            time.sleep(_DELETING_POLL_SECONDS)

    def _show_arrivals(self) -> None:
        """Show the plans that events name before listing a store of any size."""
        digests = {self._arrivals.pop() for _ in range(len(self._arrivals))}
        if not digests:
            return
        with suppress(OSError, AxiomError), self._scanning:  # the scan that follows reports it
            plans = self._inbox.admit(digests)
            if len(plans) > len(self.snapshot.plans):
                self.snapshot = replace(self.snapshot, plans=plans)
                self._on_change(self.snapshot)
                self._wake.wait(_ARRIVAL_SECONDS)

    def _update_handoffs(self) -> None:
        store = self._store
        awaited = {}
        with suppress(OSError, AxiomError):  # the scan that follows reports it
            for digest, agent, _ in waiters(store.data):
                amended = store.reviews.made_of_latest(digest)
                awaited[key_of(store.root, amended.digest if amended else digest)] = agent
        if awaited != self.snapshot.awaited:
            self.snapshot = replace(self.snapshot, awaited=awaited)
            self._on_change(self.snapshot)
        if any(plan.state == "approved" for plan in self.snapshot.plans):
            from axiom_tui.review.gate.handoff import (
                reconcile_handoffs,  # not before the first paint
            )

            with suppress(OSError, AxiomError):  # it is tried again at the next poll
                reconcile_handoffs(store)

    def _is_quiet(self, changed_at: float) -> bool:
        # A writer that dies leaves its files as they were.
        watching_a_writer = any(plan.being_written for plan in self.snapshot.plans)
        return time.monotonic() - changed_at > _SETTLING_SECONDS and not watching_a_writer

    def _update(self) -> bool:
        """The inbox first, then the slower steps. False if a new event cut them short."""
        published, asked = self.snapshot, self._asked
        try:
            self._scan()
            for _ in self._slow_steps(asked):
                published = self._publish(published)
                if self._wake.is_set():
                    return False
        except Exception as error:
            self.snapshot = replace(self.snapshot, error=coded(error).message)
        self._had_database = bool(self._store.data.stat_key(layout.DATABASE))
        self._publish(published)
        self._has_read_for(asked)
        return True

    def _has_read_for(self, asked: int) -> None:
        with self._progress:
            self._read_for = asked
            self._progress.notify_all()

    def _publish(self, published: Snapshot) -> Snapshot:
        if self.snapshot is not published:
            self._on_change(self.snapshot)
        return self.snapshot

    def _scan(self) -> None:
        with self._scanning:
            plans = self._inbox.scan()
            if not self._store.root.is_dir():
                message = "The project was moved or deleted. Open the app where it is now."
                raise AxiomError(Code.ROOT_NOT_DIR, message)
            self._take(plans)

    def _take(self, plans: list[PlanState]) -> None:
        store, old = self._store, self.snapshot
        freeze, is_disk_full = store.decisions.freeze(), store.database.is_disk_full
        rules = policy_stat_keys(store.tree), trust_revision(store), store.waivers.all()
        policy = rules, freeze, is_disk_full
        same_plans = [id(plan) for plan in plans] == [id(plan) for plan in old.plans]
        if not same_plans or policy != old.policy or old.error:
            self.snapshot = replace(old, plans=plans, policy=policy, freeze=freeze, error=None)
        working = [turn.session for turn in store.turns.open()]
        working += [each.session for each in store.workspaces.all() if each.is_working]
        about_work = replace(
            self.snapshot,
            behind=self._inbox.behind,
            working=frozenset(working),
            scan_problem=store.database.recall(SCAN_PROBLEM) or "",
            is_disk_full=is_disk_full,
            mode=review_mode(store.data),
        )
        if about_work != self.snapshot:
            self.snapshot = about_work

    def _slow_steps(self, asked: int) -> Iterator[None]:
        yield
        self._events.follow(self._folders())
        for plan in self.snapshot.plans:
            notice(self._store, plan)
        self._keep_axioms_versions()
        self._find_stuck_agents()
        for step, _ in enumerate(index_all(self._store, self._unreadable)):
            if step % _STEPS_A_HISTORY == 0:
                self._read_history()
                self._has_read_for(asked)
            yield
        self._read_history()
        self._commits.poll(self._history)
        self._has_read_for(asked)
        yield
        for found in self._inbox.search_the_past():
            if found:
                self._scan()
            yield

    def _read_history(self) -> None:
        store = self._store
        files = [store.tree.stat_key(path) for path in (layout.CHAIN, layout.JOURNALS)]
        source, error = (files, store.database.revision()), self.snapshot.chain_error
        standing = self._commits.standing
        if source != self._history_source:
            entries, error = history(store), import_foreign(store).error
            self._history = self._history if entries == self._history else entries
            self._history_source = source
        elif standing is self._standing_shown:
            return
        self._standing_shown, old = standing, self.snapshot
        entries = standing.fill_in(self._history or []) if standing else self._history or []
        new = replace(
            old,
            history=old.history if entries == old.history else entries,
            chain_error=error,
            uncommitted=standing.approvals_to_commit if standing else 0,
        )
        self.snapshot = old if new == old else new

    def _find_stuck_agents(self) -> None:
        from axiom_tui.review.feedback.message import is_stuck  # not before the first paint

        store = self._store
        sessions = {
            each.session: each.agent or "" for each in store.reviews.undecided() if each.session
        }
        sessions |= {each.id: each.agent for each in live_sessions(store.data)}
        stuck = {session: agent for session, agent in sessions.items() if is_stuck(store, session)}
        if stuck != self.snapshot.stuck:
            self.snapshot = replace(self.snapshot, stuck=stuck)

    def _keep_axioms_versions(self) -> None:
        """AXIOM keeps the backups of only three applies."""
        from axiom_tui.engine.write.past import import_changes  # not before the first paint

        store = self._store
        with suppress(AxiomError, OSError):  # it is tried again at the next scan
            backed_up = store.journals.backups() if store.database.on_disk else ()
            applies = list(filter(None, map(store.operations.latest_attempt, backed_up)))
            if applies:
                import_changes(store, since=min(each.id for each in applies))

    def _folders(self) -> dict[Path, int]:
        targets = {folder_of(path) for plan in self.snapshot.plans for path in plan.tree}
        tree = self._store.tree
        wanted = ["", *FOLDERS, *sorted(targets)[:_MOST_TARGET_FOLDERS]]
        stat_keys = {tree.root / folder: tree.stat_key(folder) for folder in wanted}
        stat_keys[self._store.data.root] = self._store.data.stat_key(".")
        return {folder: found[0] for folder, found in stat_keys.items() if found}
