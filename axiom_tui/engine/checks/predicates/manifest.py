"""Predicates on the plan as a whole."""

from collections.abc import Iterator

from axiom_tui.engine.checks.findings import violation
from axiom_tui.engine.checks.inputs import CheckInputs
from axiom_tui.engine.checks.predicates.base import Ceiling, Predicate
from axiom_tui.model.report import Finding
from axiom_tui.model.wording import count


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
