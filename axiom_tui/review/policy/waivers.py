"""The checks as a reviewer's decisions leave them, and waiving what they find."""

from collections.abc import Callable, Mapping
from functools import partial

from axiom_tui.engine.checks.findings import why_not_waivable, with_waivers
from axiom_tui.engine.checks.inputs import CheckInputs
from axiom_tui.engine.checks.runner import run_checks
from axiom_tui.engine.checks.written import check_written
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.scanned import reader_of
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.change import Versions
from axiom_tui.model.decision import Actor, Waiver
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.report import CheckReport, Finding
from axiom_tui.model.wire import Check
from axiom_tui.model.workspace import ScannedPlan
from axiom_tui.review.policy.floors import fallbacks_of
from axiom_tui.review.policy.unreviewed_policy import distrusting_unreviewed_policy
from axiom_tui.review.state.lifecycle import review_for
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.project import Project
from axiom_tui.review.state.work import Work
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.store import Store


def check(
    project: Project,
    bundle: Bundle,
    contents: Mapping[str, bytes] | None = None,
    tree: Versions | None = None,
) -> CheckReport:
    """Run the checks afresh, under the waivers in force. Writes nothing."""
    store = project.store
    run = partial(run_checks, bundle, store, project.profile, contents=contents, tree=tree)
    return _checked(project, run, partial(store.reviews.latest, bundle.manifest_digest))


def check_work(project: Project, work: Work) -> CheckReport:
    store = project.store
    run = partial(check_written, work.digest, work.changes, work.net.read, store, project.profile)
    return _checked(project, run, partial(store.reviews.undecided_of_work, work.name))


def check_scanned(project: Project, digest: str, plan: ScannedPlan) -> CheckReport:
    store = project.store
    run = partial(check_written, digest, plan.changes, reader_of(store), store, project.profile)
    return _checked(project, run, partial(store.reviews.latest, digest))


def _checked(
    project: Project, run: Callable[..., CheckReport], find_review: Callable[[], Review | None]
) -> CheckReport:
    """Of several floors, the report of the first that the plan does not pass."""
    for fallback in fallbacks_of(project):
        report = run(fallback=fallback, guards=partial(_run_guards, project))
        if report.verdict == "pass":
            continue
        review = find_review()
        waivers = project.store.waivers.for_review(review.id if review else None)
        report = with_waivers(report, waivers)
        if report.verdict != "pass":
            break
    return distrusting_unreviewed_policy(project.store, report)


def _run_guards(project: Project, checks: list[Check], inputs: CheckInputs) -> list[list[Finding]]:
    from axiom_tui.review.policy.guards.checking import check_with_guards  # few projects have any

    return check_with_guards(project, checks, inputs)


def waive(
    store: Store, plan: PlanState, finding: Finding, actor: Actor, reason: str, permanent: bool
) -> None:
    """A `permanent` waiver also covers this path, rule and match in every later plan."""
    if actor.via != "tui":
        raise AxiomError(Code.POLICY_FLOOR, "Only a person can waive a finding, in the app.")
    if blocker := why_not_waivable(finding):
        raise AxiomError(Code.POLICY_FLOOR, blocker)
    if not reason.strip():
        raise AxiomError(Code.USAGE, "A waiver needs a reason.")
    if permanent and finding.path is None:
        raise AxiomError(Code.USAGE, "Only a finding about one file can be waived for good.")
    store.database.require_on_disk()
    with store.database.transaction(durable=True):
        review = review_for(store, plan).id
        scope = "from now on" if permanent else "for this plan"
        context = WriteContext(actor, f"{named(finding)}, {scope}: {reason}", review)
        decision = context.record(store, "waive", plan.digest)
        subject = finding.id, finding.path, finding.match
        only_in = None if permanent else review
        store.waivers.add(Waiver(decision.seq, only_in, *subject, actor.name, reason))


def end_waiver(store: Store, plan: PlanState, finding: Finding, actor: Actor) -> None:
    with store.database.transaction(durable=True):
        WriteContext(actor, named(finding)).record(store, "unwaive", plan.digest)
        store.waivers.remove((finding.waiver or {})["decision"])


def named(finding: Finding) -> str:
    return f"{finding.id} ({finding.path})" if finding.path else finding.id
