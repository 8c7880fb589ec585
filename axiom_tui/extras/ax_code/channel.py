"""The `Channel` to the sessions of one AX Code server."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from axiom_tui.agents.notes.channel import Recipient
from axiom_tui.extras.ax_code.api import Api
from axiom_tui.extras.ax_code.connection import Connection
from axiom_tui.extras.ax_code.follow_ups import FollowUps
from axiom_tui.extras.ax_code.notes import Receipts, checked_text
from axiom_tui.extras.ax_code.outbox import Outbox
from axiom_tui.extras.ax_code.wire import Activity, QueuedTask
from axiom_tui.model.feedback import Note


class _Conversation:
    def __init__(self, api: Api, session: str) -> None:
        self.lock = threading.Lock()
        self.receipts = Receipts()
        self.outbox = Outbox(api, session, self.receipts)
        self.follow_ups = FollowUps(api, session, self.receipts)


class AxCodeChannel:
    poll_seconds: float = 2.0
    """Sessions and notes take four reads: 120 a minute, of the 600 that AX Code allows."""

    def __init__(self, url: str, directory: Path) -> None:
        self._connection = Connection(url, directory)
        self._api = Api(self._connection)
        self._conversations: dict[str, _Conversation] = {}

    def recipients(self) -> list[Recipient]:
        sessions = self._api.sessions()
        activities = self._api.activities()
        return [
            Recipient(each.id, "AX Code", f"{each.title}, {_doing(activities.get(each.id))}")
            for each in sessions
            if each.time.archived is None
        ]

    def notes(self, recipient: Recipient) -> list[Note]:
        with self._conversation_with(recipient) as conversation:
            # Rows first: a row that is steered between the two reads then has its receipt.
            tasks = self._api.tasks(recipient.key)
            conversation.receipts.refresh(self._api.steering(recipient.key))
            conversation.outbox.follow(tasks)
            sent = conversation.outbox.timed_notes()
            queued = []
            for task in tasks:
                if task.kind != "followup" or conversation.outbox.accounts_for(task):
                    continue
                note = conversation.receipts.note_of(task)
                if task.is_waiting:
                    queued.append(note)
                elif not task.is_withdrawn:
                    sent.append((_sent_at(task), note))
        sent.sort(key=lambda timed: timed[0])
        return [note for _, note in sent] + queued

    def send(self, recipient: Recipient, text: str, client_id: str) -> Note:
        with self._conversation_with(recipient) as conversation:
            return conversation.outbox.send(checked_text(text), client_id)

    def queue(self, recipient: Recipient, text: str) -> Note:
        with self._conversation_with(recipient) as conversation:
            return conversation.follow_ups.add(checked_text(text))

    def send_now(self, recipient: Recipient, note: Note) -> Note:
        with self._conversation_with(recipient) as conversation:
            return conversation.follow_ups.send_now(note.id)

    def edit(self, recipient: Recipient, note: Note, text: str) -> None:
        with self._conversation_with(recipient) as conversation:
            conversation.follow_ups.edit(note.id, checked_text(text))

    def cancel(self, recipient: Recipient, note: Note) -> None:
        with self._conversation_with(recipient) as conversation:
            conversation.follow_ups.cancel(note.id)

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def _conversation_with(self, recipient: Recipient) -> Iterator[_Conversation]:
        """One action at a time for each session, since most look before they write."""
        fresh = _Conversation(self._api, recipient.key)
        conversation = self._conversations.setdefault(recipient.key, fresh)
        with conversation.lock:
            yield conversation


def _doing(activity: Activity | None) -> str:
    if activity is None:
        return "idle"
    if activity.type == "retry":
        return "busy (retrying)"
    return f"{activity.type} ({activity.active_tool})" if activity.active_tool else activity.type


def _sent_at(task: QueuedTask) -> float:
    return task.payload.steered_at or task.time.started or task.time.created
