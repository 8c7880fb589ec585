"""Our record of who decided what."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

DecisionAction = Literal[
    "approve",
    "diverge",
    "record",
    "keep",
    "branch",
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
"""`diverge`: an agent's tool wrote something other than what was approved, and this is what.

`record`: the scanner found this written. `keep`: unreviewed work stays, now that it was read.
`branch`: a plan was approved for a new branch, which the decision names with its commit."""
Via = Literal["tui", "cli", "script", "auto"]
THROUGH: dict[Via, str] = {"tui": "app", "cli": "terminal", "script": "script", "auto": "automatic"}
"""The words for people. Commits hold them for good, in their trailers."""


class Actor(NamedTuple):
    name: str
    via: Via

    @property
    def is_person(self) -> bool:
        return self.via in ("tui", "cli")

    def __str__(self) -> str:
        return self.name if self.name == self.via else f"{self.name} ({THROUGH[self.via]})"


AUTOMATIC = Actor("auto", "auto")
NO_PLAN = ""
"""The digest of a decision about the whole root."""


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


class Waiver(NamedTuple):
    decision: int
    review: int | None
    """None if it stands for every plan."""
    finding: str
    path: str | None
    match: str | None
    """For a secret: the fingerprint of what was matched."""
    by: str
    reason: str
