"""What a harness gets back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from axiom_tui.model.errors import AxiomError
from axiom_tui.model.journal import FileResult
from axiom_tui.model.report import Finding
from axiom_tui.model.states import PlanStatus

Stage = Literal["edit", "compile", "check", "apply"]


@dataclass(frozen=True)
class Outcome:
    manifest_digest: str | None
    """None if nothing was sealed, as with `AXIOM_APPLY=0`."""
    status: PlanStatus
    """`applied`; `rejected`; or, for a plan left to a person, any other state of a plan."""
    files: list[FileResult] = field(default_factory=list)
    edit_error: str | None = None
    """What to tell the model, if nothing was written and it can do something about that."""
    briefing: str = ""
    """For the model, once applied: the comments, and what a person changed or took back."""

    def to_wire(self) -> dict[str, Any]:
        return {
            "manifestDigest": self.manifest_digest,
            "status": self.status,
            "files": [file.to_wire() for file in self.files],
            "edit_error": self.edit_error,
            "briefing": self.briefing,
        }


class GateError(Exception):
    """Nothing was written, unless `code` is ERR_ROLLBACK: then run `axiom-tui recover`."""

    def __init__(
        self,
        stage: Stage,
        cause: AxiomError,
        manifest_digest: str | None = None,
        findings: Sequence[Finding] = (),
        edit_error: str | None = None,
    ) -> None:
        super().__init__(stage, cause)
        self.stage = stage
        self.code: str = cause.code.value
        self.message = cause.message
        self.path = cause.path
        self.manifest_digest = manifest_digest
        self.findings = list(findings)
        self.edit_error = edit_error
        """Feedback for the model, if it caused this. Otherwise None."""

    def __str__(self) -> str:
        return f"{self.stage}: {self.message} ({self.code})"
