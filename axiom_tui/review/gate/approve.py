"""Approving a plan."""

from functools import partial

from axiom_tui.engine.compile.compiler import Compiled
from axiom_tui.engine.write import results
from axiom_tui.engine.write.change_set import ChangeSet
from axiom_tui.engine.write.commit import UndoneError
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.past import changes_of
from axiom_tui.engine.write.prepare import NotAsShownError, prepare, tree_moved
from axiom_tui.engine.write.recovery import needs_recovery, others_interruptions
from axiom_tui.engine.write.scanned import prepare_scanned, targets_now
from axiom_tui.model.branch import BranchRequest
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.change import Versions, image_of
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.journal import ApplyMode, ApplyResult
from axiom_tui.model.states import LANDED
from axiom_tui.model.wording import some, storable
from axiom_tui.model.workspace import ScannedPlan
from axiom_tui.review.gate.handoff import require_no_handoff
from axiom_tui.review.gate.submit import open_review
from axiom_tui.review.gate.transaction import Approval, Transaction, run_checks, transaction
from axiom_tui.review.policy.ahead import run_guards_ahead, run_scanned_guards_ahead
from axiom_tui.review.policy.assessment import require_pass, require_resolved, require_waiting
from axiom_tui.review.policy.freeze import require_not_frozen
from axiom_tui.review.state.lifecycle import review_for
from axiom_tui.review.state.plan_state import PlanState, paths_not_as_planned, plan_state_of
from axiom_tui.review.state.project import Project
from axiom_tui.review.state.refs import require_confirmed
from axiom_tui.store.store import Store


def approve(
    project: Project,
    bundle: Bundle,
    confirmation: str | None,
    context: WriteContext,
    shown: Versions | None = None,
    overruled: BranchRequest | None = None,
) -> ApplyResult:
    """Apply a verified bundle, wholly or not at all. A refusal is a `failed` result.

    `shown` is the tree whose diff the approver saw. Without it, that is the tree that a command
    last printed the diff for. A plan that waits to go onto a branch is refused, unless the
    approver has `overruled` that.
    """
    store, digest, paths = project.store, bundle.manifest_digest, bundle.manifest.paths
    try:
        require_confirmed(digest, confirmation)
        run_guards_ahead(project, context.actor, bundle)
        with transaction(store, context, digest, paths) as gate:
            require_no_handoff(store, paths, digest)  # what a tool has written changes the state
            plan = plan_state_of(store, digest, bundle)
            if plan.state in LANDED:
                return _applied_before(store, bundle, "fs")
            require_request_as_seen(plan, overruled)
            change_set = as_shown(store, plan, shown)
            return _write(
                gate, bundle, change_set, Approval(project, partial(review_for, store, plan))
            )
    except (AxiomError, OSError) as error:
        return failure(store, digest, error)


def approve_plan(
    project: Project,
    plan: PlanState,
    confirmation: str | None,
    context: WriteContext,
    shown: Versions | None = None,
    overruled: BranchRequest | None = None,
) -> ApplyResult:
    """The same for any plan. A scanned one has no bundle, and its digest binds its tree."""
    store, digest, scanned = project.store, plan.digest, plan.scanned
    if scanned is None:
        return approve(project, plan.require_bundle(), confirmation, context, shown, overruled)
    try:
        require_confirmed(digest, confirmation)
        run_scanned_guards_ahead(project, context.actor, digest, scanned)
        with transaction(store, context, digest, list(map(storable, scanned.paths))) as gate:
            plan = plan_state_of(store, digest)
            if plan.state in LANDED:
                return _scanned_before(store, digest, scanned, "fs")
            approval = Approval(project, partial(review_for, store, plan), scanned)
            gate.write(_prepared(store, plan, None), approval)
    except (AxiomError, OSError) as error:
        return failure(store, digest, error)
    return results.of_changes(store, digest, scanned.changes, "fs")


def seal_and_approve(
    project: Project, compiled: Compiled, context: WriteContext, agent: str | None = None
) -> ApplyResult:
    """Apply with nobody to ask. A plan that is refused never reaches the inbox."""
    store, bundle, digest = project.store, compiled.bundle, compiled.bundle.manifest_digest
    try:
        run_guards_ahead(project, context.actor, bundle, compiled.outside)
        with transaction(store, context, digest, bundle.manifest.paths) as gate:
            store.copies.keep_all(compiled.outside)
            earlier = store.reviews.latest(digest)
            if earlier and earlier.is_open and earlier.branch_request:
                raise waits_for_a_branch(BranchRequest.from_json(earlier.branch_request))
            approval = Approval(project, partial(open_review, store, compiled, agent))
            try:
                return _write(gate, bundle, prepare(store, bundle), approval)
            except (AxiomError, OSError):
                opened = store.reviews.latest(digest)
                if opened and not (earlier and earlier.id == opened.id):
                    store.reviews.close(opened.id, "rolled-back")
                raise
    except (AxiomError, OSError) as error:
        return failure(store, digest, error)


