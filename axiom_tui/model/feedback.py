"""What a reviewer writes to an agent: comments on lines, and notes with their receipts."""

from typing import Any, Literal, NamedTuple


class Comment(NamedTuple):
    path: str
    side: Literal["old", "new"]
    first: int
    """A line number, as is `last`. 0 is the file as a whole."""
    last: int
    quote: str
    text: str
    id: int | None = None
    outdated: bool = False
    """Whether the quoted lines are no longer in the plan."""

    @property
    def place(self) -> str:
        lines = f":{self.first}" + (f"-{self.last}" if self.last > self.first else "")
        if not self.first or self.outdated:
            return self.path
        return self.path + lines + (" (before the change)" if self.side == "old" else "")

    def to_wire(self) -> dict[str, Any]:
        lines = [self.first, self.last] if self.first and not self.outdated else None
        return {
            "path": self.path,
            "side": self.side,
            "lines": lines,
            "quote": self.quote,
            "text": self.text,
        }


NoteStatus = Literal["queued", "accepted", "applied", "rejected", "cancelled"]
"""`queued`: a follow-up, not sent yet. `accepted`: on its way. `applied`: delivered."""

NOT_RUNNING = "generation_not_active"
ENDED_FIRST = "generation_ended_before_application"

_REASONS = {
    NOT_RUNNING: "the agent is not running",
    ENDED_FIRST: "that session ended before it was delivered",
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
