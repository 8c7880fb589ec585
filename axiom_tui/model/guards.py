"""How a process runs guards, and how a report says why one has not run."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from axiom_tui.model.report import CheckReport, Finding

GUARD = "guard.external"

# The `reason` among the facts of a guard that gave no result.
NOT_ALLOWED = "not-allowed"
SCRIPT_CHANGED = "script-changed"
RUNNING = "running"


class GuardOptions(NamedTuple):
    allowed: bool = False
    allowlist: tuple[str, ...] = ()
    """The programs that a guard may name by an absolute path."""
    patience: float | None = None
    """For how many seconds a check waits for its guards. None: until they end."""
    is_advisory: bool = False
    """For a caller that approves nothing: a slow guard, or a changed one, is left to the review."""
    are_skipped: bool = False
    """For a plan that cannot be approved as it is, whatever they would say."""
    cancelled: Callable[[], bool] = bool
    """Asked again and again by the thread that waits."""


def guard_findings(report: CheckReport | None, reason: str) -> list[Finding]:
    findings = report.findings if report else []
    return [each for each in findings if why_no_result(each) == reason]


def why_no_result(finding: Finding) -> str | None:
    is_fault = finding.predicate == GUARD and finding.could_not_run
    return finding.facts.get("reason") if is_fault else None


def awaits_a_guard(report: CheckReport | None) -> bool:
    return bool(guard_findings(report, RUNNING))


def faces_a_guard(report: CheckReport | None) -> bool:
    providers = report.providers if report else []
    return any(each.name == "guard" and each.status != "skipped" for each in providers)
