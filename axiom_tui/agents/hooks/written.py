"""After an edit tool has run: journaling an approved edit, or holding an unpredicted one."""

from contextlib import suppress

from axiom_tui.agents import refusals
from axiom_tui.agents.hooks.context import HookContext
from axiom_tui.agents.hooks.predict.targets import gate_file_error
from axiom_tui.agents.hooks.wait import NO_APP, STILL_PENDING, EditRequest
from axiom_tui.model.decision import Actor
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.model.operation import Operation
from axiom_tui.model.wording import some
from axiom_tui.review.feedback.wait import answer_for, await_change
from axiom_tui.review.gate.handoff import divert, handoffs_on, reconcile_handoffs, record_unapproved
from axiom_tui.review.policy.assessment import assess
from axiom_tui.review.policy.freeze import frozen_by
from axiom_tui.review.signals.gate_paths import asked_about
from axiom_tui.review.signals.protected_paths import protected_among
from axiom_tui.review.state.work import Work, edit_entry, unreviewed_writes, work_named
from axiom_tui.review.state.work_entries import state_of_work
from axiom_tui.review.unreviewed.held import put_back, resubmit
from axiom_tui.store.db.calls import CallKey
from axiom_tui.store.presence import Waiter, app_is_open
from axiom_tui.store.review_mode import review_mode
from axiom_tui.store.store import Store

_UNAPPROVED = (
    "This edit was written without the reviewer's approval, and they have been shown that. "
    "Stop, and tell your user."
)


def journal_edit(store: Store, edit: EditRequest, failed: bool) -> str:
    """Compare an approval with what the tool wrote. Returns what the model must be told."""
    paths, own = edit.paths, store.reviews.for_request(edit.fingerprint)
    if failed:  # which says nothing about another call's edit of the same file
        if own and own in handoffs_on(store, paths):
            reconcile_handoffs(store, paths, "failed")
    else:
        reconcile_handoffs(store, paths, "written")
        if own and record_unapproved(store, own):
            return _UNAPPROVED
    for review in store.reviews.undecided():
        undelivered = review.state == "diverged" and not review.delivered
        summary = store.plan_index.summary(review.digest) if undelivered else None
        if summary and not set(paths).isdisjoint(summary.paths):
            store.reviews.set_delivered(review.id)
            return refusals.about_answer(answer_for(store, review.digest))
    return ""


def about_unapproved(store: Store, edit: EditRequest, recorded: list[Operation]) -> str:
    """For what the scanner found of an edit that was to be approved before it ran."""
    written = [each for each in recorded if each.is_unreviewed and each.origin.source == "tool"]
    review = store.reviews.for_request(edit.fingerprint)
    if written and review and review.is_handed:
        divert(store, review, written[-1])
        return refusals.about_answer(answer_for(store, review.digest))
    return _UNAPPROVED if written and review_mode(store.data) == "edit" else ""


def hold_written(context: HookContext, edit: EditRequest) -> str:
    """Wait for the decision. Anything but an approval puts the files back."""
    store, name = context.store, edit_entry(context.session, context.call.key)
    work = work_named(store, name)
    if work is None:
        return ""
    if refusal := _refusal(context, work, edit):
        return refusal
    paths = [change.path for change in work.changes]
    if review_mode(store.data) == "turn" and not asked_about(store.root, paths):
        store.operations.set_review_state(work.writes, "unreviewed")
        return ""
    decided_before = _decided(store, name)

    def is_answered() -> bool:
        is_gone = work_named(store, name) is None
        return is_gone or _decided(store, name) != decided_before or bool(store.decisions.freeze())

    waiter = Waiter(name, context.request.agent, writes=False)
    await_change(store, waiter, context.seconds_to_wait, is_answered, context.must_speak)
    if context.request.handed_back.is_set():
        return ""
    left = work_named(store, name)
    if left and _decided(store, name) == decided_before:
        return _without_answer(context, left, edit)
    if left:
        return _put_back(context, left, "")
    store.operations.set_review_state(unreviewed_writes(store).get(name, []), "ignored")
    return _how_it_ended(store, work)


def _decided(store: Store, name: str) -> int | None:
    review = store.reviews.last_decided_of_work(name)
    return review.id if review else None


def _refusal(context: HookContext, work: Work, edit: EditRequest) -> str:
    if paths := protected_among(work.changes, work.net.read):
        error = gate_file_error(f"What the edit changed in {some(paths)}")
        return f"{_put_back(context, work, error.message)} {error.message}"
    assessment = assess(context.project, state_of_work(context.store, work))
    if assessment.blocker is None:
        return ""
    outcome = _put_back(context, work, assessment.blocker.message)
    _let_it_wait(context, work, edit)
    if assessment.report and assessment.report.verdict == "fail":
        return f"{outcome} {refusals.about_findings(assessment.report.findings)}"
    return f"{outcome} {assessment.blocker} Tell your user."


def _without_answer(context: HookContext, work: Work, edit: EditRequest) -> str:
    store, request = context.store, context.request
    if request.interrupted.is_set():
        return _put_back(
            context, work, f"Interrupted in {context.dialect.title} before a decision."
        )
    outcome = _put_back(context, work, "No decision came while the agent waited.")
    _let_it_wait(context, work, edit)
    if freeze := store.decisions.freeze():
        return f"{outcome} {frozen_by(freeze)} Stop, and tell your user."
    return (
        f"{outcome} {STILL_PENDING if app_is_open(store.data) else NO_APP.format(root=store.root)}"
    )


def _put_back(context: HookContext, work: Work, reason: str) -> str:
    try:
        put_back(context.store, work.name, Actor(context.request.agent, "auto"), reason)
    except (AxiomError, OSError) as error:
        return (
            f"The edit is not approved, and could not be put back. Tell your user: {coded(error)}"
        )
    return _how_it_ended(context.store, work)


def _how_it_ended(store: Store, work: Work) -> str:
    now = store.operations.get(work.writes[0].id)
    paths = some([change.path for change in work.changes])
    if now.status == "rolled-back":
        return f"Despite the tool's result, the edit was undone: {paths} is as it was before."
    if now.is_unreviewed:
        return "The edit is not approved, and could not be put back. Tell your user."
    return ""


def _let_it_wait(context: HookContext, work: Work, edit: EditRequest) -> None:
    """As a plan, so that a person can still approve it and a repeated call finds the decision."""
    store, request = context.store, context.request
    if store.operations.get(work.writes[0].id).status != "rolled-back":
        return
    with suppress(AxiomError, OSError):
        review = resubmit(store, work, edit.fingerprint)
        if review and context.model_goes_on:
            key = CallKey(context.session, edit.fingerprint, edit.call_id)
            call = store.calls.arrive(key, request.entry, False, request.pid)
            store.calls.set_review(call.id, review.id, deferred=True)
            store.calls.answer(call.id, "deny", STILL_PENDING)
