"""Whether a plan can be approved now and, if not, why."""

from axiom_tui.engine.checks.floor import checks_dropped_by
from axiom_tui.engine.write.prepare import prepare
from axiom_tui.engine.write.recovery import needs_recovery, others_interruptions
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.change import Versions
from axiom_tui.model.digests import short
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.report import Assessment, CheckReport, Signal
from axiom_tui.model.wording import some
from axiom_tui.review.history.descriptions import who_decided
from axiom_tui.review.policy.freeze import require_not_frozen
from axiom_tui.review.policy.waivers import check, named
from axiom_tui.review.state.plan_state import Standing
from axiom_tui.review.state.project import Workspace
from axiom_tui.store.store import Store

_VERDICTS = ("approve", "reject", "reopen", "rollback")


def assess(workspace: Workspace, standing: Standing) -> Assessment:
    """Run the checks afresh and try all that an apply would. Writes nothing."""
    store, bundle = workspace.store, standing.bundle
    report, signals = None, []
    try:
        if bundle and standing.waiting and not (standing.being_written or standing.inverse):
            # None also stands for a link or a folder, which the checks must find for themselves.
            files: Versions = {path: each for path, each in standing.tree.items() if each}
            report = check(workspace, bundle, tree=files)
            signals = _weaker_profile(workspace, bundle) + _refused_before(store, standing)
        require_waiting(standing)
        if interrupted := others_interruptions(store):
            raise needs_recovery(interrupted)
        require_not_frozen(store, standing.inverse)
        prepare(store, standing.require_bundle(), standing.tree)
        require_pass(report)
        store.database.require_writable()
    except (AxiomError, OSError) as error:
        return Assessment(report, coded(error), signals)
    return Assessment(report, None, signals)


def require_waiting(standing: Standing) -> None:
    name, state = standing.name, standing.state
    if state == "interrupted":
        raise needs_recovery([standing.digest])
    if standing.being_written:
        raise AxiomError(Code.LOCKED, f"{name} is being written right now. Wait for it.")
    if state == "invalid":
        raise standing.invalidity()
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
    if state in ("applied", "rolled-back"):
        message = f"{name} is already {state}. To review it anew, seal it again."
        raise AxiomError(Code.CONFIRM_DIGEST_MISMATCH, message, reason=state)
    if not standing.waiting:
        reopen = f"axiom-tui reopen {short(standing.digest)}"
        message = f"{name} was {state}. To review it anew, run `{reopen}`."
        raise AxiomError(Code.CONFIRM_DIGEST_MISMATCH, message, reason=state)


def require_pass(report: CheckReport | None) -> None:
    """An undo has no report: nothing stands in the way of restoring old bytes."""
    if report is None or report.verdict == "pass":
        return
    if report.verdict == "error":
        culprits = [each for each in report.findings if each.could_not_run]
        cause, remedy = "A check could not run", "Fix what its finding names, or reject the plan."
    else:
        culprits = [each for each in report.findings if each.severity == "error"]
        cause, remedy = "The checks fail", "Reject the plan, or waive the finding."
    names = some(list(dict.fromkeys(map(named, culprits))))
    raise AxiomError(Code.CHECKS_FAILED, f"{cause}: {names}. {remedy}", verdict=report.verdict)


def _weaker_profile(workspace: Workspace, bundle: Bundle) -> list[Signal]:
    dropped = checks_dropped_by(bundle.manifest, workspace.store, workspace.profile)
    if not dropped:
        return []
    message = (
        f"The plan asks for the weaker profile {bundle.manifest.profile}, "
        f"without {some(dropped)}. Those checks ran anyway."
    )
    return [Signal("weaker-profile", message)]


def _refused_before(store: Store, plan: Standing) -> list[Signal]:
    verdicts = [each for each in store.decisions.about(plan.digest) if each.action in _VERDICTS]
    last = verdicts[-1] if verdicts else None
    if last is None or last.action not in ("reject", "rollback") or last.actor.via == "auto":
        return []
    message = f"This very change was sent before. {who_decided(last)} {last.reason}"
    return [Signal("refused-before", message.rstrip())]
