"""Sends notes to one session, at most once each, and remembers their text: receipts have none."""

import time
from dataclasses import dataclass, field

from axiom_tui.extras.ax_code.api import Api
from axiom_tui.extras.ax_code.errors import may_have_arrived
from axiom_tui.extras.ax_code.notes import UNKNOWN, Receipts, fingerprint, note_of_receipt
from axiom_tui.extras.ax_code.wire import NoteReceipt, QueuedTask
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.feedback import NOT_RUNNING, Note

ATTEMPTS = 2


@dataclass
class Sending:
    client_id: str
    text: str
    generation: str | None
    """None for a note that starts a turn."""
    earlier_tasks: frozenset[str]
    """A prompt carries no id, so its row is the one with its text that was not there before."""
    sent_at: float = field(default_factory=lambda: time.time() * 1000)
    task_id: str | None = None
    note: Note | None = None
    """As last seen. None until there is a sign that it arrived."""

    @property
    def wire_id(self) -> str:
        """Derived, so that another process can tell a retry from a conflict by the receipts."""
        return _prefix(self.client_id, self.text) + fingerprint(self.generation or "")


class Outbox:
    def __init__(self, api: Api, session: str, receipts: Receipts) -> None:
        self._api = api
        self._session = session
        self._receipts = receipts
        self._sendings: dict[str, Sending] = {}

    def send(self, text: str, client_id: str) -> Note:
        for _ in range(ATTEMPTS):
            steering = self._api.steering(self._session)
            self._receipts.refresh(steering)
            tasks = self._api.tasks(self._session)
            self.follow(tasks)
            task_ids = frozenset(task.id for task in tasks)
            sending = Sending(client_id, text, steering.generation, task_ids)
            note = self._already_sent(sending) or self._deliver(sending)
            if note.reason != NOT_RUNNING:
                break
        return note

    def follow(self, tasks: list[QueuedTask]) -> None:
        """Bring every note up to date with the receipts and the queue."""
        for sending in self._sendings.values():
            sending.note = self._current_note(sending, self._claim_task(sending, tasks))

    def timed_notes(self) -> list[tuple[float, Note]]:
        return [(sent.sent_at, sent.note) for sent in self._sendings.values() if sent.note]

    def accounts_for(self, task: QueuedTask) -> bool:
        """Whether the row is one of these notes. One that AX Code requeued is a follow-up again."""
        for sending in self._sendings.values():
            if sending.task_id == task.id:
                return sending.generation is None or task.is_steered
        return False

    def _already_sent(self, sending: Sending) -> Note | None:
        earlier = self._sendings.get(sending.client_id)
        if earlier and earlier.note and earlier.note.reason != NOT_RUNNING:
            if earlier.text != sending.text:
                raise _conflict(sending.client_id)
            return earlier.note
        receipt = self._admitted(_prefix(sending.client_id))
        if receipt is None:
            return None
        if not receipt.client_id.startswith(_prefix(sending.client_id, sending.text)):
            raise _conflict(sending.client_id)
        sending.generation = receipt.generation
        sending.note = note_of_receipt(sending.client_id, sending.text, receipt)
        self._sendings[sending.client_id] = sending
        return sending.note

    def _admitted(self, prefix: str) -> NoteReceipt | None:
        receipts = self._receipts.starting_with(prefix)
        return next((receipt for receipt in receipts if receipt.reason != NOT_RUNNING), None)

    def _deliver(self, sending: Sending) -> Note:
        try:
            sending.note = self._post(sending)
        except AxiomError as error:
            if may_have_arrived(error):
                self._sendings[sending.client_id] = sending
            raise
        self._sendings[sending.client_id] = sending
        return sending.note

    def _post(self, sending: Sending) -> Note:
        if sending.generation is None:
            task = self._api.prompt(self._session, sending.text)
            sending.task_id = task.id
            return self._note_of_task(sending, task)
        receipt = self._api.steer(self._session, sending.generation, sending.wire_id, sending.text)
        self._receipts.add(receipt)
        return note_of_receipt(sending.client_id, sending.text, receipt)

    def _claim_task(self, sending: Sending, tasks: list[QueuedTask]) -> QueuedTask | None:
        if sending.task_id is None:
            taken = sending.earlier_tasks | {other.task_id for other in self._sendings.values()}
            fresh = [task for task in tasks if task.id not in taken and _is_row_of(sending, task)]
            sending.task_id = fresh[0].id if fresh else None
        return next((task for task in tasks if task.id == sending.task_id), None)

    def _current_note(self, sending: Sending, task: QueuedTask | None) -> Note | None:
        if receipts := self._receipts.starting_with(sending.wire_id):
            return note_of_receipt(sending.client_id, sending.text, receipts[0])
        if task is not None:
            return self._note_of_task(sending, task)
        if sending.note and sending.note.status == "accepted":
            return sending.note._replace(reason=UNKNOWN)
        return sending.note

    def _note_of_task(self, sending: Sending, task: QueuedTask) -> Note:
        if task.is_waiting:
            return Note(sending.client_id, sending.text, "accepted")
        return self._receipts.note_of(task)._replace(id=sending.client_id, text=sending.text)


def _is_row_of(sending: Sending, task: QueuedTask) -> bool:
    if task.text != sending.text or task.payload.key is not None:
        return False
    if task.is_steered:
        return task.payload.steered_into == sending.generation
    # Text alone is weak evidence, so it counts only when the reply was lost.
    return sending.note is None


def _prefix(client_id: str, text: str | None = None) -> str:
    of_the_id = f"axiom_{fingerprint(client_id)}_"
    return of_the_id if text is None else f"{of_the_id}{fingerprint(text)}_"


def _conflict(client_id: str) -> AxiomError:
    return AxiomError(
        Code.CONFLICT, f"The note {client_id!r} was sent with other text. Use a new client id."
    )
