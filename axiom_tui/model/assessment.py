"""What a reviewer is told of a plan: the report of its checks, our signals, and who signed it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from axiom_tui.model.errors import AxiomError

if TYPE_CHECKING:
    from axiom_tui.model.report import CheckReport

REQUIRE_SIGNED = "manifest.requireSigned"


class Signal(NamedTuple):
    kind: str
    message: str
    path: str | None = None
    line: int | None = None


class Signer(NamedTuple):
    """Who one signature of a plan is from."""

    status: Literal["trusted", "untrusted", "bad"]
    keyid: str | None
    """Unless the signer is trusted, this is only what the signature claims."""
    name: str | None
    message: str


@dataclass(frozen=True)
class Assessment:
    report: CheckReport | None = None
    blocker: AxiomError | None = None
    signals: list[Signal] = field(default_factory=list)
    signers: list[Signer] = field(default_factory=list)


def unreported(signers: Iterable[Signer], report: CheckReport | None) -> list[Signer]:
    """Without the failed signatures that a finding tells of already."""
    messages = [finding.message for finding in report.findings] if report else []
    return [each for each in signers if not any(m.startswith(each.message) for m in messages)]


def lacks_a_signature(report: CheckReport | None) -> bool:
    """Then no waiver can make the plan pass."""
    findings = report.findings if report else []
    return any(each.predicate == REQUIRE_SIGNED and each.severity == "error" for each in findings)
