"""Credentials that the checks let through, or that no check looks for."""

from collections.abc import Iterator

from axiom_tui.engine.checks.credentials.credential import Confidence
from axiom_tui.engine.checks.credentials.scan import secrets_in
from axiom_tui.engine.checks.predicates.review import NoEnvFiles
from axiom_tui.model.assessment import Signal
from axiom_tui.model.report import CheckReport
from axiom_tui.review.signals.passage import Passage
from axiom_tui.review.signals.sensitive_paths import ENV_FILE

_KIND = "credential"


def credential_signals(passage: Passage) -> Iterator[Signal]:
    """The first sure one, which a finding may report too, and the first likely one.

    The message never holds any of the value: it is printed, and may be logged.
    """
    unreported = {Confidence.SURE, Confidence.LIKELY}
    for secret in secrets_in(passage.data, passage.path or ""):
        if secret.confidence in unreported:
            unreported.remove(secret.confidence)
            remark = f"seems to hold {secret.kind.description}. Check that it is not a real one."
            yield passage.signal(_KIND, remark, secret.line - 1)


def without_repeats(signals: list[Signal], report: CheckReport | None) -> list[Signal]:
    """A credential or a `.env` that a finding reports already needs no signal."""
    reported = set()
    for finding in report.findings if report else []:
        if "pattern" in finding.facts:
            reported.add((_KIND, finding.path, finding.line))
        elif finding.predicate == NoEnvFiles.name:
            reported.add((ENV_FILE, finding.path, None))
    return [each for each in signals if (each.kind, each.path, each.line) not in reported]
