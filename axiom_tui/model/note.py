"""Text from the reviewer to one run of an agent, and its receipt."""

from typing import Any, Literal, NamedTuple

NoteStatus = Literal["queued", "accepted", "applied", "rejected", "cancelled"]
"""`queued`: a follow-up, not sent yet. `accepted`: on its way. `applied`: delivered."""

NOT_RUNNING = "generation_not_active"
ENDED_FIRST = "generation_ended_before_application"

_REASONS = {
    NOT_RUNNING: "the agent is not running",
    ENDED_FIRST: "that run ended before it was delivered",
    "admission_rejected": "a hook of the agent's refused it",
    "application_rejected": "the agent could not save it",
}


class Note(NamedTuple):
    id: str
    text: str
    status: NoteStatus
    reason: str = ""
    """Why it was rejected: one of AX Code's reasons, or a sentence."""

    @property
    def why(self) -> str:
        return _REASONS.get(self.reason, self.reason)

    def to_wire(self) -> dict[str, Any]:
        wire = {"clientID": self.id, "text": self.text, "status": self.status}
        return wire | ({"reason": self.reason} if self.reason else {})
