"""Predicates on the bytes that a plan writes."""

from collections.abc import Iterator
from typing import Self

from pydantic import Field

from axiom_tui.engine.checks.findings import violation
from axiom_tui.engine.checks.globs import GlobSet
from axiom_tui.engine.checks.predicates.base import ContentPredicate
from axiom_tui.engine.checks.secrets import PATTERNS, find_secrets
from axiom_tui.engine.checks.subject import Subject
from axiom_tui.model.report import Finding


class NoSecrets(ContentPredicate):
    name = "content.noSecrets"

    disable: list[str] = Field(default_factory=list)
    allow_paths: list[str] = Field(default_factory=list)
    pii: bool = False

    def paths(self, subject: Subject) -> Iterator[str]:
        allowed = GlobSet(self.allow_paths)
        return (path for path in subject.written_paths() if not allowed.matches(path))

    def inspect(self, path: str, content: bytes) -> Iterator[Finding]:
        for name, line in find_secrets(content, self.pii, self.disable):
            pattern = PATTERNS[name]
            remedy = "Remove it" if pattern.is_pii else "Read it from the environment instead"
            message = f"Line {line} of {path} seems to hold {pattern.description}. {remedy}."
            yield violation(self.name, message, path, suffix=name, pattern=name, line=line)

    def covers(self, other: Self) -> bool:
        return (
            set(self.disable) <= set(other.disable)
            and set(self.allow_paths) <= set(other.allow_paths)
            and (self.pii or not other.pii)
        )
