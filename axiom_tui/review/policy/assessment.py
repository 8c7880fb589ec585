"""Whether a plan can be approved now and, if not, why."""

from axiom_tui.diff.merge import has_markers
from axiom_tui.engine.checks.findings import verdict_of, why_not_waivable
from axiom_tui.engine.checks.floor import checks_dropped_by
from axiom_tui.engine.checks.integrity import PRE_IMAGE
from axiom_tui.engine.write.prepare import prepare
from axiom_tui.engine.write.recovery import needs_recovery, others_interruptions
from axiom_tui.engine.write.scanned import reader_of, require_applicable
from axiom_tui.model.assessment import Assessment, Signal
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.change import Versions
from axiom_tui.model.digests import short
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.guards import RUNNING, why_no_result
from axiom_tui.model.journal import ApplyResult
from axiom_tui.model.report import CheckReport, Finding
from axiom_tui.model.states import LANDED
from axiom_tui.model.wording import some
from axiom_tui.model.workspace import CONFLICT_LABELS, ScannedPlan
from axiom_tui.review.history.descriptions import who_decided
from axiom_tui.review.policy.floors import fallbacks_of
from axiom_tui.review.policy.freeze import require_not_frozen
from axiom_tui.review.policy.signers import signers_of
from axiom_tui.review.policy.waivers import check, check_scanned, check_work, named
from axiom_tui.review.signals.gate_paths import gate_signals
from axiom_tui.review.signals.work import conflict_signals, work_signals
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.project import Project
from axiom_tui.review.state.work import Work
from axiom_tui.store.store import Store

_DECISIONS = ("approve", "reject", "reopen", "rollback", "branch")
_REMEDY = "Reject the plan, or waive the finding."
_REMEDY_IF_WRITTEN = "Take that change back, send the work back, or waive the finding."


def assess(project: Project, plan: PlanState) -> Assessment:
    """Run the checks afresh and try all that an apply would. Writes nothing."""
    if plan.work:
        return _assess_work(project, plan.work)
    store, bundle, scanned = project.store, plan.bundle, plan.scanned
    report, signals, signers = None, [], signers_of(project, plan)
    if plan.state == "stale":  # merging it makes another plan, which they would judge anew
        project = project.without_guards()
    try:
        if scanned and plan.waiting and not plan.being_written:
            report = check_scanned(project, plan.digest, scanned)
            signals = [*conflict_signals(scanned), *_refused_before(store, plan)]
            signals += gate_signals(store.root, scanned.paths)
        elif bundle and plan.waiting and not (plan.being_written or plan.undo):
            # None also stands for a link or a folder, which the checks must find for themselves.
            files: Versions = {path: each for path, each in plan.tree.items() if each}
            report = check(project, bundle, tree=files)
            if plan.state == "stale":
                report = _without_drift(report)
            signals = _weaker_profile(project, bundle) + _refused_before(store, plan)
            signals += gate_signals(store.root, bundle.manifest.paths)
        require_waiting(plan)
        if interrupted := others_interruptions(store):
            raise needs_recovery(interrupted)
        require_not_frozen(store, plan.undo, by_a_person=True)
        if scanned:
            require_applicable(store.tree, scanned)
            require_resolved(store, scanned)
        else:
            prepare(store, plan.require_bundle(), plan.tree)
        require_pass(report)
        store.database.require_writable()
    except (AxiomError, OSError) as error:
        return Assessment(report, coded(error), signals, signers=signers)
    return Assessment(report, None, signals, signers=signers)


def _without_drift(report: CheckReport) -> CheckReport:
    """The blocker says once that the plan is stale, and what to do about it."""
    findings = [each for each in report.findings if each.predicate != PRE_IMAGE]
    return report.model_copy(update={"findings": findings, "verdict": verdict_of(findings)})


def _assess_work(project: Project, work: Work) -> Assessment:
    report, signals = None, list(work_signals(work))
    signals += gate_signals(project.root, [each.path for each in work.changes])
    try:
        report = check_work(project, work)
        require_not_frozen(project.store)
        require_pass(report, is_written=True)
        project.store.database.require_writable()
    except (AxiomError, OSError) as error:
        return Assessment(report, coded(error), signals)
    return Assessment(report, None, signals)


def advised(project: Project, plan: PlanState, result: ApplyResult) -> ApplyResult:
    """A script faces other checks than a person, so its refusal says if a person could approve."""
    error = result.error
    if error is None or error.code != Code.CHECKS_FAILED or assess(project, plan).blocker:
        return result
    message = (
        f"{error.message.removesuffix(_REMEDY).removesuffix(_REMEDY_IF_WRITTEN)}"
        "These checks apply when no person decides. A person can approve it in the app."
    )
    return result.model_copy(update={"error": error.model_copy(update={"message": message})})


