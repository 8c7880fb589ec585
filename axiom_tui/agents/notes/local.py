"""Notes to the agents that use our own MCP server or hook, through the project's database."""

import re
import time
import uuid
from contextlib import suppress

from axiom_tui.agents.notes.channel import Recipient
from axiom_tui.model import clock
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.feedback import ENDED_FIRST, NOT_RUNNING, Note
from axiom_tui.model.wording import storable
from axiom_tui.store import layout
from axiom_tui.store.sessions import ANNOUNCE_SECONDS, Session, live_sessions, set_outbox_flag
from axiom_tui.store.store import Store

# It must fit into what a hook may say, beside the hook's own words.
_LONGEST_NOTE = 4000
_CLIENT_ID = re.compile(r"[a-zA-Z0-9_-]{1,100}")


class LocalChannel:
    poll_seconds = 0.25

    def __init__(self, store: Store) -> None:
        self._store = store

    def recipients(self) -> list[Recipient]:
        """An ended session stays listed while it has notes that are queued or never came."""
        self._let_servers_appear()
        sessions = live_sessions(self._store.data)
        live = {each.id: _recipient(each, self._is_duplicate(each, sessions)) for each in sessions}
        undelivered = self._store.notes.sessions_with_undelivered(since=_day_before()).items()
        ended = [
            Recipient(session, agent, "ended", has_ended=True) for session, agent in undelivered
        ]
        return [*live.values(), *(each for each in ended if each.key not in live)]

    def notes(self, recipient: Recipient) -> list[Note]:
        notes = self._store.notes
        if (waiting := notes.waiting_for(recipient.key)) and not self._is_live(recipient):
            for note in waiting:
                notes.move(note, "rejected", ENDED_FIRST)
        return notes.to(recipient.key)

    def send(self, recipient: Recipient, text: str, client_id: str) -> Note:
        if not _CLIENT_ID.fullmatch(client_id):
            raise AxiomError(Code.USAGE, "A note's id is 1 to 100 letters, digits, - and _.")
        store, note = self._store, Note(client_id, _checked(text), "accepted")
        store.database.require_on_disk()
        with store.database.transaction(durable=True):
            if known := store.notes.get(client_id):
                return self._receipt_again(*known, note.text)
            if not self._is_live(recipient):
                note = note._replace(status="rejected", reason=NOT_RUNNING)
            store.notes.add(note, recipient.key, recipient.agent)
        set_outbox_flag(store.data, recipient.key)
        return note

    def queue(self, recipient: Recipient, text: str) -> Note:
        note = Note(uuid.uuid4().hex, _checked(text), "queued")
        self._store.database.require_on_disk()
        self._store.notes.add(note, recipient.key, recipient.agent)
        return note

    def send_now(self, recipient: Recipient, note: Note) -> Note:
        if not self._is_live(recipient):
            return note._replace(status="rejected", reason=NOT_RUNNING)
        if note.status != "queued" or not self._store.notes.move(note, "accepted"):
            raise _no_longer("queued")
        set_outbox_flag(self._store.data, recipient.key)
        return note._replace(status="accepted")

    def edit(self, recipient: Recipient, note: Note, text: str) -> None:
        if not self._store.notes.reword(note, _checked(text)):
            raise _no_longer("queued")

    def cancel(self, recipient: Recipient, note: Note) -> None:
        waits = note.status in ("queued", "accepted")
        if not (waits and self._store.notes.move(note, "cancelled")):
            raise _no_longer("waiting")

    def _is_duplicate(self, session: Session, sessions: list[Session]) -> bool:
        """An agent's server hears a note only when it is called, or while a plan of its waits."""
        hooked = {each.agent for each in sessions if each.through == "hook"}
        if session.through != "mcp" or session.agent.casefold().partition("-")[0] not in hooked:
            return False
        return all(each.session != session.id for each in self._store.reviews.undecided())

    def _let_servers_appear(self) -> None:
        """A server that has only read so far waits for a database to announce itself in."""
        data = self._store.data
        if data.stat_key(layout.DATABASE):
            return
        with suppress(OSError, AxiomError):
            self._store.database.require_on_disk()
            deadline = time.monotonic() + 4 * ANNOUNCE_SECONDS
            while not live_sessions(data) and time.monotonic() < deadline:
                time.sleep(ANNOUNCE_SECONDS / 10)

    def _is_live(self, recipient: Recipient) -> bool:
        return any(session.id == recipient.key for session in live_sessions(self._store.data))

    def _receipt_again(self, note: Note, session: str, text: str) -> Note:
        if note.text != text:
            raise AxiomError(Code.CONFLICT, f"The note {note.id} has another text. Use a new id.")
        return next(each for each in self.notes(Recipient(session, "", "")) if each.id == note.id)


def _recipient(session: Session, is_duplicate: bool) -> Recipient:
    active = clock.age(clock.timestamp(session.active_at))
    detail = f"{session.through} {session.id[-6:]}, active {active}"
    return Recipient(session.id, session.agent, detail, is_duplicate=is_duplicate)


def _day_before() -> str:
    return clock.timestamp(time.time() - 24 * 3600)


def _checked(text: str) -> str:
    text = storable(text.strip())
    if not 0 < len(text) <= _LONGEST_NOTE:
        raise AxiomError(Code.USAGE, f"A note holds 1 to {_LONGEST_NOTE:,} characters.")
    return text


def _no_longer(state: str) -> AxiomError:
    return AxiomError(Code.CONFLICT, f"That note is no longer {state}.")
