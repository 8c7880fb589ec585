"""Predicates on the names of the files that a plan touches."""

from collections.abc import Iterator
from typing import Self

from axiom_tui.engine.checks.findings import violation
from axiom_tui.engine.checks.globs import GlobSet
from axiom_tui.engine.checks.inputs import CheckInputs
from axiom_tui.engine.checks.predicates.base import Blocklist, Globs, Predicate
from axiom_tui.model.paths import PATH_ERROR_TEXT, path_errors
from axiom_tui.model.report import Finding
from axiom_tui.model.wording import some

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
