"""Predicates on a plan's manifest: its size, and the names of its files."""

from collections.abc import Iterator
from typing import Self

from axiom_tui.engine.checks.findings import violation
from axiom_tui.engine.checks.globs import GlobSet
from axiom_tui.engine.checks.inputs import CheckInputs
from axiom_tui.engine.checks.predicates.base import Blocklist, Ceiling, Globs, Predicate
from axiom_tui.model.paths import PATH_ERROR_TEXT, path_errors
from axiom_tui.model.report import Finding
from axiom_tui.model.wording import count, some


class MaxArtifacts(Ceiling):
    name = "manifest.maxArtifacts"

    def run(self, inputs: CheckInputs) -> Iterator[Finding]:
        files = len(inputs.manifest.artifacts)
        if files > self.max:
            message = over_limit("changes", count(files, "file"), self.max)
            yield violation(self.name, message, count=files, max=self.max)


class MaxTotalBytes(Ceiling):
    name = "manifest.maxTotalBytes"

    def run(self, inputs: CheckInputs) -> Iterator[Finding]:
        total = inputs.declared_bytes
        if total > self.max:
            message = over_limit("writes", count(total, "byte"), self.max)
            yield violation(self.name, message, totalBytes=total, max=self.max)


class NoDeletes(Predicate):
    name = "manifest.noDeletes"

    def run(self, inputs: CheckInputs) -> Iterator[Finding]:
        for artifact in inputs.artifacts():
            if artifact.op == "delete":
                message = f"No plan may delete a file. Keep {artifact.path}, or delete it by hand."
                yield violation(self.name, message, artifact.path)


def over_limit(verb: str, amount: str, limit: int) -> str:
    return f"The plan {verb} {amount}, over the limit of {limit:,}. Split it into smaller plans."


_GLOBS_IN_A_MESSAGE = 10


class ReservedNames(Predicate):
    name = "path.reservedNames"

    def run(self, inputs: CheckInputs) -> Iterator[Finding]:
        for artifact in inputs.artifacts():
            if problems := path_errors(artifact.path):
                message = f"The path {artifact.path} {PATH_ERROR_TEXT[problems[0]]}. Rename it."
                # Not the finding's own path: that field holds only valid ones.
                facts = {"path": artifact.path, "codes": [problem.value for problem in problems]}
                yield violation(self.name, message).model_copy(update={"facts": facts})


class Allow(Predicate):
    name = "path.allow"

    globs: Globs

    def run(self, inputs: CheckInputs) -> Iterator[Finding]:
        allowed = GlobSet(self.globs)
        places = some(self.globs, _GLOBS_IN_A_MESSAGE)
        for path in inputs.paths():
            if not allowed.matches(path):
                message = (
                    f"{path} is outside the allowed paths ({places}). "
                    "Use one of them, or leave it out of the plan."
                )
                yield violation(self.name, message, path)

    def covers(self, other: Self) -> bool:
        return set(self.globs) <= set(other.globs)


class Deny(Blocklist):
    name = "path.deny"

    def run(self, inputs: CheckInputs) -> Iterator[Finding]:
        denied = GlobSet(self.globs, ignore_case=True)
        for artifact in inputs.artifacts():
            if glob := denied.first_match(artifact.path):
                message = f"{artifact.path} is off limits ({glob}). Leave it out of the plan."
                yield violation(self.name, message, artifact.path, glob=glob)
