"""The checks as a reviewer's decisions leave them, and waiving what they find."""

from collections.abc import Mapping

from axiom_tui.engine.checks.findings import why_not_waivable, with_waivers
from axiom_tui.engine.checks.runner import run_checks
from axiom_tui.engine.write.context import Mandate
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.change import Versions
from axiom_tui.model.decision import Actor
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.report import CheckReport, Finding, Waiver
from axiom_tui.review.state.lifecycle import review_for
from axiom_tui.review.state.plan_state import Standing
from axiom_tui.review.state.project import Workspace
from axiom_tui.store.store import Store


def check(
    workspace: Workspace,
    bundle: Bundle,
    contents: Mapping[str, bytes] | None = None,
    tree: Versions | None = None,
) -> CheckReport:
    """Run the checks afresh, under the waivers in force. Writes nothing."""
    store = workspace.store
    report = run_checks(bundle, store, workspace.profile, contents=contents, tree=tree)
    if report.verdict == "pass":
        return report
    review = store.reviews.latest(bundle.manifest_digest)
    return with_waivers(report, store.waivers.for_review(review.id if review else None))


def waive(
    store: Store, plan: Standing, finding: Finding, actor: Actor, reason: str, standing: bool
) -> None:
    """A `standing` waiver also covers this path, rule and match in every later plan."""
    if actor.via != "tui":
        raise AxiomError(Code.POLICY_FLOOR, "Only a person can waive a finding, in the app.")
    if objection := why_not_waivable(finding):
        raise AxiomError(Code.POLICY_FLOOR, objection)
    if not reason.strip():
        raise AxiomError(Code.USAGE, "A waiver needs a reason.")
    if standing and finding.path is None:
        raise AxiomError(Code.USAGE, "Only a finding about one file can be waived for good.")
    store.database.require_on_disk()
    with store.database.transaction(durable=True):
        review = review_for(store, plan).id
        scope = "from now on" if standing else "for this plan"
        mandate = Mandate(actor, f"{named(finding)}, {scope}: {reason}", review)
        decision = mandate.record(store, "waive", plan.digest)
        subject = finding.id, finding.path, finding.match
        only_in = None if standing else review
        store.waivers.add(Waiver(decision.seq, only_in, *subject, actor.name, reason))


def end_waiver(store: Store, plan: Standing, finding: Finding, actor: Actor) -> None:
    with store.database.transaction(durable=True):
        Mandate(actor, named(finding)).record(store, "unwaive", plan.digest)
        store.waivers.remove((finding.waiver or {})["decision"])


def named(finding: Finding) -> str:
    return f"{finding.id} ({finding.path})" if finding.path else finding.id
