"""Holding one edit before it runs, until a person has decided."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from axiom_tui.agents import refusals
from axiom_tui.agents.hooks.context import HookContext
from axiom_tui.agents.hooks.decision import HookDecision
from axiom_tui.engine.compile.compiler import Compiled
from axiom_tui.engine.compile.draft import Draft, compile_draft
from axiom_tui.model.bundle import Manifest
from axiom_tui.model.digests import ABSENT
from axiom_tui.review.feedback.message import count_refusal
from axiom_tui.review.feedback.wait import POLL_SECONDS, Answer, answer_for, await_answer
from axiom_tui.review.gate.handoff import (
    handoffs_on,
    is_fresh,
    is_on_disk,
    reconcile_handoffs,
    withdraw,
)
from axiom_tui.review.gate.submit import put_up_for_review
from axiom_tui.review.policy.assessment import assess
from axiom_tui.review.policy.freeze import require_not_frozen
from axiom_tui.review.policy.waivers import check
from axiom_tui.review.signals.gate_paths import asked_about
from axiom_tui.review.state.plan_state import PlanState, plan_state_of
from axiom_tui.review.state.project import Project
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.presence import Presence, Waiter, app_is_open
from axiom_tui.store.review_mode import review_mode
from axiom_tui.store.store import Store

STILL_PENDING = (
    "The edit is waiting for its reviewer, and nothing is written yet. "
    "Repeat exactly the same edit to keep waiting."
)
NO_APP = (
    "Edits here need a person's approval, and the review app is not open. Nothing was written. "
    "Do not retry, and do not write the file another way. Stop, and ask your user to run "
    "`axiom-tui` in {root}, where this edit is waiting."
)
_IN_THE_WAY = (
    "Nothing was written: an approved edit of the same file has yet to land. "
    "Read the file again, then redo this edit."
)


class EditRequest(NamedTuple):
    call_id: str
    fingerprint: str
    """The same whenever the agent repeats this edit."""
    paths: Sequence[str]
    scanned_paths: list[str] | None
    """Also the links that lead to them. None if the tool may write any file."""
    draft: Callable[[], Draft | None]
    """Works out the files. A repeated call may find them changed, so it runs only for a new one."""


def hold_edit(context: HookContext, request: EditRequest, call: int) -> HookDecision | None:
    """None for an edit that cannot be predicted."""
    project, store = context.project, context.store
    if not _let_earlier_edits_land(store, request, context.request.must_stop):
        return HookDecision("deny", _IN_THE_WAY)

    def await_decision(plan: PlanState) -> HookDecision:
        if blocker := _blocker_of(project, plan):
            return HookDecision("deny", blocker)
        if plan.review:
            store.calls.set_review(call, plan.review.id, context.model_goes_on)
        waiter, seconds = _waiter(context, plan.digest), context.seconds_to_wait
        answer = await_answer(store, waiter, seconds, context.must_speak, request.call_id)
        return _decision(store, request, answer)

    if plan := _asked_before(store, request):
        return await_decision(plan)
    if (draft := request.draft()) is None:
        return None
    compiled = compile_draft(draft)
    if _changes_nothing(compiled.bundle.manifest) or _can_wait_for_the_turn(
        project, draft, compiled
    ):
        return HookDecision("abstain")
    # There before the plan is, or an automatic approval would write it in the tool's place.
    with Presence(store.data, _waiter(context, compiled.bundle.manifest_digest)):
        return await_decision(_seal(context, request, compiled))


def _can_wait_for_the_turn(project: Project, draft: Draft, compiled: Compiled) -> bool:
    if review_mode(project.store.data) != "turn":
        return False
    require_not_frozen(project.store)
    if asked_about(project.root, draft.files):
        return False
    contents = {path: file.content for path, file in draft.files.items() if file}
    return check(project, compiled.bundle, contents, draft.base).verdict == "pass"


def _let_earlier_edits_land(
    store: Store, request: EditRequest, must_stop: Callable[[], bool]
) -> bool:
    """A parallel call may be writing these files right now. False if it has not got to it."""

    def is_anothers(review: Review) -> bool:
        return review.request != request.fingerprint or review.is_taken_by_other(request.call_id)

    def about_to_land() -> list[Review]:
        reconcile_handoffs(store)
        handoffs = handoffs_on(store, request.paths)
        return [each for each in handoffs if is_anothers(each) and is_fresh(store, each)]

    awaited = about_to_land()
    while awaited and about_to_land():
        if must_stop():
            return False
        time.sleep(POLL_SECONDS)
    reconcile_handoffs(store, request.paths, "written")
    return not (awaited and handoffs_on(store, request.paths))


def _asked_before(store: Store, request: EditRequest) -> PlanState | None:
    """The plan of the same call, if its answer is still to come or has not reached the agent."""
    review = store.reviews.for_request(request.fingerprint)
    if review is None or store.bundles.find(review.digest) is None:
        return None
    if review.is_open and review.is_taken_by_other(request.call_id):
        withdraw(store, review.digest)  # that call has had its time, and an approval is used once
        return plan_state_of(store, review.digest)
    plan = plan_state_of(store, review.digest)
    if plan.review != review:
        return None
    if plan.state == "applied":
        return plan if review.taken_by is None and is_on_disk(store, plan) else None
    if plan.state in ("rejected", "dismissed"):
        decision = answer_for(store, review.digest).decision
        was_interrupted = decision is not None and decision.actor.via == "auto"
        return None if review.delivered or was_interrupted else plan
    return plan if plan.state in ("pending", "approved") else None


def _waiter(context: HookContext, digest: str) -> Waiter:
    return Waiter(digest, context.request.agent, writes=True)


def _changes_nothing(manifest: Manifest) -> bool:
    return all(manifest.base[each.path] == (each.sha256 or ABSENT) for each in manifest.artifacts)


def _seal(context: HookContext, request: EditRequest, compiled: Compiled) -> PlanState:
    store, digest = context.store, compiled.bundle.manifest_digest
    for review in handoffs_on(store, request.paths):
        if review.session == context.session and review.digest != digest:
            # The agent has moved on, so that approved edit will never be written.
            withdraw(store, review.digest)
    put_up_for_review(store, compiled, context.request.agent, context.session, request.fingerprint)
    return plan_state_of(store, digest, compiled.bundle)


def _blocker_of(project: Project, plan: PlanState) -> str | None:
    if plan.state != "pending" or plan.amendments:
        return None
    assessment = assess(project, plan)
    if assessment.blocker and plan_state_of(project.store, plan.digest).state != "pending":
        return None  # overtaken while the checks ran, and the answer says by what
    if assessment.report and assessment.report.verdict == "fail":
        advice = count_refusal(project.store, plan.digest)
        return f"{refusals.about_findings(assessment.report.findings)}\n{advice}".strip()
    if assessment.blocker:
        return f"Nothing was written. {assessment.blocker} Tell your user."
    return None


def _decision(store: Store, request: EditRequest, answer: Answer) -> HookDecision:
    if answer.state == "approved" and not answer.is_for_other_call(request.call_id):
        return HookDecision("allow")
    if answer.state == "pending" and not answer.freeze:
        no_app = NO_APP.format(root=store.root)
        return HookDecision("deny", STILL_PENDING if app_is_open(store.data) else no_app)
    is_decided = not answer.plan.waiting and answer.state != "approved"
    if (review := answer.plan.review) and is_decided:
        store.reviews.set_delivered(review.id)
    return HookDecision("deny", refusals.about_held_edit(answer))
