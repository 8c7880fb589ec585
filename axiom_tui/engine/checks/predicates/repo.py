"""Predicates that compare a plan with the files already there."""

from collections.abc import Iterator
from typing import Self

from axiom_tui.engine.checks.findings import violation
from axiom_tui.engine.checks.globs import GlobSet
from axiom_tui.engine.checks.inputs import CheckInputs
from axiom_tui.engine.checks.predicates.base import Blocklist, Predicate
from axiom_tui.model.report import Finding
from axiom_tui.model.wire import Wire
from axiom_tui.model.wording import some


class NoOverwriteOf(Blocklist):
    name = "repo.noOverwriteOf"

    def run(self, inputs: CheckInputs) -> Iterator[Finding]:
        protected = GlobSet(self.globs, ignore_case=True)
        for artifact in inputs.artifacts():
            if artifact.op == "create":
                continue
            glob = protected.first_match(artifact.path)
            if glob and inputs.exists(artifact.path):
                fate = "deleted" if artifact.op == "delete" else "overwritten"
                message = (
                    f"{artifact.path} is protected ({glob}) and may not be {fate}. "
                    "Leave it out of the plan."
                )
                yield violation(self.name, message, artifact.path, glob=glob, op=artifact.op)


class _Companion(Wire):
    name: str
    match: str
    must_change: bool = False


class _Rule(Wire):
    when: str
    expect: list[_Companion]


class RequireCompanion(Predicate):
    name = "repo.requireCompanion"

    rules: list[_Rule]

    def run(self, inputs: CheckInputs) -> Iterator[Finding]:
        for rule in self.rules:
            triggers = list(filter(GlobSet([rule.when]).matches, inputs.paths()))
            for companion in rule.expect:
                # Compiled first, so that a faulty glob shows before a plan happens to need it.
                wanted = GlobSet([companion.match])
                if triggers and not _is_present(wanted, companion.must_change, inputs):
                    yield self._missing(companion, rule, triggers)

    def covers(self, other: Self) -> bool:
        return self._demands() >= other._demands()

    def _demands(self) -> set[tuple[str, str, bool]]:
        """A companion that must change must also exist, so it makes both demands."""
        return {
            (rule.when, companion.match, must_change)
            for rule in self.rules
            for companion in rule.expect
            for must_change in (False, companion.must_change)
        }

    def _missing(self, companion: _Companion, rule: _Rule, triggers: list[str]) -> Finding:
        if companion.must_change:
            remedy = f"Add or change a file that matches {companion.match} in the same plan."
        else:
            remedy = f"No file matches {companion.match}. Add one to the plan."
        message = f"A change to {some(triggers)} needs its companion {companion.name}. {remedy}"
        return violation(
            self.name, message, suffix=companion.name, when=rule.when, expected=companion.match
        )


def _is_present(wanted: GlobSet, must_change: bool, inputs: CheckInputs) -> bool:
    if any(map(wanted.matches, inputs.paths())):
        return True
    return not must_change and any(map(wanted.matches, inputs.listing()))
