"""What the audit says about one commit."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from axiom_tui.model.decision import THROUGH, Actor
from axiom_tui.model.wording import storable
from axiom_tui.store.git.commits import Commit
from axiom_tui.store.git.signers import Signature

Status = Literal["reviewed", "changed", "script", "no-record", "exempt", "merge", "empty"]


class Review(NamedTuple):
    """What a commit's message and content say, before any option counts."""

    status: Status
    detail: str = ""
    approvers: tuple[Actor, ...] = ()
    recorded: tuple[str, ...] = ()
    """The fingerprints in its message."""
    fingerprint: str | None = None
    """That of its change. It is computed only for a commit with a record."""


class Exemption(NamedTuple):
    by: Literal["option", "signature"]
    reason: str


@dataclass(frozen=True)
class AuditedCommit:
    commit: Commit
    review: Review
    exemption: Exemption | None
    signature: Signature | None
    """None if it was not checked."""
    passes: bool
    notes: tuple[str, ...]

    @property
    def status(self) -> Status:
        return "exempt" if self.exemption else self.review.status

    def to_wire(self) -> dict[str, Any]:
        signature = self.signature and {
            "allowed": self.signature.problem is None,
            "signer": self.signature.signer and storable(self.signature.signer),
            "key": next(iter(self.signature.keys), None),
        }
        return {
            "commit": self.commit.id,
            "parents": self.commit.parents,
            "author": self.commit.author,
            "subject": self.commit.subject,
            "status": self.status,
            "ok": self.passes,
            "detail": storable(" ".join(self.notes)),
            "approvals": [
                {"by": actor.name, "through": THROUGH[actor.via]} for actor in self.review.approvers
            ],
            "fingerprint": self.review.fingerprint,
            "recordedFingerprints": self.review.recorded,
            "exemption": self.exemption and self.exemption._asdict(),
            "signature": signature,
        }
