"""The scans around an agent's prompts, tool calls and stops."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from axiom_tui.model.turn import Turn
from axiom_tui.review.privacy.redaction import redacted_command
from axiom_tui.review.record.scan import ScanRequest, ScanResult, scan
from axiom_tui.review.state.work import session_entry, unreviewed_writes, work_of
from axiom_tui.store.open_calls import OpenCall, close_call, open_call, open_calls
from axiom_tui.store.session_files import tools_folder
from axiom_tui.store.sessions import live_sessions
from axiom_tui.store.store import Store

_LONGEST_TEXT = 4000
# Redaction needs the whole of a credential, also where the text is then cut in the middle of one.
_LONGEST_REDACTED = 50_000
_CATCHING_UP_SECONDS = 10.0


@dataclass(frozen=True)
class Recorder:
    """For one event of one session."""

    store: Store
    session: str
    agent: str
    must_stop: Callable[[], bool]

    def begin_turn(self, prompt: str) -> None:
        """What has changed since the last stop is the person's."""
        store, prompt = self.store, redacted_text(prompt)
        latest = store.turns.latest(self.session)
        if latest and latest.is_open and latest.prompt == prompt and self._is_unused(latest):
            return  # the agent has sent the event to several entries
        self.end_turn(must_scan=True)
        if latest and latest.background:
            store.turns.update(latest.id, background="")
        store.turns.add(self.session, self.agent, prompt)

    def end_turn(self, closing: str = "", must_scan: bool = False) -> None:
        """A turn whose last scan fails stays open, so the next scan gives it what was missed."""
        store, turn = self.store, self.store.turns.latest(self.session)
        if turn and closing:
            store.turns.update(turn.id, closing=redacted_text(closing))
        open_turns = [each for each in store.turns.open() if each.session == self.session]
        calls = open_calls(store.data, self.session)
        if not (must_scan or open_turns or calls) or not self._scan(ends_turn=True).is_whole:
            return
        for each in open_turns:
            store.turns.update(each.id, is_open=False)
        for call in calls:
            close_call(store.data, call)
        self._settle_what_came_to_nothing()

    def end_interrupted_turn(self) -> None:
        """No stop follows, and what the person then edits by hand must not count as the turn's."""
        if not open_calls(self.store.data, self.session):
            replace(self, must_stop=_briefly()).end_turn()

    def end_session(self) -> None:
        store, turn = self.store, self.store.turns.latest(self.session)
        self.end_turn(must_scan=bool(turn and turn.background))
        if turn and turn.background:
            store.turns.update(turn.id, background="")
        if not open_calls(store.data, self.session):
            store.data.remove_all(tools_folder(self.session))

    def before_call(self, paths: list[str] | None, resumes: bool = True) -> ScanResult:
        """What has changed so far is not this call's. `paths` are all that it will write.

        A call after a stop `resumes` the turn, as when a hook has sent the agent back to work.
        """
        turn = self.turn()
        if resumes and turn.prompt is not None and not turn.is_open:
            self._scan()
            self.store.turns.update(turn.id, is_open=True)
            if paths is None:
                return ScanResult()
        return self._scan(paths=paths or None)

    def call(self, key: str, command: str, is_shell: bool, paths: list[str] | None) -> OpenCall:
        turn, command = self.turn(), redacted_text(command)
        return OpenCall(self.session, key, turn.id, command, is_shell, paths, False, time.time())

    def open(self, call: OpenCall, in_background: bool = False) -> None:
        open_call(self.store.data, call)
        if in_background and self.turn().prompt is not None:
            self.store.turns.update(call.turn, background=call.command)

    def after_call(self, call: OpenCall) -> ScanResult:
        result = ScanResult() if call.is_for_the_gate else self._scan(call.paths, call)
        if result.is_whole:  # else the next scan gives it the rest
            close_call(self.store.data, call)
        return result

    def turn(self) -> Turn:
        turns = self.store.turns
        with self.store.database.transaction():
            return turns.latest(self.session) or turns.add(self.session, self.agent, None)

    def _scan(
        self,
        paths: list[str] | None = None,
        ending: OpenCall | None = None,
        ends_turn: bool = False,
    ) -> ScanResult:
        request = ScanRequest(self.must_stop, self.session, ending, paths, ends_turn)
        return scan(self.store, request)

    def _is_unused(self, turn: Turn) -> bool:
        has_written = self.store.operations.writes_of("turn", turn.id)
        return not has_written and not open_calls(self.store.data, self.session)

    def _settle_what_came_to_nothing(self) -> None:
        """A file that was made and deleted again is in no entry, and needs no second look."""
        writes = unreviewed_writes(self.store).get(session_entry(self.session))
        if writes and work_of(self.store, writes).is_empty:
            self.store.operations.set_review_state(writes, "ignored")


def end_abandoned_turns(store: Store, must_stop: Callable[[], bool] | None = None) -> None:
    """Record what an agent wrote before it was killed."""
    turns = [*store.turns.open(), *store.turns.with_background()]
    sessions = {each.session for each in turns} | {each.session for each in open_calls(store.data)}
    if sessions:
        for session in sessions - {each.id for each in live_sessions(store.data)}:
            Recorder(store, session, "", must_stop or _briefly()).end_session()


def catch_up(store: Store) -> None:
    """Before an undo or a look at the inbox: record what running turns have written so far."""
    end_abandoned_turns(store)
    if open_calls(store.data) or store.turns.open():
        scan(store, ScanRequest(_briefly()))


def _briefly() -> Callable[[], bool]:
    deadline = time.monotonic() + _CATCHING_UP_SECONDS
    return lambda: time.monotonic() > deadline


def redacted_text(text: str) -> str:
    return redacted_command(text.strip()[:_LONGEST_REDACTED])[:_LONGEST_TEXT]
