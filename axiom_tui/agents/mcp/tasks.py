"""Checks that run on after their call has returned."""

import threading
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.journal import ErrorInfo
from axiom_tui.model.report import CheckReport
from axiom_tui.model.wire import Omittable, Wire

TaskStatus = Literal["working", "completed", "failed", "cancelled"]

_KEPT_SECONDS = 600
_MOST_WORKING = 8
_POLL_MILLISECONDS = 2000


class CheckTask(Wire):
    task_id: str
    tool: Literal["axiom_check"]
    status: TaskStatus
    poll_interval_ms: int
    ttl_ms: int
    elapsed_ms: int
    result: Omittable[CheckReport] = None
    error: Omittable[ErrorInfo] = None


@dataclass
class _Job:
    started_at: float
    ended_at: float | None = None
    status: TaskStatus = "working"
    outcome: CheckReport | ErrorInfo | None = None


class CheckTasks:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._guard = threading.RLock()
        self._jobs: dict[str, _Job] = {}

    def start(self) -> CheckTask:
        """The task is `working` until `run` has been given its work, or it is cancelled."""
        with self._guard:
            self._expire()
            if sum(job.status == "working" for job in self._jobs.values()) >= _MOST_WORKING:
                message = f"{_MOST_WORKING} checks are running already. Wait for one, or cancel it."
                raise AxiomError(Code.EBUSY, message)
            task_id = str(uuid.uuid4())
            self._jobs[task_id] = _Job(self._clock())
            return self.get(task_id)

    def run(self, task_id: str, work: Callable[[], CheckReport]) -> None:
        job = self._jobs.get(task_id)
        if job is None or job.status != "working":
            return
        try:
            self._end(job, "completed", work())
        except Exception as error:
            self._end(job, "failed", ErrorInfo.of(coded(error)))

    def cancel(self, task_id: str) -> CheckTask:
        error = ErrorInfo(code=Code.TASK_CANCELLED, message="It was cancelled. Start it again.")
        self._end(self._job(task_id), "cancelled", error)
        return self.get(task_id)

    def get(self, task_id: str) -> CheckTask:
        with self._guard:
            job = self._job(task_id)
            until = self._clock() if job.ended_at is None else job.ended_at
            return CheckTask(
                task_id=task_id,
                tool="axiom_check",
                status=job.status,
                poll_interval_ms=_POLL_MILLISECONDS,
                ttl_ms=_KEPT_SECONDS * 1000,
                elapsed_ms=round((until - job.started_at) * 1000),
                result=job.outcome if isinstance(job.outcome, CheckReport) else None,
                error=job.outcome if isinstance(job.outcome, ErrorInfo) else None,
            )

    def _job(self, task_id: str) -> _Job:
        with self._guard:
            self._expire()
            if task_id not in self._jobs:
                message = "That task is unknown or has expired. Call axiom_check_start again."
                raise AxiomError(Code.TASK_NOT_FOUND, message)
            return self._jobs[task_id]

    def _end(self, job: _Job, status: TaskStatus, outcome: CheckReport | ErrorInfo) -> None:
        with self._guard:
            if job.status == "working":
                job.status, job.outcome, job.ended_at = status, outcome, self._clock()

    def _expire(self) -> None:
        oldest = self._clock() - _KEPT_SECONDS
        self._jobs = {
            key: job
            for key, job in self._jobs.items()
            if job.ended_at is None or job.ended_at > oldest
        }
