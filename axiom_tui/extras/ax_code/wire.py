"""What AX Code answers. Fields that are not named here are ignored."""

from typing import Literal

from pydantic import BaseModel, Field

WAITING = ("queued", "waiting_for_idle", "paused")
QueuedTaskStatus = Literal[
    "queued",
    "waiting_for_idle",
    "paused",
    "running",
    "blocked_permission",
    "blocked_question",
    "failed",
    "completed",
    "cancelled",
]


class ApiError(BaseModel):
    message: str


class SessionTimes(BaseModel):
    archived: float | None = None


class RemoteSession(BaseModel):
    id: str
    title: str
    time: SessionTimes


class Activity(BaseModel):
    type: str
    active_tool: str | None = Field(None, alias="activeTool")


class NoteReceipt(BaseModel):
    client_id: str = Field(alias="clientID")
    generation: str | None = None
    status: Literal["accepted", "applied", "rejected"]
    reason: str | None = None


class SteeringState(BaseModel):
    generation: str | None
    receipts: list[NoteReceipt]


class MessagePart(BaseModel, extra="allow"):
    type: str
    text: str = ""


class Body(BaseModel, extra="allow"):
    parts: list[MessagePart] = []


class Payload(BaseModel, extra="allow"):
    """Keeps unknown fields, so that an edited follow-up still has its model."""

    body: Body = Body()
    steered_into: str | None = Field(None, alias="steeredInto")
    steered_at: float | None = Field(None, alias="steeredAt")
    key: str | None = Field(None, alias="axiomTuiKey")
    """Our own mark, by which a retry finds the row that its first attempt made."""


class TaskTimes(BaseModel):
    created: float
    started: float | None = None


class QueuedTask(BaseModel):
    id: str
    kind: str
    status: QueuedTaskStatus
    position: float
    title: str
    payload: Payload
    error: str | None = None
    time: TaskTimes

    @property
    def text(self) -> str:
        texts = [part.text for part in self.payload.body.parts if part.type == "text"]
        return "\n".join(texts) or self.title

    @property
    def is_plain_text(self) -> bool:
        return [part.type for part in self.payload.body.parts] == ["text"]

    @property
    def is_waiting(self) -> bool:
        return self.status in WAITING

    @property
    def starts_by_itself(self) -> bool:
        return self.is_waiting and self.status != "paused"

    @property
    def is_steered(self) -> bool:
        return self.status == "cancelled" and self.payload.steered_into is not None

    @property
    def is_withdrawn(self) -> bool:
        return self.status == "cancelled" and not self.is_steered


class SteeredTask(BaseModel):
    receipt: NoteReceipt | None
    reason: str | None = None
