"""Keeping, rejecting, dismissing and reopening an entry of unreviewed work."""

from contextlib import suppress
from dataclasses import replace

from axiom_tui.engine.compile.draft import plan_name
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.model.decision import Actor, Decision, DecisionAction
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import DECIDED_EVENTS, Folders
from axiom_tui.model.states import PlanStatus
from axiom_tui.model.turn import Origin, ReviewState
from axiom_tui.model.verify_run import VerifyRun
from axiom_tui.review.feedback.message import reviewers_words
from axiom_tui.review.policy.assessment import require_pass
from axiom_tui.review.policy.freeze import require_not_frozen
from axiom_tui.review.policy.waivers import check_work
from axiom_tui.review.preview.preview import preview_of_work
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.project import Project
from axiom_tui.review.state.refs import require_confirmed
from axiom_tui.review.state.work import Work, require_current
from axiom_tui.review.unreviewed.held import put_back
from axiom_tui.store.open_calls import running_shell_call
from axiom_tui.store.sessions import set_outbox_flag
from axiom_tui.store.store import Store

_ENDINGS: dict[DecisionAction, PlanStatus] = {
    "keep": "applied",
    "reject": "rejected",
    "dismiss": "dismissed",
}
_KEPT = "The reviewer kept your work."
_REJECTED = (
    "The reviewer rejected your work so far. That has not changed the files. "
    "Revise them as follows, and you will be reviewed again."
)
_EDIT_REJECTED = "The reviewer rejected the edit."
_EDIT_DISMISSED = "The reviewer put the edit aside. Ask your user before you try it again."


def keep_work(
    project: Project, work: Work, confirmation: str | None, context: WriteContext
) -> Decision:
    """Only the writes that `work` was made of. Later ones stay unreviewed."""
    store = project.store
    require_confirmed(work.digest, confirmation)
    _require_no_agents_script(store, context.actor)
    require_not_frozen(store)
    # A batch has checked it before any file moved.
    report = context.report or check_work(project, work)
    require_pass(report, is_written=True)
    return _decide(store, work, "keep", replace(context, report=report), _KEPT)


def reject_work(store: Store, work: Work, context: WriteContext, run: VerifyRun | None) -> Decision:
    """A session's files stay, and so does its entry. An edit that is held is put back."""
    if work.is_held:
        return _refuse_edit(store, work, "reject", context, _EDIT_REJECTED, run)
    return _decide(store, work, "reject", context, _REJECTED, run)


def dismiss_work(store: Store, work: Work, context: WriteContext) -> Decision:
    if work.is_held:
        return _refuse_edit(store, work, "dismiss", context, _EDIT_DISMISSED, None)
    _require_no_agents_script(store, context.actor)
    return _decide(store, work, "dismiss", context, "The reviewer put your work aside.")


def reopen_work(store: Store, plan: PlanState, actor: Actor) -> Decision:
    """`plan` is the entry as it was when it was decided."""
    decision = plan.operation and plan.operation.decision
    with store.database.transaction(durable=True):
        is_dismissed = decision and plan.state == "dismissed"
        writes = store.operations.reviewed_by(decision.seq) if decision and is_dismissed else []
        if not writes:
            message = f"{plan.name} is {plan.state}, and has no dismissed work to reopen. "
            raise AxiomError(Code.CONFLICT, message + "Rejected work stays in the inbox by itself.")
        store.operations.set_review_state(writes, "unreviewed")
        return WriteContext(actor).record(store, "reopen", plan.digest)


def _refuse_edit(
    store: Store,
    work: Work,
    action: DecisionAction,
    context: WriteContext,
    heading: str,
    run: VerifyRun | None,
) -> Decision:
    """The decision comes first: whatever happens next, the hook then sees to the putting back."""
    decision = _decide(store, work, action, context, heading, run)
    with suppress(OSError, AxiomError):  # then the edit stays in the inbox, and the agent is told
        put_back(store, work.name, context.actor)
    return decision


def _decide(
    store: Store,
    work: Work,
    action: DecisionAction,
    context: WriteContext,
    heading: str,
    run: VerifyRun | None = None,
) -> Decision:
    """The change set goes into the log as it was shown, so that it can be shown again."""
    store.copies.keep_all(list(work.net.merged.values()))
    files, last = preview_of_work(store, work).files, work.writes[-1].origin
    with store.database.transaction(durable=True):
        require_current(store, work)
        review = store.reviews.open_for_work(work.name, work.agent, work.session)
        if run:
            store.verify_runs.send_with(review.id, run)
        context = replace(context, review=review.id)
        with context.deciding(store, action, work.digest, work.changes) as decision:
            _add_entry(store, work, decision, Origin(last.session, last.turn))
        store.reviews.close_for_work(review.id, _ENDINGS[action], work.digest)
        if action == "keep" or (action == "dismiss" and not work.is_held):
            state: ReviewState = "kept" if action == "keep" else "dismissed"
            store.operations.set_review_state(work.writes, state, decision.seq)
        reason = context.reason if action == "reject" else ""
        words = reviewers_words(store, review, reason, files, is_rejection=action == "reject")
        if words or (work.is_held and action != "keep"):
            store.messages.add(work.session, f"{heading} {words}".strip(), resumes=True)
    set_outbox_flag(store.data, work.session)
    return decision


def _add_entry(store: Store, work: Work, decision: Decision, origin: Origin) -> None:
    paths, name = [change.path for change in work.changes], plan_name(work.title)
    store.plan_index.add_change_set(work.digest, name, paths)
    store.plan_index.add_plan(work.digest, {"name": name, "intent": ""})
    number = store.operations.add(
        DECIDED_EVENTS[decision.action],
        decision.at,
        digest=work.digest,
        decision=decision.seq,
        **origin._asdict(),
    )
    store.changes.add(number, work.changes, Folders([], {}))
    store.changes.set_visibility(number, dict.fromkeys(work.masked, "masked"))


def _require_no_agents_script(store: Store, actor: Actor) -> None:
    if not actor.is_person and running_shell_call(store.data):
        message = (
            "An agent's shell is running, and this script may be its own, so the work stays "
            "unreviewed. Decide in the app or at a terminal, or try again when the call has ended."
        )
        raise AxiomError(Code.ROOT_NOT_ALLOWED, message, reason="agent")