def require_waiting(plan: PlanState) -> None:
    name, state = plan.name, plan.state
    if plan.is_decided_work:
        decided = "kept" if state == "applied" else state
        message = f"That work was {decided} already. `axiom-tui list` shows what is unreviewed now."
        raise AxiomError(Code.CONFIRM_DIGEST_MISMATCH, message, reason=state)
    if state == "interrupted":
        raise needs_recovery([plan.digest])
    if plan.being_written:
        raise AxiomError(Code.LOCKED, f"{name} is being written right now. Wait for it.")
    if state == "invalid":
        raise plan.invalidity()
    if state == "approved":
        message = f"{name} is approved, and the agent's tool has yet to write it. "
        message += "The agent may be asking again in its own window."
        raise AxiomError(Code.CONFIRM_DIGEST_MISMATCH, message, reason=state)
    if state == "diverged":
        message = (
            f"The agent's tool did not write {name} as approved. The difference is marked ~. "
            "Roll it back in the journal, or dismiss this to accept it."
        )
        raise AxiomError(Code.CONFIRM_DIGEST_MISMATCH, message, reason=state)
    if state in (*LANDED, "rolled-back", "branched"):
        message = f"{name} is already {state}. To review it anew, have it sent again."
        raise AxiomError(Code.CONFIRM_DIGEST_MISMATCH, message, reason=state)
    if plan.is_outdated:
        message = f"The workspace {plan.workspace} has a newer plan. Decide about that one instead."
        raise AxiomError(Code.CONFIRM_DIGEST_MISMATCH, message, reason=state)
    if not plan.waiting:
        reopen = f"axiom-tui reopen {short(plan.digest)}"
        message = f"{name} was {state}. To review it anew, run `{reopen}`."
        raise AxiomError(Code.CONFIRM_DIGEST_MISMATCH, message, reason=state)


def require_resolved(store: Store, plan: ScannedPlan) -> None:
    """The markers that a merge left in the workspace must not land."""
    outcome, read = plan.outcome, reader_of(store)
    marked = [
        path
        for path in plan.conflicts
        if (after := outcome.get(path))
        and has_markers(read(path, after.sha256) or b"", CONFLICT_LABELS)
    ]
    if marked:
        message = (
            f"{some(marked)} still has the markers of a conflict. "
            "Merge it in the app to choose a side, "
            "or reject the plan so that the agent resolves it."
        )
        raise AxiomError(Code.CONFLICT, message, marked[0])


def require_pass(report: CheckReport | None, is_written: bool = False) -> None:
    """An undo has no report: nothing stands in the way of restoring old bytes."""
    if report is None or report.verdict == "pass":
        return
    if report.verdict == "error":
        message = _about_faults([each for each in report.findings if each.could_not_run])
        raise AxiomError(Code.CHECKS_FAILED, message, verdict=report.verdict)
    culprits = [each for each in report.findings if each.severity == "error"]
    remedy = next(filter(None, map(why_not_waivable, culprits)), None)
    if unsigned := [each for each in culprits if each.predicate == "manifest.requireSigned"]:
        remedy = unsigned[0].message  # it names the next step
    names = some(list(dict.fromkeys(map(named, culprits))))
    message = (
        f"The checks fail: {names}. {remedy or (_REMEDY_IF_WRITTEN if is_written else _REMEDY)}"
    )
    raise AxiomError(Code.CHECKS_FAILED, message, verdict=report.verdict)


def _about_faults(findings: list[Finding]) -> str:
    """A fault's own message has the next step."""
    if faults := [each for each in findings if why_no_result(each) != RUNNING]:
        return faults[0].message
    return f"{findings[0].message} This can be approved once it has passed."


def _weaker_profile(project: Project, bundle: Bundle) -> list[Signal]:
    fallback = fallbacks_of(project)[0]
    dropped = checks_dropped_by(bundle.manifest, project.store, project.profile, fallback)
    if not dropped:
        return []
    message = (
        f"The plan asks for the weaker profile {bundle.manifest.profile}, "
        f"without {some(dropped)}. Those checks ran anyway."
    )
    return [Signal("weaker-profile", message)]


def _refused_before(store: Store, plan: PlanState) -> list[Signal]:
    verdicts = [each for each in store.decisions.about(plan.digest) if each.action in _DECISIONS]
    last = verdicts[-1] if verdicts else None
    if last is None or last.action not in ("reject", "rollback") or last.actor.via == "auto":
        return []
    message = f"This very change was sent before. {who_decided(last)} {last.reason}"
    return [Signal("refused-before", message.rstrip())]
