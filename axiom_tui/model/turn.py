"""An agent's turn, and where a write came from."""

from typing import Any, Literal, NamedTuple

_LONGEST_TITLE = 200


class Turn(NamedTuple):
    """An agent's work from a prompt to its stop. Its texts are redacted."""

    id: int
    session: str
    agent: str
    prompt: str | None
    """None if the agent reports no prompts. All of its session is then one turn."""
    closing: str
    """The agent's last message."""
    started_at: str
    is_open: bool
    background: str
    """A command that the turn left running in the background."""

    @property
    def title(self) -> str:
        return " ".join((self.prompt or "")[:_LONGEST_TITLE].split())

    def to_wire(self) -> dict[str, Any]:
        return {"id": self.id, "prompt": self.prompt, "closingMessage": self.closing or None}


Source = Literal["tool", "unknown", "git"]
"""Who made a change that the scanner found: a tool call, nobody that can be named, or git."""

ReviewState = Literal["unreviewed", "held", "kept", "dismissed", "ignored"]
"""Of a write that no person approved beforehand.

`held`: its agent waits for the decision, and anything but a yes puts the files back.
`ignored`: it changed only files that git ignores, which do not come up for review."""

Visibility = Literal["ignored", "masked"]
"""Of a change to a file that git ignores: left out of the review, or shown without its values."""

ReviewMode = Literal["edit", "turn"]


class Omission(NamedTuple):
    """A change that the scanner could not keep. The path is empty if it is about a whole scan."""

    path: str
    reason: str

    def __str__(self) -> str:
        return f"{self.path} {self.reason}." if self.path else self.reason


class Origin(NamedTuple):
    """What the log keeps about a write besides its decision."""

    session: str | None = None
    turn: int | None = None
    source: Source | None = None
    """None for a write through the gate."""
    command: str = ""
    """A shell call's command, or the name of a tool that is neither a shell nor for edits."""
    call: str | None = None
    """For an edit that is held: the key of its call."""
    review_state: ReviewState | None = None
    despite_freeze: bool = False


NO_ORIGIN = Origin()
