"""What happens to a workspace during a run: at each prompt and stop, and as time passes."""

import threading
import time

from axiom_tui.model.workspace import Workspace
from axiom_tui.review.record.scan import ScanRequest, scan
from axiom_tui.review.record.turns import Recorder, redacted_text
from axiom_tui.review.workspace.update import Update, search_ignored_folders, update_workspace
from axiom_tui.store import sessions
from axiom_tui.store.store import Store
from axiom_tui.worktree.workspace.files import workspace_files

_SHORTEST_PAUSE_SECONDS = 0.5
# Looking for changes takes at most this share of a processor, and less between turns.
_LOOKING_SHARE, _LOOKING_SHARE_AT_REST = 0.04, 0.005
_READING_SECONDS = 0.1
# Another process that wants the workspace gets its turn in this pause.
_READING_PAUSE_SECONDS = 0.05


class Supervisor:
    """Any thread may call it. Without the mount, it also scans the project for stray writes."""

    def __init__(self, store: Store, workspace: Workspace, is_mounted: bool) -> None:
        self.store = store
        self.workspace = workspace
        self.has_had_a_prompt = False
        self._lock = threading.RLock()
        self._recorder = None
        if not is_mounted:
            self._recorder = Recorder(store, workspace.session, workspace.agent, lambda: False)
        self._is_working = True
        self._is_unsealed = False
        self._search_is_due = False
        self._unread: list[str] = []
        self._look_due = 0.0

    def start(self, is_new: bool) -> list[str]:
        """Gives the paths at which the project's changes conflict with the agent's."""
        self.announce()
        conflicts = [] if is_new else self._update(merges=True).conflicts
        with workspace_files(self.store.data, self.workspace.name, self.workspace.folder) as files:
            self._unread = files.table.unread_files()
        if is_new:  # for a small project, that is all of it
            self._read_some_of_the_base()
        self._add_turn("")
        self._look_due = time.monotonic() + _SHORTEST_PAUSE_SECONDS
        return conflicts

    def announce(self) -> None:
        workspace = self.workspace
        sessions.announce(
            self.store.data, workspace.session, workspace.agent, "workspace", workspace.pid or 0
        )

    def begin_turn(self, prompt: str) -> None:
        with self._lock:
            self.has_had_a_prompt = True
            try:
                self._update(merges=True)
            finally:
                self._add_turn(prompt)
                self._set_working(True)

    def resume_turn(self) -> None:
        with self._lock:
            if self._recorder:
                self._recorder.before_call(None)
            self._set_working(True)
            self._update(merges=True)

    def end_turn(self, closing: str = "") -> None:
        with self._lock:
            turn = self.store.turns.latest(self.workspace.session)
            if turn and closing:
                self.store.turns.update(turn.id, closing=redacted_text(closing))
            try:
                self._update()
            finally:
                self._set_working(False)
                if self._recorder:
                    self._recorder.end_turn()

    def attend(self) -> float:
        """Do what is due, and give the seconds until something may be."""
        with self._lock:
            if self.store.reviews.to_carry_back(self.workspace.name):
                self._update()
            if time.monotonic() >= self._look_due:
                self._look()
            if self._unread:
                self._read_some_of_the_base()
        if self._search_is_due and not self._is_unsealed:
            self._search()
        return _READING_PAUSE_SECONDS if self._unread else _SHORTEST_PAUSE_SECONDS

    def finish(self) -> list[str]:
        """Seal what is there. Gives what that leaves out."""
        try:
            update = self._update()
            return (self._search() or update).left_out
        finally:
            if self._recorder:
                self._recorder.end_session()

    def _update(self, merges: bool = False) -> Update:
        update = update_workspace(self.store, self.workspace, merges)
        self._is_unsealed, self._search_is_due = False, not merges
        return update

    def _look(self) -> None:
        """The workspace is quiet once a look after a change finds no other."""
        workspace, started = self.workspace, time.thread_time()
        with workspace_files(self.store.data, workspace.name, workspace.folder) as files:
            has_changed = files.look()
        share = _LOOKING_SHARE if self._is_working else _LOOKING_SHARE_AT_REST
        pause = _SHORTEST_PAUSE_SECONDS if has_changed else (time.thread_time() - started) / share
        self._look_due = time.monotonic() + pause
        if has_changed:
            self._is_unsealed = True
        elif self._is_unsealed:
            self._update()
            if self._recorder:
                scan(self.store, ScanRequest(lambda: False, workspace.session))

    def _search(self) -> Update | None:
        self._search_is_due = False
        review = self.store.reviews.undecided_of_workspace(self.workspace.name)
        return search_ignored_folders(self.store, self.workspace) if review else None

    def _read_some_of_the_base(self) -> None:
        """A merge needs the base of a file that both sides have changed."""
        if not self._unread:
            return
        workspace, deadline = self.workspace, time.monotonic() + _READING_SECONDS
        with workspace_files(self.store.data, workspace.name, workspace.folder) as files:
            while self._unread and time.monotonic() < deadline:
                files.base(self._unread.pop())

    def _add_turn(self, prompt: str) -> None:
        """A turn that is open makes whatever changes in the project the agent's."""
        store, workspace = self.store, self.workspace
        if self._recorder:
            self._recorder.begin_turn(prompt)
            return
        with store.database.transaction():
            turn = store.turns.add(workspace.session, workspace.agent, redacted_text(prompt))
            store.turns.update(turn.id, is_open=False)

    def _set_working(self, is_working: bool) -> None:
        self._is_working, self._look_due = is_working, time.monotonic() + _SHORTEST_PAUSE_SECONDS
        self.store.workspaces.update(self.workspace.name, is_working=is_working)
