"""One session's follow-ups in AX Code's task queue."""

from uuid import uuid4

from axiom_tui.extras.ax_code.api import Api, text_parts
from axiom_tui.extras.ax_code.notes import Receipts, note_of_receipt, note_of_task, title_of
from axiom_tui.extras.ax_code.wire import QueuedTask
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.feedback import NOT_RUNNING, Note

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
        """It is paused, or AX Code would start it by itself when the running turn ends."""
        key = self._unconfirmed_keys.setdefault(text, uuid4().hex)
        task = self._paused(self._create_once(key, text))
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
        payload = task.payload.model_dump(by_alias=True, exclude_unset=True)
        payload["body"]["parts"] = text_parts(text)
        self._api.edit_task(task_id, {"title": title_of(text), "payload": payload})

    def _start(self, task: QueuedTask) -> Note:
        # `send-now` puts a row first, so a second one would overtake one that has yet to start.
        if self._starting_id not in (None, task.id):
            waiting = [other.id for other in self._api.tasks(self._session) if other.is_waiting]
            if self._starting_id in waiting:
                return _rejected(task, OUT_OF_TURN)
        started = self._api.start_task(task.id)
        self._starting_id = task.id if started.is_waiting else None
        return Note(task.id, task.text, "accepted") if started.is_waiting else note_of_task(started)

    def _paused(self, task: QueuedTask) -> QueuedTask:
        if not task.starts_by_itself:
            return task
        try:
            return self._api.pause_task(task.id)
        except AxiomError as error:
            if error.code is Code.CONFLICT:  # a turn ended just now, and it has started
                return self._api.task(task.id)
            message = "The note is in AX Code's queue but may not be paused, so it may start."
            raise AxiomError(error.code, f"{message} {error.message}") from None

    def _create_once(self, key: str, text: str) -> QueuedTask:
        for task in self._api.tasks(self._session):
            if task.payload.key == key and not task.is_withdrawn:
                return task
        fields = {
            "kind": "followup",
            "sessionID": self._session,
            "title": title_of(text),
            "payload": {"body": {"parts": text_parts(text)}, "axiomTuiKey": key},
        }
        return self._api.create_task(fields)


def _require_waiting(task: QueuedTask) -> None:
    if not task.is_waiting:
        raise AxiomError(
            Code.CONFLICT, "That follow-up has left the queue. Send a new note instead."
        )


def _rejected(task: QueuedTask, reason: str) -> Note:
    return Note(task.id, task.text, "rejected", reason)
