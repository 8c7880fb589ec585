"""The one path from an approval to the disk."""

from dataclasses import replace

from axiom_tui.engine.write import results
from axiom_tui.engine.write.commit import commit
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.past import write_of
from axiom_tui.engine.write.prepare import Prepared, prepare, tree_moved
from axiom_tui.engine.write.recovery import needs_recovery, others_interruptions, require_recovered
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.change import Versions, image_of
from axiom_tui.model.decision import Inverse
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.model.journal import ApplyMode, ApplyResult
from axiom_tui.model.report import CheckReport
from axiom_tui.model.wording import some
from axiom_tui.review.gate.handoff import hand_over, require_no_handoff
from axiom_tui.review.policy.assessment import require_pass, require_waiting
from axiom_tui.review.policy.freeze import require_not_frozen
from axiom_tui.review.policy.waivers import check
from axiom_tui.review.state.lifecycle import review_again, review_for, writing
from axiom_tui.review.state.plan_state import PlanState, paths_not_as_planned, plan_state_of
from axiom_tui.review.state.project import Project
from axiom_tui.review.state.refs import require_confirmed
from axiom_tui.store.sessions import set_outbox_flag
from axiom_tui.store.store import Store


def approve(
    project: Project,
    bundle: Bundle,
    confirmation: str | None,
    context: WriteContext,
    shown: Versions | None = None,
) -> ApplyResult:
    """Apply a verified bundle, wholly or not at all. A refusal is a `failed` result.

    `shown` is the tree whose diff the approver saw. Without it, that is the tree that a command
    last printed the diff for.
    """
    store, digest = project.store, bundle.manifest_digest
    try:
        require_confirmed(digest, confirmation)
        with writing(store, digest, context, bundle.manifest.paths):
            context.progress("Checking", 0, 1)
            require_recovered(store)
            require_no_handoff(store, bundle.manifest.paths, digest)
            return _approve_locked(project, plan_state_of(store, digest, bundle), context, shown)
    except (AxiomError, OSError) as error:
        return results.failure(store, digest, coded(error))


def dry_run_apply(project: Project, plan: PlanState) -> ApplyResult:
    """What `approve` would answer. Takes no lock and writes nothing."""
    store, bundle = project.store, plan.require_bundle()
    try:
        if interrupted := others_interruptions(store):
            raise needs_recovery(interrupted)
        if plan.state == "applied":
            return _applied_before(store, bundle, "dry-run")
        prepared, report = _validated(project, plan, shown=None)
        require_pass(report)
    except (AxiomError, OSError) as error:
        return results.failure(store, plan.digest, coded(error), "dry-run")
    return results.dry_run(store, plan.digest, bundle.manifest, prepared.tree)


def validate(
    project: Project, bundle: Bundle, shown: Versions | None, inverse: Inverse | None = None
) -> tuple[Prepared, CheckReport | None]:
    """Work out the write and, unless it is an undo, run the checks on the very bytes it holds."""
    require_not_frozen(project.store, inverse)
    prepared = prepare(project.store, bundle, shown, inverse)
    if inverse:
        return prepared, None
    return prepared, check(project, bundle, prepared.contents, prepared.tree)


def _approve_locked(
    project: Project, plan: PlanState, context: WriteContext, shown: Versions | None
) -> ApplyResult:
    store, digest = project.store, plan.digest
    if plan.state == "applied":
        return _applied_before(store, plan.require_bundle(), "fs")
    if shown is None:
        shown = _last_shown(store, plan)
    prepared, report = _validated(project, plan, shown)
    if report:
        store.bundles.save_report(report)
    require_pass(report)
    review = review_for(store, plan)
    store.plan_index.add([prepared.bundle])
    context = replace(context, review=review.id, report=report)
    if hand_over(store, prepared, review, context):
        return results.approved(store, digest)
    result = commit(store, prepared, context)
    if result.status == "rolled-back" and (journal := store.journals.find(digest)):
        # Nobody decided against the plan, so it goes on waiting.
        review_again(store, review, journal)
    set_outbox_flag(store.tree, review.session)
    return result


def _validated(
    project: Project, plan: PlanState, shown: Versions | None
) -> tuple[Prepared, CheckReport | None]:
    if plan.state != "rolled-back":
        require_waiting(plan)
    prepared, report = validate(project, plan.require_bundle(), shown, plan.inverse)
    if plan.state == "rolled-back" and shown is None:
        _require_as_rolled_back(project.store, plan, prepared.tree)
    return prepared, report


def _require_as_rolled_back(store: Store, plan: PlanState, tree: Versions) -> None:
    """A rolled-back plan is shown as it was applied, so it lands again only on those files."""
    changes = write_of(store, plan.require_bundle(), plan.journal).changes
    if edited := [path for path, before, _ in changes if image_of(before) != image_of(tree[path])]:
        message = (
            f"{plan.name} was rolled back, and {some(edited)} changed since. "
            "Ask the agent to seal a new plan."
        )
        raise tree_moved(message, "prepare", edited)


def _last_shown(store: Store, plan: PlanState) -> Versions | None:
    review = plan.open_review
    if review is None or not plan.waiting:
        return None
    shown = store.reviews.versions(review.id, "shown")
    if shown is None and not plan.require_bundle().manifest.base:
        return store.reviews.versions(review.id, "base")
    return shown


def _applied_before(store: Store, bundle: Bundle, mode: ApplyMode) -> ApplyResult:
    """AXIOM would write an applied plan again over later edits. We never do."""
    if edited := paths_not_as_planned(store, bundle):
        message = (
            f"{bundle.manifest.name} was applied before, and {some(edited)} changed since. "
            "Ask the agent to seal a new plan."
        )
        raise tree_moved(message, "prepare", edited)
    return results.noop(store, bundle.manifest_digest, bundle.manifest, mode)
