"""What an apply leaves behind: its journal, its chain line and its result."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wire import (
    ApiVersion,
    Count,
    Digest,
    Hex,
    HexOrAbsent,
    Omittable,
    Op,
    Positive,
    RelPath,
    Sha256,
    Timestamp,
    Wire,
)

Phase = Literal["staged", "committing", "committed", "rolling-back", "rolled-back"]
ChainState = Literal["committed", "rolled-back", "failed"]
ApplyMode = Literal["dry-run", "fs", "pr"]
ApplyStatus = Literal["applied", "noop", "rolled-back", "failed", "approved"]
"""`approved` is ours, and is never stored: the agent's own tool is about to write the plan."""
FileStatus = Literal["written", "deleted", "unchanged", "skipped"]
WireCode = Annotated[Code, Field(strict=False)]


class Step(Wire):
    path: RelPath
    op: Op
    done: bool
    backup: Omittable[str] = None
    pre_image: Omittable[HexOrAbsent] = None
    post_image: Omittable[Hex] = None


class Journal(Wire):
    manifest_digest: Digest
    phase: Phase
    steps: list[Step]
    started_at: Timestamp
    pid: Positive

    @property
    def unfinished(self) -> bool:
        return self.phase not in ("committed", "rolled-back")

    def in_phase(self, phase: Phase) -> Self:
        return self.model_copy(update={"phase": phase})


class ChainEntry(Wire):
    seq: Positive
    manifest_digest: Digest
    state: ChainState
    at: Timestamp
    prev: Digest
    files: Count
    code: Omittable[WireCode] = None


class FileResult(Wire):
    path: RelPath
    op: Op
    status: FileStatus
    digest: Omittable[Sha256] = None


class GitResult(Wire):
    branch: str
    commit: Omittable[str] = None
    compare_url: Omittable[str] = None


class ErrorInfo(Wire):
    code: WireCode
    message: str
    path: Omittable[str] = None
    details: Omittable[dict[str, Any]] = None

    @classmethod
    def of(cls, error: AxiomError) -> Self:
        details = error.details or None
        return cls(code=error.code, message=error.message, path=error.path, details=details)

    def as_exception(self) -> AxiomError:
        error = AxiomError(self.code, self.message, self.path)
        error.details.update(self.details or {})  # as keywords, a `path` or `code` would collide
        return error


class ApplyResult(Wire):
    api_version: ApiVersion
    kind: Literal["ApplyResult"]
    manifest_digest: Digest
    mode: ApplyMode
    status: ApplyStatus
    root: str
    files: list[FileResult]
    diff: Omittable[str] = None
    journal: Omittable[str] = None
    git: Omittable[GitResult] = None
    drifted: Omittable[list[str]] = None
    interrupted: Omittable[list[Digest]] = None
    error: Omittable[ErrorInfo] = None

    @model_validator(mode="after")
    def _failure_has_a_cause(self) -> Self:
        if self.status == "failed" and self.error is None:
            raise ValueError("a failed result needs an error")
        return self
