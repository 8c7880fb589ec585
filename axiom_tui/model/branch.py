"""AXIOM's mode `pr`: a plan goes onto a new branch as one commit, and not into the files."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, NamedTuple, Self

from axiom_tui.model.digests import hex_of

if TYPE_CHECKING:
    from axiom_tui.model.bundle import Bundle


class BranchRequest(NamedTuple):
    branch: str
    message: str | None = None
    """None stands for AXIOM's default."""

    @classmethod
    def of(cls, bundle: Bundle, branch: str | None, message: str | None) -> Self:
        if branch is None:
            branch = f"axiom/{bundle.manifest.name}/{short_hex(bundle.manifest_digest)}"
        return cls(branch, message if message and message.strip() else None)

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls(*json.loads(text))

    def to_json(self) -> str:
        return json.dumps(self)

    def to_wire(self) -> dict[str, str | None]:
        return {"branch": self.branch, "commitMessage": self.message}

    @property
    def effect(self) -> str:
        return (
            f"Approving makes the branch {self.branch} with one commit. "
            "Your files stay as they are, and nothing is pushed."
        )

    def sentences(self) -> list[str]:
        """What a reviewer must know, a line at a time."""
        message = self.message.splitlines() if self.message else []
        heading = ["The commit's message:"] if message else []
        return [self.effect, *heading, *(f"  {line}" for line in message)]

    def message_for(self, bundle: Bundle) -> str:
        manifest, digest = bundle.manifest, bundle.manifest_digest
        return self.message or (
            f"axiom: apply {manifest.name} ({short_hex(digest)})\n\n"
            f"Manifest: {digest}\nPlan: {manifest.plan_digest}\n"
        )


def short_hex(digest: str) -> str:
    return hex_of(digest)[:12]
