"""Predicates on the bytes that a plan writes."""

from collections.abc import Iterator
from typing import Any, Self

from pydantic import Field

from axiom_tui.engine.checks.findings import violation
from axiom_tui.engine.checks.globs import GlobSet
from axiom_tui.engine.checks.inputs import CheckInputs
from axiom_tui.engine.checks.predicates.base import ContentPredicate
from axiom_tui.engine.checks.secrets import PATTERNS, find_secrets, match_fingerprint
from axiom_tui.model.digests import salted
from axiom_tui.model.report import Finding
from axiom_tui.model.wire import Count
from axiom_tui.model.wording import count


class NoSecrets(ContentPredicate):
    name = "content.noSecrets"

    disable: list[str] = Field(default_factory=list)
    allow_paths: list[str] = Field(default_factory=list)
    pii: bool = False

    def paths(self, inputs: CheckInputs) -> Iterator[str]:
        allowed = GlobSet(self.allow_paths)
        return (path for path in inputs.written_paths() if not allowed.matches(path))

    def inspect(self, path: str, inputs: CheckInputs) -> Iterator[Finding]:
        content = inputs.contents[path]
        secrets = find_secrets(content, self.pii, self.disable)
        replaced = inputs.replaced_content(path) if secrets else b""
        for name, line in secrets:
            inputs.require_time_left()
            pattern = PATTERNS[name]
            texts = pattern.texts_in(content)
            match = salted(match_fingerprint(texts), inputs.salt)
            facts: dict[str, Any] = {"line": line, "match": match}
            if texts <= pattern.texts_in(replaced):
                facts["preexisting"] = True
            remedy = "Remove it" if pattern.is_pii else "Read it from the environment instead"
            message = f"Line {line} of {path} seems to hold {pattern.description}. {remedy}."
            yield violation(self.name, message, path, suffix=name, pattern=name, **facts)

    def covers(self, other: Self) -> bool:
        return (
            set(self.disable) <= set(other.disable)
            and set(self.allow_paths) <= set(other.allow_paths)
            and (self.pii or not other.pii)
        )


class _Scoped(ContentPredicate):
    """A predicate on the files that its globs match, or on all if it has none."""

    globs: list[str] = Field(default_factory=list)

    def paths(self, inputs: CheckInputs) -> Iterator[str]:
        if not self.globs:
            return inputs.written_paths()
        return filter(GlobSet(self.globs).matches, inputs.written_paths())

    def covers(self, other: Self) -> bool:
        if not self.globs:
            return True
        return bool(other.globs) and set(self.globs) >= set(other.globs)


class MaxBytes(_Scoped):
    name = "content.maxBytes"

    max: Count

    def inspect(self, path: str, inputs: CheckInputs) -> Iterator[Finding]:
        size = len(inputs.contents[path])
        if size > self.max:
            message = (
                f"{path} has {count(size, 'byte')}, over the limit of {self.max:,}. "
                "Shorten it, or split it into several files."
            )
            yield violation(self.name, message, path, bytes=size, max=self.max)

    def covers(self, other: Self) -> bool:
        return self.max <= other.max and super().covers(other)


class EncodingUtf8(_Scoped):
    name = "content.encodingUtf8"

    def inspect(self, path: str, inputs: CheckInputs) -> Iterator[Finding]:
        content = inputs.contents[path]
        try:
            content.decode()
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            message = f"Line {line} of {path} is not valid UTF-8. Write the file as UTF-8."
            yield violation(self.name, message, path, line=line)
