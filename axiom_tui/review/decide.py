"""A reviewer's decisions about any entry of the inbox, be it a plan or unreviewed work."""

from contextlib import suppress
from typing import TYPE_CHECKING, Literal

from axiom_tui.engine.write import results
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.model.branch import BranchRequest
from axiom_tui.model.change import Versions
from axiom_tui.model.decision import Actor, Decision
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.journal import ApplyResult
from axiom_tui.model.report import CheckReport
from axiom_tui.model.verify_run import VerifyRun
from axiom_tui.review.gate import approve as approvals
from axiom_tui.review.gate import reject as rejections
from axiom_tui.review.gate.branch import approve_onto_branch
from axiom_tui.review.policy.assessment import assess, require_waiting
from axiom_tui.review.state.lifecycle import newest_version
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.project import Project
from axiom_tui.review.unreviewed import decisions
from axiom_tui.review.workspace.lifecycle import reopen_in_workspace
from axiom_tui.review.workspace.update import catch_up_workspaces
from axiom_tui.store.store import Store

if TYPE_CHECKING:
    from axiom_tui.review.batch.combine import Batch

Destination = BranchRequest | Literal["files"] | None
"""Where the approver sends a plan. None means the files, unless the agent asked for a branch."""


def approve(
    project: Project,
    plan: PlanState,
    confirmation: str | None,
    context: WriteContext,
    shown: Versions | None = None,
    destination: Destination = None,
) -> ApplyResult:
    """Write a plan, or keep unreviewed work. A refusal is a `failed` result."""
    if isinstance(destination, BranchRequest):
        return approve_onto_branch(project, plan, destination, confirmation, context, shown)
    if not plan.is_work:
        overruled = plan.branch_request if destination == "files" else None
        result = approvals.approve_plan(project, plan, confirmation, context, shown, overruled)
        _update_workspaces(project.store)
        return result
    try:
        if plan.work is None:
            require_waiting(plan)
        else:
            decisions.keep_work(project.decided_by(context.actor), plan.work, confirmation, context)
    except (AxiomError, OSError) as error:
        return results.failure(project.store, plan.digest, coded(error))
    return results.kept(project.store, plan.digest)


def approve_together(
    project: Project, shown: "Batch", confirmation: str | None, context: WriteContext
) -> None:
    """Write all of a batch's plans and keep all of its work, or raise and do nothing."""
    from axiom_tui.review.batch.approve import approve_batch  # no command needs it

    approve_batch(project, shown, confirmation, context)
    _update_workspaces(project.store)


def dry_run(project: Project, plan: PlanState) -> ApplyResult:
    """What `approve` would answer."""
    if not plan.is_work:
        return approvals.dry_run_apply(project, plan)
    if blocker := assess(project, plan).blocker:
        return results.failure(project.store, plan.digest, blocker, "dry-run")
    return results.kept(project.store, plan.digest, "dry-run")


def reject(
    store: Store,
    plan: PlanState,
    actor: Actor,
    reason: str,
    report: CheckReport | None = None,
    run: VerifyRun | None = None,
) -> Decision:
    if plan.work is None:
        plan = newest_version(store, plan) if plan.workspace else plan
        return rejections.reject(store, plan, actor, reason, report, run)
    rejections.require_reason(reason)
    return decisions.reject_work(store, plan.work, WriteContext(actor, reason, report=report), run)


def dismiss(store: Store, plan: PlanState, actor: Actor) -> Decision:
    if plan.work is None:
        decision = rejections.dismiss(store, plan, actor)
        _update_workspaces(store)
        return decision
    return decisions.dismiss_work(store, plan.work, WriteContext(actor))


def reopen(store: Store, plan: PlanState, actor: Actor) -> Decision:
    if plan.work:
        raise AxiomError(Code.CONFLICT, f"{plan.name} is in the inbox already.")
    if plan.is_decided_work:
        return decisions.reopen_work(store, plan, actor)
    if plan.workspace:
        return reopen_in_workspace(store, plan, actor)
    return rejections.reopen(store, plan, actor)


def _update_workspaces(store: Store) -> None:
    """The decision stands even if this fails: their next update does it."""
    with suppress(AxiomError, OSError):
        catch_up_workspaces(store)
