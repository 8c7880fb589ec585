"""Predicates that compare a plan with the files already there."""

from collections.abc import Iterator

from axiom_tui.engine.checks.findings import violation
from axiom_tui.engine.checks.globs import GlobSet
from axiom_tui.engine.checks.predicates.base import Blocklist
from axiom_tui.engine.checks.subject import Subject
from axiom_tui.model.report import Finding


class NoOverwriteOf(Blocklist):
    name = "repo.noOverwriteOf"

    def run(self, subject: Subject) -> Iterator[Finding]:
        protected = GlobSet(self.globs, ignore_case=True)
        for artifact in subject.artifacts():
            if artifact.op == "create":
                continue
            glob = protected.first_match(artifact.path)
            if glob and subject.exists(artifact.path):
                fate = "deleted" if artifact.op == "delete" else "overwritten"
                message = (
                    f"{artifact.path} is protected ({glob}) and may not be {fate}. "
                    "Leave it out of the plan."
                )
                yield violation(self.name, message, artifact.path, glob=glob, op=artifact.op)
