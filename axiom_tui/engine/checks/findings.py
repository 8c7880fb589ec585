"""Making findings, ordering and waiving them, and reading a verdict from them."""

from collections.abc import Sequence
from typing import Any

from axiom_tui.engine.checks.globs import GlobSet
from axiom_tui.engine.checks.profiles import GATE_FILES, SELF_PROTECT
from axiom_tui.model.decision import Waiver
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.guards import SCRIPT_CHANGED, why_no_result
from axiom_tui.model.report import CheckReport, Finding, Verdict
from axiom_tui.model.wire import Check, Severity

SEVERITY_RANK: dict[Severity, int] = {"error": 0, "warn": 1, "info": 2}

_REPORTED_AS_RAISED = (
    Code.FACT_DISABLED,
    Code.GUARD_OUTPUT,
    Code.GUARD_TIMEOUT,
    Code.KEYLESS_UNAVAILABLE,
    Code.NOT_FOUND,
    Code.PREDICATE_PARAMS,
    Code.PREDICATE_UNKNOWN,
    Code.TASK_CANCELLED,
    Code.TRUST_STATE_CORRUPT,
)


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


def fault_of(check: Check, cause: AxiomError) -> Finding:
    """The error's details `reason` and `facts` become the finding's facts."""
    code = cause.code if cause.code in _REPORTED_AS_RAISED else Code.PROVIDER_FAILED
    message = f"The check {check.id} could not run. {cause}"
    fault = provider_error(check.id, check.predicate, code, message, cause.path)
    reason = {"reason": cause.details["reason"]} if cause.details.get("reason") else {}
    facts = fault.facts | reason | cause.details.get("facts", {})
    return fault.model_copy(update={"facts": facts})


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


def why_not_waivable(finding: Finding) -> str | None:
    if why_no_result(finding) == SCRIPT_CHANGED:  # or no change to a guard could be approved
        return None
    if finding.could_not_run:
        return "A check that could not run cannot be waived. Fix what it names."
    if finding.predicate == "manifest.requireSigned":
        return "A signature cannot be waived. Have the plan signed with a trusted key."
    if finding.predicate == "gate" and finding.facts.get("hard"):
        return "The policy lists this rule under `hard`. Take the change back."
    if finding.predicate == "path.reservedNames":
        return "The gate never writes such a path."
    protected = finding.path and GlobSet(GATE_FILES, ignore_case=True).matches(finding.path)
    if protected or finding.facts.get("check") == SELF_PROTECT:
        return "The gate's own configuration is protected. Edit that file by hand."
    if finding.severity != "error":
        return "This finding does not fail the plan."
    return None


def with_waivers(report: CheckReport, waivers: Sequence[Waiver]) -> CheckReport:
    """A waived finding stays in the report as a warning, with who waived it and why."""
    if not waivers or report.verdict == "pass":
        return report
    by_subject = {(each.finding, each.path, each.match): each for each in waivers}
    findings = [
        _waived(finding, by_subject.get((finding.id, finding.path, finding.match)))
        for finding in report.findings
    ]
    update = {"findings": in_report_order(findings), "verdict": verdict_of(findings)}
    return report.model_copy(update=update)


def _waived(finding: Finding, waiver: Waiver | None) -> Finding:
    if waiver is None or why_not_waivable(finding):
        return finding
    record = {
        "decision": waiver.decision,
        "by": waiver.by,
        "reason": waiver.reason,
        "standing": waiver.review is None,
    }
    facts = {key: each for key, each in finding.facts.items() if key != "__provider"}
    return finding.model_copy(update={"severity": "warn", "facts": facts | {"waived": record}})
