"""Plans that are built over several calls. Only calls that run alone touch them."""

import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.limits import MAX_ARTIFACTS, MAX_PLAN_BYTES
from axiom_tui.model.plan import InlineSource, PatchSource, PlanArtifact
from axiom_tui.model.wire import API_VERSION, Wire

_IDLE_SECONDS = 1800
_MOST_OPEN = 16


class SessionLimits(Wire):
    max_artifacts: int = MAX_ARTIFACTS
    max_bytes: int = MAX_PLAN_BYTES


class PlanSession(Wire):
    session_id: str
    artifacts: int
    bytes: int
    limits: SessionLimits
    ttl_ms: int


@dataclass
class _Unsealed:
    header: dict[str, Any]
    used_at: float
    artifacts: dict[str, PlanArtifact] = field(default_factory=dict)
    size: int = 0


class PlanSessions:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._open: dict[str, _Unsealed] = {}

    def begin(self, header: dict[str, Any]) -> PlanSession:
        self._expire()
        if len(self._open) >= _MOST_OPEN:
            message = f"{_MOST_OPEN} plan sessions are open already. Seal one first."
            raise AxiomError(Code.EBUSY, message)
        session_id = str(uuid.uuid4())
        self._open[session_id] = _Unsealed(header, self._clock())
        return self._describe(session_id)

    def add(self, session_id: str, artifacts: list[PlanArtifact]) -> PlanSession:
        """Adds all or none."""
        plan = self._use(session_id)
        together = dict(plan.artifacts)
        for artifact in artifacts:
            if artifact.path in together:
                message = f"{artifact.path} is in this plan already. Give each path once."
                raise AxiomError(Code.INVALID_PLAN, message, artifact.path)
            together[artifact.path] = artifact
        size = plan.size + sum(map(_size_of, artifacts))
        if len(together) > MAX_ARTIFACTS or size > MAX_PLAN_BYTES:
            message = (
                f"A plan holds at most {MAX_ARTIFACTS:,} files and 64 MiB, so nothing was added. "
                "Seal this one, and begin another for the rest."
            )
            raise AxiomError(Code.PLAN_SESSION_STATE, message)
        plan.artifacts, plan.size = together, size
        return self._describe(session_id)

    def end(self, session_id: str) -> dict[str, Any]:
        """The Plan's document. The session is gone, whether or not that compiles."""
        plan = self._use(session_id)
        del self._open[session_id]
        artifacts = [artifact.to_wire() for artifact in plan.artifacts.values()]
        return {"apiVersion": API_VERSION, "kind": "Plan", **plan.header, "artifacts": artifacts}

    def _use(self, session_id: str) -> _Unsealed:
        self._expire()
        if session_id not in self._open:
            message = "That session is unknown, sealed or expired. Call axiom_plan_begin again."
            raise AxiomError(Code.TASK_NOT_FOUND, message)
        self._open[session_id].used_at = self._clock()
        return self._open[session_id]

    def _expire(self) -> None:
        oldest = self._clock() - _IDLE_SECONDS
        self._open = {key: plan for key, plan in self._open.items() if plan.used_at > oldest}

    def _describe(self, session_id: str) -> PlanSession:
        plan = self._open[session_id]
        return PlanSession(
            session_id=session_id,
            artifacts=len(plan.artifacts),
            bytes=plan.size,
            limits=SessionLimits(),
            ttl_ms=_IDLE_SECONDS * 1000,
        )


def _size_of(artifact: PlanArtifact) -> int:
    match artifact.source:
        case InlineSource(encoding="base64", content=text):
            return len(text.rstrip("=")) * 3 // 4
        case InlineSource(content=text) | PatchSource(body=text):
            return len(text.encode())
    return 0
