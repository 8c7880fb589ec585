"""Our record of who decided what."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

from axiom_tui.model.change import Change, Version

DecisionAction = Literal[
    "approve",
    "diverge",
    "reject",
    "dismiss",
    "reopen",
    "rollback",
    "recover",
    "waive",
    "unwaive",
    "freeze",
    "thaw",
    "prune",
]
"""`diverge`: an agent's tool wrote something other than what was approved, and this is what."""
Via = Literal["tui", "cli", "script", "auto"]
WriteOutcome = Literal["done", "undone", "continued", "handed"]
"""`continued`: a recovery that carried on an earlier decision's undo, and shares its chain line.
`handed`: the agent's own tool is to do the writing."""
JournalPhase = Literal["committed", "rolled-back"]


class Actor(NamedTuple):
    name: str
    via: Via

    @property
    def is_person(self) -> bool:
        return self.via in ("tui", "cli")

    def __str__(self) -> str:
        return self.name if self.name == self.via else f"{self.name} ({self.via})"


AUTOMATIC = Actor("auto", "auto")
NO_PLAN = ""
"""The digest of a decision about the whole root."""


@dataclass(frozen=True)
class Inverse:
    """What makes a write an undo, and that no manifest can say. It never comes from an agent."""

    phases: dict[str, JournalPhase] = field(default_factory=dict)
    """The phase that the journals of other plans get, by digest."""
    modes: dict[str, int] = field(default_factory=dict)
    """The exact permission bits to restore, by path."""
    folders: list[str] = field(default_factory=list)
    """To remove if they end up empty."""

    def to_wire(self) -> dict[str, Any]:
        return {"marks": self.phases, "modes": self.modes, "folders": self.folders}

    @classmethod
    def from_wire(cls, wire: dict[str, Any]) -> Self:
        return cls(wire["marks"], wire["modes"], wire["folders"])


@dataclass(frozen=True)
class ChangeSet:
    """What a decision was about to do to the tree."""

    changes: list[Change]
    new_folders: list[str] = field(default_factory=list)
    inverse: Inverse | None = None

    @property
    def phases_reversed(self) -> dict[str, JournalPhase]:
        """The marks of a write that takes this one back."""
        phases = self.inverse.phases if self.inverse else {}
        return {digest: opposite(phase) for digest, phase in phases.items()}

    def to_wire(self) -> dict[str, Any]:
        changes = [
            {"path": path, "before": _version_to_wire(before), "after": _version_to_wire(after)}
            for path, before, after in self.changes
        ]
        inverse = self.inverse.to_wire() if self.inverse else None
        return {"changes": changes, "newFolders": self.new_folders, "inverse": inverse}

    @classmethod
    def from_wire(cls, wire: dict[str, Any]) -> Self:
        changes = [
            Change(each["path"], _version(each["before"]), _version(each["after"]))
            for each in wire["changes"]
        ]
        return cls(
            changes, wire["newFolders"], wire["inverse"] and Inverse.from_wire(wire["inverse"])
        )


@dataclass(frozen=True)
class Decision:
    seq: int
    review: int | None
    digest: str
    action: DecisionAction
    actor: Actor
    at: str
    branch: str | None
    commit: str | None
    reason: str
    hash: str
    outcome: WriteOutcome | None
    """For a decision to write: whether the write stood, once that is known."""

    @property
    def writes(self) -> bool:
        return self.applies or self.action in ("rollback", "recover")

    @property
    def applies(self) -> bool:
        return self.action in ("approve", "diverge")

    def to_wire(self) -> dict[str, Any]:
        return {
            "seq": self.seq,
            "manifestDigest": self.digest or None,
            "action": self.action,
            "by": self.actor.name,
            "via": self.actor.via,
            "at": self.at,
            "branch": self.branch,
            "commit": self.commit,
            "reason": self.reason,
            "hash": self.hash,
        }


def opposite(phase: JournalPhase) -> JournalPhase:
    return "rolled-back" if phase == "committed" else "committed"


def _version_to_wire(version: Version | None) -> dict[str, str] | None:
    return {"sha256": version.sha256, "mode": f"{version.mode:04o}"} if version else None


def _version(wire: dict[str, str] | None) -> Version | None:
    return Version(wire["sha256"], int(wire["mode"], 8)) if wire else None
