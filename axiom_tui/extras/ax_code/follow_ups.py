"""One session's follow-ups in AX Code's task queue."""

from uuid import uuid4

from axiom_tui.extras.ax_code.api import Api, text_parts
from axiom_tui.extras.ax_code.notes import (
    Receipts,
    fingerprint,
    note_of_receipt,
    note_of_task,
    title_of,
)
from axiom_tui.extras.ax_code.wire import QueuedTask
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.feedback import NOT_RUNNING, Note

MOST_MOVED = 10
"""Moving a row takes up to three of the 120 writes that AX Code allows in a minute."""

NOT_PLAIN = "Only plain text can join a running turn. Send it when the session is idle."
WITHDRAWN = "It was cancelled in AX Code."
OUT_OF_TURN = "An earlier follow-up has not started yet. Send this one when it has."


class FollowUps:
    def __init__(self, api: Api, session: str, receipts: Receipts) -> None:
        self._api = api
        self._session = session
        self._receipts = receipts
        self._unconfirmed_keys: dict[str, str] = {}
        self._starting_id: str | None = None

    def add(self, text: str) -> Note:
        key = self._unconfirmed_keys.setdefault(text, uuid4().hex)
        task = self._create_once(key, title_of(text), {"body": {"parts": text_parts(text)}})
        del self._unconfirmed_keys[text]
        return self._receipts.note_of(task)

    def cancel(self, task_id: str) -> None:
        task = self._api.task(task_id)
        if not task.is_withdrawn:
            # AX Code would also cancel a row that is running, which is more than was asked.
            _require_waiting(task)
            self._api.cancel_task(task_id)

    def send_now(self, task_id: str) -> Note:
        task = self._api.task(task_id)
        if task.is_withdrawn:
            return _rejected(task, WITHDRAWN)
        if not task.is_waiting:
            self._receipts.refresh(self._api.steering(self._session))
            return self._receipts.note_of(task)
        if not task.is_plain_text:
            is_idle = self._api.steering(self._session).generation is None
            return self._start(task) if is_idle else _rejected(task, NOT_PLAIN)
        steered = self._api.steer_task(task_id)
        reason = steered.receipt.reason if steered.receipt else steered.reason
        if reason == NOT_RUNNING:
            return self._start(task)
        if steered.receipt is None:
            return _rejected(task, reason or "AX Code gave no receipt.")
        self._receipts.add(steered.receipt)
        return note_of_receipt(task.id, task.text, steered.receipt)

    def edit(self, task_id: str, text: str) -> None:
        task = self._api.task(task_id)
        _require_waiting(task)
        if not task.is_plain_text:
            raise AxiomError(
                Code.UNSUPPORTED_OP, "This follow-up is more than text. Edit it in AX Code."
            )
        if text == task.text:
            return
        behind = [
            other
            for other in self._api.tasks(self._session)
            if other.kind == "followup" and other.is_waiting and other.position > task.position
        ]
        replacement = self._replace(task, text)
        if len(behind) <= MOST_MOVED:
            self._move_to_the_end([other for other in behind if other.id != replacement.id])

    def _start(self, task: QueuedTask) -> Note:
        # `send-now` puts a row first, so a second one would overtake one that has yet to start.
        if self._starting_id not in (None, task.id):
            waiting = [other.id for other in self._api.tasks(self._session) if other.is_waiting]
            if self._starting_id in waiting:
                return _rejected(task, OUT_OF_TURN)
        started = self._api.start_task(task.id)
        self._starting_id = task.id if started.is_waiting else None
        return Note(task.id, task.text, "accepted") if started.is_waiting else note_of_task(started)

    def _move_to_the_end(self, tasks: list[QueuedTask]) -> None:
        try:
            for task in tasks:
                self._replace(task, None)
        except AxiomError as error:
            raise AxiomError(
                error.code, f"The edit is saved, but check the queue's order. {error.message}"
            ) from None

    def _replace(self, task: QueuedTask, text: str | None) -> QueuedTask:
        """The copy is made first, so a failure can leave two rows but never none."""
        payload = task.payload.for_a_copy()
        if text is not None:
            payload["body"]["parts"] = text_parts(text)
        key = f"{task.id}_{fingerprint(text or task.text)}"
        title = title_of(text) if text else task.title
        copy = self._create_once(key, title, payload, task.priority)
        if task.status == "paused" and copy.status != "paused":
            self._api.pause_task(copy.id)
        try:
            self.cancel(task.id)
        except AxiomError as error:
            if error.code is Code.CONFLICT:  # The agent has the old text; it must not get both.
                self.cancel(copy.id)
            raise
        return copy

    def _create_once(
        self, key: str, title: str, payload: dict[str, object], priority: int | None = None
    ) -> QueuedTask:
        for task in self._api.tasks(self._session):
            if task.payload.key == key and not task.is_withdrawn:
                return task
        fields: dict[str, object] = {
            "kind": "followup",
            "sessionID": self._session,
            "title": title,
            "payload": payload | {"axiomTuiKey": key},
        }
        if priority is not None:
            fields["priority"] = priority
        return self._api.create_task(fields)


def _require_waiting(task: QueuedTask) -> None:
    if not task.is_waiting:
        raise AxiomError(
            Code.CONFLICT, "That follow-up has left the queue. Send a new note instead."
        )


def _rejected(task: QueuedTask, reason: str) -> Note:
    return Note(task.id, task.text, "rejected", reason)
