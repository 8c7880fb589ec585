"""Making findings, ordering them and reading a verdict from them."""

from typing import Any

from axiom_tui.model.errors import Code
from axiom_tui.model.report import Finding, Verdict
from axiom_tui.model.wire import Severity

SEVERITY_RANK: dict[Severity, int] = {"error": 0, "warn": 1, "info": 2}


def violation(
    predicate: str, message: str, path: str | None = None, suffix: str = "", **facts: Any
) -> Finding:
    """What a predicate found. The check that asked may make it milder."""
    return Finding(
        id=f"{predicate}.{suffix}" if suffix else predicate,
        severity="error",
        predicate=predicate,
        message=message,
        path=path,
        facts=facts,
    )


def provider_error(
    finding_id: str, predicate: str, code: Code, message: str, path: str | None = None
) -> Finding:
    """A question that could not be answered. It is an error whatever the check's severity."""
    return Finding(
        id=finding_id,
        severity="error",
        predicate=predicate,
        message=message,
        path=path,
        facts={"code": code.value, "__provider": True},
    )


def no_worse_than(finding: Finding, severity: Severity) -> Finding:
    if finding.could_not_run or SEVERITY_RANK[finding.severity] >= SEVERITY_RANK[severity]:
        return finding
    return finding.model_copy(update={"severity": severity})


def in_report_order(findings: list[Finding]) -> list[Finding]:
    return sorted(
        findings, key=lambda each: (SEVERITY_RANK[each.severity], each.id, each.path or "")
    )


def verdict_of(findings: list[Finding]) -> Verdict:
    if any(finding.could_not_run for finding in findings):
        return "error"
    return "fail" if any(finding.severity == "error" for finding in findings) else "pass"