def dry_run_apply(project: Project, plan: PlanState) -> ApplyResult:
    """What `approve` would answer. Takes no lock and writes nothing."""
    store, scanned = project.store, plan.scanned
    try:
        if interrupted := others_interruptions(store):
            raise needs_recovery(interrupted)
        if plan.state in LANDED and scanned:
            return _scanned_before(store, plan.digest, scanned, "dry-run")
        if plan.state in LANDED:
            return _applied_before(store, plan.require_bundle(), "dry-run")
        change_set = _prepared(store, plan, shown=None)
        require_not_frozen(store, plan.undo)
        require_pass(run_checks(project, change_set, scanned))
    except (AxiomError, OSError) as error:
        return results.failure(store, plan.digest, coded(error), "dry-run")
    if scanned:
        return results.of_changes(store, plan.digest, scanned.changes, "dry-run")
    return results.dry_run(store, plan.digest, plan.require_bundle().manifest, change_set.tree)


def _write(
    gate: Transaction, bundle: Bundle, change_set: ChangeSet, approval: Approval
) -> ApplyResult:
    if gate.write(change_set, approval) is None:
        return results.approved(gate.store, change_set.digest)
    return results.applied(gate.store, bundle, change_set.tree)


def failure(
    store: Store, digest: str, error: AxiomError | OSError, mode: ApplyMode = "fs"
) -> ApplyResult:
    if isinstance(error, UndoneError):
        return results.failure(store, digest, error, mode, "rolled-back")
    return results.failure(store, digest, coded(error), mode)


def require_request_as_seen(plan: PlanState, seen: BranchRequest | None) -> None:
    """An approval binds where the plan goes, which its digest does not say."""
    if plan.branch_request and plan.branch_request != seen:
        raise waits_for_a_branch(plan.branch_request)


def waits_for_a_branch(request: BranchRequest) -> AxiomError:
    message = (
        f"The agent asks for this plan to go onto the branch {request.branch}, so nothing was "
        "written. Read it again. A command needs --pr to make the branch, or --no-pr to write "
        "the files instead."
    )
    return AxiomError(Code.CONFIRM_DIGEST_MISMATCH, message, reason="pr", branch=request.branch)


def _prepared(store: Store, plan: PlanState, shown: Versions | None) -> ChangeSet:
    # The files that a plan names as its base are those on which its diff was approved before.
    may_land_again = plan.state == "branched" and plan.require_bundle().manifest.base
    if plan.state != "rolled-back" and not may_land_again:
        require_waiting(plan)
    if plan.scanned:
        require_resolved(store, plan.scanned)
        return prepare_scanned(store, plan.digest, plan.scanned)
    change_set = prepare(store, plan.require_bundle(), shown, plan.undo)
    if plan.state == "rolled-back" and shown is None:
        _require_as_rolled_back(store, plan, change_set.tree)
    return change_set


def as_shown(store: Store, plan: PlanState, shown: Versions | None) -> ChangeSet:
    """On the tree that was `shown`, or else on the one that a command last printed the diff for."""
    review = plan.open_review
    if shown or review is None or not plan.waiting:
        return _prepared(store, plan, shown or None)
    shown = store.reviews.versions(review.id, "shown")
    if shown is None and not plan.require_bundle().manifest.base:
        shown = store.reviews.versions(review.id, "base")
    try:
        return _prepared(store, plan, shown)
    except NotAsShownError as error:
        store.reviews.set_may_show_anew(review.id, True)
        if request := plan.branch_request:
            error.message = (
                f"The agent asked for the branch {request.branch}, or the files changed, after "
                "the diff was shown. Read the diff again."
            )
        raise


def _require_as_rolled_back(store: Store, plan: PlanState, tree: Versions) -> None:
    """A rolled-back plan is shown as it was applied, so it lands again only on those files."""
    attempt = store.operations.latest_attempt(plan.digest) or plan.operation
    changes = changes_of(store, attempt) if attempt else []
    if attempt and attempt.event == "rolled-back":  # AXIOM's record of an apply that failed
        changes = [change.reversed() for change in changes]
    if edited := [path for path, before, _ in changes if image_of(before) != image_of(tree[path])]:
        message = (
            f"{plan.name} was rolled back, and {some(edited)} changed since. "
            "Ask the agent to send a new plan."
        )
        raise tree_moved(message, "prepare", edited)


def _applied_before(store: Store, bundle: Bundle, mode: ApplyMode) -> ApplyResult:
    """AXIOM would write an applied plan again over later edits. We never do."""
    _require_unedited(bundle.manifest.name, paths_not_as_planned(store, bundle))
    return results.noop(store, bundle.manifest_digest, bundle.manifest, mode)


def _scanned_before(store: Store, digest: str, plan: ScannedPlan, mode: ApplyMode) -> ApplyResult:
    tree = targets_now(store.tree, plan.paths)
    _require_unedited(plan.name, [path for path, _, after in plan.changes if tree[path] != after])
    return results.of_changes(store, digest, plan.changes, mode, is_noop=True)


def _require_unedited(name: str, edited: list[str]) -> None:
    if edited:
        message = (
            f"{name} was applied before, and {some(edited)} changed since. "
            "Ask the agent to send a new plan."
        )
        raise tree_moved(message, "prepare", edited)
