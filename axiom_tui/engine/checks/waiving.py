"""Which findings a person may waive, and what a report says once they have."""

from collections.abc import Sequence

from axiom_tui.engine.checks.builtin_profiles import GATE_FILES, SELF_PROTECT
from axiom_tui.engine.checks.findings import in_report_order, verdict_of
from axiom_tui.engine.checks.globs import GlobSet
from axiom_tui.model.report import CheckReport, Finding
from axiom_tui.model.waiver import Waiver


def why_not_waivable(finding: Finding) -> str | None:
    if finding.could_not_run:
        return "A check that could not run cannot be waived. Fix what it names."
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
    return finding.model_copy(
        update={"severity": "warn", "facts": finding.facts | {"waived": record}}
    )
