"""Our record of who decided what."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

from axiom_tui.model.change import Change, Version

Action = Literal["approve", "reject", "dismiss", "reopen", "rollback", "recover"]
Via = Literal["tui", "cli", "script", "auto"]
Outcome = Literal["done", "undone", "continued"]
"""`continued`: a recovery that carried on an earlier decision's undo, and shares its chain line."""


class Actor(NamedTuple):
    name: str
    via: Via

    def __str__(self) -> str:
        return self.name if self.name == self.via else f"{self.name} ({self.via})"


@dataclass(frozen=True)
class Write:
    """What a decision was about to do to the tree."""

    changes: list[Change]
    new_folders: list[str] = field(default_factory=list)

    def to_wire(self) -> dict[str, Any]:
        changes = [
            {"path": path, "before": _version_to_wire(before), "after": _version_to_wire(after)}
            for path, before, after in self.changes
        ]
        return {"changes": changes, "newFolders": self.new_folders}

    @classmethod
    def from_wire(cls, wire: dict[str, Any]) -> Self:
        changes = [
            Change(each["path"], _version(each["before"]), _version(each["after"]))
            for each in wire["changes"]
        ]
        return cls(changes, wire["newFolders"])


@dataclass(frozen=True)
class Decision:
    seq: int
    review: int | None
    digest: str
    action: Action
    actor: Actor
    at: str
    branch: str | None
    commit: str | None
    reason: str
    hash: str
    outcome: Outcome | None
    """For a decision to write: whether the write stood, once that is known."""

    @property
    def writes(self) -> bool:
        return self.action in ("approve", "rollback", "recover")

    def to_wire(self) -> dict[str, Any]:
        return {
            "seq": self.seq,
            "manifestDigest": self.digest,
            "action": self.action,
            "by": self.actor.name,
            "via": self.actor.via,
            "at": self.at,
            "branch": self.branch,
            "commit": self.commit,
            "reason": self.reason,
            "hash": self.hash,
        }


def _version_to_wire(version: Version | None) -> dict[str, str] | None:
    return {"sha256": version.sha256, "mode": f"{version.mode:04o}"} if version else None


def _version(wire: dict[str, str] | None) -> Version | None:
    return Version(wire["sha256"], int(wire["mode"], 8)) if wire else None
