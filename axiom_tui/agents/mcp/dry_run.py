"""Checks and dry runs as an agent asks for them. Nothing is written here."""

from collections.abc import Callable
from functools import partial

from axiom_tui.agents import refusals
from axiom_tui.engine.checks.findings import in_report_order, verdict_of
from axiom_tui.engine.checks.floor import load_floor
from axiom_tui.engine.write import results
from axiom_tui.model.bundle import Artifact, Bundle
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.journal import ApplyResult, ErrorInfo
from axiom_tui.model.limits import MIB
from axiom_tui.model.report import CheckReport
from axiom_tui.model.wording import some
from axiom_tui.review.feedback.wait import answer_for
from axiom_tui.review.gate.approve import dry_run_apply
from axiom_tui.review.policy.waivers import check
from axiom_tui.review.privacy.private_files import Privacy
from axiom_tui.review.privacy.redaction import Sides, redacted_diff
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.project import Project


def report_on(bundle: Bundle, project: Project, extra: str | None) -> CheckReport:
    """The checks that an approval would run and, besides those, the `extra` profile's."""
    require_profile(project, extra)
    return with_extra_profile(partial(check, project), bundle, extra)


def with_extra_profile(
    run: Callable[[Bundle], CheckReport], bundle: Bundle, extra: str | None
) -> CheckReport:
    if extra is None or extra == bundle.manifest.profile:
        return run(bundle)
    # A profile that a plan names can only add to the floor, so the extra one is put in its place.
    naming_it = bundle.manifest.model_copy(update={"profile": extra})
    usual, raised = run(bundle), run(bundle.model_copy(update={"manifest": naming_it}))
    known = {finding.to_json() for finding in raised.findings}
    others = [finding for finding in usual.findings if finding.to_json() not in known]
    findings = in_report_order(raised.findings + others)
    return raised.model_copy(update={"findings": findings, "verdict": verdict_of(findings)})


def require_profile(project: Project | None, name: str | None) -> None:
    if name is not None:
        load_floor(project.store.tree if project else None, name)


def dry_run_result(project: Project, plan: PlanState, extra: str | None) -> ApplyResult:
    """What an approval would answer now, with any refusal worded for the agent."""
    require_profile(project, extra)
    result = dry_run_apply(project, plan)
    if extra is not None and result.status == "applied" and not plan.undo:
        report = report_on(plan.require_bundle(), project, extra)
        if report.verdict != "pass":
            return results.failure(project.store, plan.digest, _failing(report), "dry-run")
    return for_the_agent(result, project, plan.require_bundle(), extra)


def dry_run(project: Project, plan: PlanState, extra: str | None, privacy: Privacy) -> ApplyResult:
    result = dry_run_result(project, plan, extra)
    if result.status != "applied":
        return result
    store, bundle = project.store, plan.require_bundle()

    def sides(artifact: Artifact) -> Sides:
        before = store.tree.read(artifact.path)
        after = store.bundles.content(bundle, artifact) if artifact.sha256 else None
        return artifact.path, before, after

    files = map(sides, bundle.manifest.artifacts)
    return result.model_copy(update={"diff": redacted_diff(files, privacy, MIB)})


def for_the_agent(
    result: ApplyResult, project: Project, bundle: Bundle, extra: str | None
) -> ApplyResult:
    """The core's refusals tell a reviewer what to do next. An agent has other steps."""
    if result.error is None:
        return result
    error = result.error.as_exception()
    if error.code == Code.CHECKS_FAILED:
        error = _failing(report_on(bundle, project, extra))
    elif error.code == Code.PREIMAGE_CHANGED and "drifted" in error.details:
        error = moved_on(error.details["drifted"])
    elif error.code == Code.CONFIRM_DIGEST_MISMATCH:
        error.message = refusals.about_answer(answer_for(project.store, bundle.manifest_digest))
    return result.model_copy(update={"error": ErrorInfo.of(error)})


def moved_on(paths: list[str]) -> AxiomError:
    message = (
        f"Nothing was written: {some(paths)} changed after this plan was sealed. "
        "Read the files again, then seal a new plan."
    )
    return AxiomError(Code.PREIMAGE_CHANGED, message, paths[0], phase="prepare", drifted=paths)


def _failing(report: CheckReport) -> AxiomError:
    message = refusals.about_findings(report.findings)
    return AxiomError(Code.CHECKS_FAILED, message, verdict=report.verdict)
