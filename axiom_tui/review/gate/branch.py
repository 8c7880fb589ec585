"""Approving a plan onto a new branch, which is AXIOM's mode `pr`."""

from functools import partial

from axiom_tui.engine.write import results
from axiom_tui.engine.write.branch.repository import compare_url, require_ready
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.prepare import targets_of, version_after
from axiom_tui.model.branch import BranchRequest
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.change import Versions
from axiom_tui.model.decision import Decision
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.journal import ApplyResult, GitResult
from axiom_tui.review.gate.approve import as_shown, failure, require_request_as_seen
from axiom_tui.review.gate.transaction import Approval, transaction
from axiom_tui.review.policy.ahead import run_guards_ahead
from axiom_tui.review.state.lifecycle import dispute_shown, review_for
from axiom_tui.review.state.plan_state import PlanState, plan_state_of
from axiom_tui.review.state.project import Project
from axiom_tui.review.state.refs import require_confirmed
from axiom_tui.store.git.repo import Checkout
from axiom_tui.store.store import Store


def approve_onto_branch(
    project: Project,
    seen: PlanState,
    request: BranchRequest,
    confirmation: str | None,
    context: WriteContext,
    shown: Versions | None = None,
) -> ApplyResult:
    """The user's HEAD, index and files stay as they are. A refusal is a `failed` result."""
    store, digest = project.store, seen.digest
    try:
        require_confirmed(digest, confirmation)
        bundle = bundle_for_branch(seen)
        run_guards_ahead(project, context.actor, bundle)
        with transaction(store, context, digest, bundle.manifest.paths) as gate:
            head = require_possible(store, bundle, request)
            if is_in_the_files(store, bundle):
                return results.noop(store, digest, bundle.manifest, "pr")
            plan = plan_state_of(store, digest, bundle)
            require_request_as_seen(plan, seen.branch_request)
            change_set = as_shown(store, plan, shown)
            approval = Approval(project, partial(review_for, store, plan))
            start, message = Checkout(request.branch, head), request.message_for(bundle)
            decision = gate.write_to_branch(change_set, approval, start, message)
    except (AxiomError, OSError) as error:
        return failure(store, digest, error, "pr")
    return _result(store, bundle, change_set.tree, decision)


def bundle_for_branch(plan: PlanState) -> Bundle:
    if plan.is_work or plan.scanned or plan.undo:
        kind = "an undo" if plan.undo else "written already" if plan.is_work else "a workspace's"
        message = (
            f"{plan.label} is {kind}, so it cannot go onto a branch of its own. "
            "Approve it without --pr, then run `axiom-tui commit`."
        )
        raise AxiomError(Code.UNSUPPORTED_OP, message)
    return plan.require_bundle()


def require_possible(store: Store, bundle: Bundle, request: BranchRequest) -> str:
    """Gives the commit at which the branch would start."""
    if "\0" in (request.message or ""):
        raise AxiomError(Code.INVALID_INPUT, "A commit's message cannot hold NUL. Remove it.")
    return require_ready(store.tree, request.branch, bundle.manifest.paths)


def ask_for(store: Store, plan: PlanState, request: BranchRequest | None) -> None:
    """Note where an agent wants a waiting plan to go. Once that is a branch, it cannot change."""
    with store.database.transaction():
        review = review_for(store, plan)
        asked = BranchRequest.from_json(review.branch_request) if review.branch_request else None
        if asked == request or not review.is_open:
            return
        if request and asked is None:
            store.reviews.set_branch_request(review.id, request.to_json())
            dispute_shown(store, review)
        elif asked:
            message = (
                f"This plan waits to go onto the branch {asked.branch}, and the reviewer may have "
                "read that. Repeat the call with the same mode, branch and commitMessage, or "
                "send a different plan."
            )
            raise AxiomError(Code.CONFLICT, message, branch=asked.branch)


def result_of_branch(store: Store, plan: PlanState, decision: Decision) -> ApplyResult:
    """For an agent that waited for the decision."""
    base = store.reviews.versions(decision.review, "base") if decision.review else None
    tree = dict.fromkeys(plan.paths) | (base or {})
    return _result(store, plan.require_bundle(), tree, decision)


def is_in_the_files(store: Store, bundle: Bundle) -> bool:
    tree, artifacts = targets_of(store.tree, bundle.manifest), bundle.manifest.artifacts
    return all(version_after(each, tree[each.path]) == tree[each.path] for each in artifacts)


def _result(store: Store, bundle: Bundle, tree: Versions, decision: Decision) -> ApplyResult:
    branch = decision.branch or ""
    url = compare_url(store.root, branch)
    git = GitResult(branch=branch, commit=decision.commit, compare_url=url)
    result = results.dry_run(store, bundle.manifest_digest, bundle.manifest, tree)
    return result.model_copy(update={"mode": "pr", "git": git})
