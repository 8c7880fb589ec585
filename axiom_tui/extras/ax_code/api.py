"""The endpoints of AX Code that axiom-tui calls, one method each."""

import re
from typing import Any

from pydantic import TypeAdapter

from axiom_tui.extras.ax_code.connection import Connection
from axiom_tui.extras.ax_code.wire import (
    WAITING,
    Activity,
    NoteReceipt,
    QueuedTask,
    RemoteSession,
    SteeredTask,
    SteeringState,
)
from axiom_tui.model.errors import AxiomError, Code

MOST_SESSIONS = 100
MOST_TASKS = 500

_SESSIONS = TypeAdapter(list[RemoteSession])
_ACTIVITIES = TypeAdapter(dict[str, Activity])
_STEERING = TypeAdapter(SteeringState)
_RECEIPT = TypeAdapter(NoteReceipt)
_TASKS = TypeAdapter(list[QueuedTask])
_TASK = TypeAdapter(QueuedTask)
_STEERED_TASK = TypeAdapter(SteeredTask)


class Api:
    def __init__(self, connection: Connection) -> None:
        self._http = connection

    def sessions(self) -> list[RemoteSession]:
        return self._http.get("/session", _SESSIONS, roots="true", limit=MOST_SESSIONS)

    def activities(self) -> dict[str, Activity]:
        return self._http.get("/session/status", _ACTIVITIES)

    def steering(self, session: str) -> SteeringState:
        return self._http.get(f"/session/{_checked(session)}/steering", _STEERING)

    def steer(self, session: str, generation: str, wire_id: str, text: str) -> NoteReceipt:
        body = {"expectedGeneration": generation, "clientID": wire_id, "text": text}
        return self._http.post(f"/session/{_checked(session)}/steering", _RECEIPT, body)

    def prompt(self, session: str, text: str) -> QueuedTask:
        body = {"parts": text_parts(text)}
        return self._http.post(f"/session/{_checked(session)}/prompt_async", _TASK, body)

    def tasks(self, session: str) -> list[QueuedTask]:
        """The session's rows of every kind, in the order of the queue."""
        tasks = self._list_tasks(session)
        if len(tasks) == MOST_TASKS:
            # Finished rows pile up, and must not crowd out those that wait.
            for status in WAITING:
                tasks += self._list_tasks(session, status=status)
        distinct = {task.id: task for task in tasks}
        return sorted(distinct.values(), key=lambda task: (task.position, task.time.created))

    def task(self, task_id: str) -> QueuedTask:
        return self._http.get(f"/task-queue/{_checked(task_id)}", _TASK)

    def create_task(self, fields: dict[str, Any]) -> QueuedTask:
        return self._http.post("/task-queue", _TASK, fields)

    def edit_task(self, task_id: str, fields: dict[str, Any]) -> QueuedTask:
        return self._http.post(f"/task-queue/{_checked(task_id)}/edit", _TASK, fields)

    def steer_task(self, task_id: str) -> SteeredTask:
        return self._http.post(f"/task-queue/{_checked(task_id)}/steer", _STEERED_TASK)

    def start_task(self, task_id: str) -> QueuedTask:
        return self._http.post(f"/task-queue/{_checked(task_id)}/send-now", _TASK)

    def pause_task(self, task_id: str) -> QueuedTask:
        return self._http.post(f"/task-queue/{_checked(task_id)}/pause", _TASK)

    def cancel_task(self, task_id: str) -> QueuedTask:
        return self._http.post(f"/task-queue/{_checked(task_id)}/cancel", _TASK)

    def _list_tasks(self, session: str, **query: str) -> list[QueuedTask]:
        return self._http.get(
            "/task-queue", _TASKS, sessionID=_checked(session), limit=MOST_TASKS, **query
        )


def text_parts(text: str) -> list[dict[str, str]]:
    return [{"type": "text", "text": text}]


def _checked(identifier: str) -> str:
    """An id becomes part of a path, where a slash or a dot would name another endpoint."""
    if not re.fullmatch(r"[A-Za-z0-9_-]+", identifier):
        raise AxiomError(
            Code.NOT_FOUND, f"{identifier!r} is not an AX Code id. Pick the session again."
        )
    return identifier
