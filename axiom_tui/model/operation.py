"""An operation: one entry of the log."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from axiom_tui.model.decision import Decision, DecisionAction
from axiom_tui.model.journal import ChainState
from axiom_tui.model.states import OperationStatus
from axiom_tui.model.turn import NO_ORIGIN, Omission, Origin, Turn

Event = Literal[
    "applied",
    "rolled-back",
    "recovered",
    "undone",
    "failed",
    "kept",
    "rejected",
    "dismissed",
    "reopened",
    "waived",
    "unwaived",
    "frozen",
    "unfrozen",
    "pruned",
    "corrupt",
    "turn",
]
"""An `undone` apply met an error and took itself back; a `failed` one could not.
Two are never stored. `corrupt` stands for a line of AXIOM's chain that cannot be read, and `turn`
for all that one turn wrote."""

CHAIN_STATES: dict[Event, ChainState] = {
    "applied": "committed",
    "rolled-back": "rolled-back",
    "recovered": "rolled-back",
    "undone": "rolled-back",
    "failed": "failed",
}

DECIDED_EVENTS: dict[DecisionAction, Event] = {
    "keep": "kept",
    "reject": "rejected",
    "dismiss": "dismissed",
    "reopen": "reopened",
    "waive": "waived",
    "unwaive": "unwaived",
    "freeze": "frozen",
    "thaw": "unfrozen",
    "prune": "pruned",
}
"""Of the decisions that write no file."""


class Operation(NamedTuple):
    id: int
    event: Event
    at: str
    status: OperationStatus = "done"
    digest: str | None = None
    seq: int | None = None
    """The number by which people name a write."""
    line: int | None = None
    """Its line in AXIOM's chain."""
    files: int | None = None
    parent: int | None = None
    """The undo that left this entry, which only says what became of a plan."""
    about: int | None = None
    """The apply that this rolls back, recovers from, or puts back."""
    undoes: int | None = None
    """For an undo: the oldest write that it takes back."""
    started_at: str | None = None
    """By this, AXIOM's journal tells one apply of a digest from another."""
    name: str = ""
    intent: str | None = None
    agent: str | None = None
    decision: Decision | None = None
    """None for a write by AXIOM itself."""
    overrides: Decision | None = None
    """A rejection that another program ignored."""
    is_about_work: bool = False
    """Whether it is a decision about unreviewed work, which was written whatever was decided."""
    root: Path = Path()
    error: str | None = None
    origin: Origin = NO_ORIGIN
    turn: Turn | None = None
    line_counts: tuple[int, int] | None = None
    """Lines added and removed. They are counted for the writes of a turn."""
    omissions: tuple[Omission, ...] = ()

    @property
    def state(self) -> str:
        """What has become of it."""
        return self.status if self.event == "applied" and self.status != "done" else self.event

    @property
    def subject(self) -> int:
        """The id of the apply that it is, or is about."""
        return self.about or self.id

    @property
    def taken_back(self) -> bool:
        return self.state != self.event

    @property
    def fate(self) -> str:
        """For an apply that no longer stands."""
        return "overwritten" if self.state == "overwritten" else "taken back"

    @property
    def label(self) -> str:
        return f"#{self.seq} {self.name}" if self.seq else self.name

    @property
    def key(self) -> str:
        if self.event == "turn":
            return f"{self.root} turn {self.origin.turn}"
        return f"{self.root} operation {self.id}"

    @property
    def is_derived(self) -> bool:
        return self.parent is not None

    @property
    def is_unreviewed(self) -> bool:
        return self.origin.review_state in ("unreviewed", "held") and not self.taken_back

    @property
    def settles_work(self) -> bool:
        """Whether it took unreviewed work out of the inbox."""
        return self.is_about_work and self.event in ("kept", "dismissed")

    @property
    def is_unseen(self) -> bool:
        """Unreviewed, and not a reviewer's own step within that work."""
        return self.is_unreviewed and not (self.decision and self.decision.actor.is_person)

    @property
    def wrote(self) -> bool:
        return self.event in ("applied", "rolled-back", "recovered")

    def to_wire(self) -> dict[str, Any]:
        return {
            "seq": self.seq,
            "chainLine": self.line,
            "event": self.event,
            "state": self.state,
            "at": self.at or None,
            "manifestDigest": self.digest,
            "name": self.name,
            "intent": self.intent,
            "agent": self.agent,
            "files": self.files,
            "decision": self.decision and self.decision.to_wire(),
            "appliedDespite": self.overrides and self.overrides.to_wire(),
            "fault": self.error,
            "session": self.origin.session,
            "turn": self.turn and self.turn.to_wire(),
            "source": self.origin.source,
            "command": self.origin.command or None,
            "review": self.origin.review_state,
            "despiteFreeze": bool(self.origin.despite_freeze),
            "added": self.line_counts and self.line_counts[0],
            "removed": self.line_counts and self.line_counts[1],
            "notKept": [each._asdict() for each in self.omissions],
        }


def commands_of(writes: list[Operation]) -> list[str]:
    return list(dict.fromkeys(each.origin.command for each in writes if each.origin.command))


def omissions_of(writes: list[Operation]) -> list[Omission]:
    return list(dict.fromkeys(each for write in writes for each in write.omissions))


@dataclass(frozen=True)
class Undo:
    """What makes a write an undo, and that no manifest can say. It never comes from an agent."""

    targets: list[int]
    """The writes that it takes back, newest first."""
    puts_back: bool = False
    """Whether that brings a plan's change back, as taking back an undo does."""
    merged: list[str] = field(default_factory=list)
    """The paths at which later edits stay."""
    modes: dict[str, int] = field(default_factory=dict)
    """While it waits as a plan: the exact permission bits to restore, by path."""
    cleared: list[str] = field(default_factory=list)
    """Other files that it deletes, because they are in the way of one that comes back."""


class Effect(NamedTuple):
    """What an undo does to the status of one change of an earlier apply."""

    target: int
    path: str
    was: OperationStatus
    now: OperationStatus


class Folders(NamedTuple):
    """What a write does to folders, which are no part of a change set."""

    made: list[str]
    removed: dict[str, int]
    """Those that went, each with its mode."""
