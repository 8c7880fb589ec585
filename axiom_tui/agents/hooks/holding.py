"""Holding one edit until a person has decided, whichever agent asks and in whichever dialect."""

import time
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from axiom_tui.agents import feedback
from axiom_tui.model.change import image_of
from axiom_tui.model.digests import ABSENT
from axiom_tui.review.answers import Answer, answer_for, await_answer
from axiom_tui.review.assessment import assess
from axiom_tui.review.drafting import Draft, compile_draft
from axiom_tui.review.handoff import settle_handoffs
from axiom_tui.review.sealing import put_up_for_review
from axiom_tui.review.standing import Standing, standing_of, tree_of
from axiom_tui.review.workspace import Workspace
from axiom_tui.store import layout
from axiom_tui.store.presence import Waiter, app_is_open
from axiom_tui.store.store import Store

# An app that was opened before the project had a store needs a moment to show itself.
_APP_APPEARS_SECONDS = 2.0

_ALREADY_WRITTEN = (
    "The reviewer approved this edit, and it is already written. "
    "Do not repeat it. Read the file again and go on."
)
_STILL_PENDING = (
    "The edit is waiting for its reviewer, and nothing is written yet. "
    "Repeat exactly the same edit to keep waiting."
)
_NO_APP = (
    "Edits here need a person's approval, and the review app is not open. Nothing was written. "
    "Do not retry, and do not write the file another way. Stop, and ask your user to run "
    "`axiom-tui` in the project, where this edit is waiting."
)


class Request(NamedTuple):
    agent: str
    run: str
    fingerprint: str
    """The same whenever the agent repeats this call."""
    paths: Sequence[str]
    draft: Callable[[], Draft]
    """Works out the files. It may raise for a repeated call, so it runs only for a new one."""


class Ruling(NamedTuple):
    verdict: Literal["allow", "deny", "abstain"]
    """`allow` only after an approval. `abstain` leaves the call to the agent's own permissions."""
    message: str = ""


def hold_edit(workspace: Workspace, request: Request, seconds: float) -> Ruling:
    store, started = workspace.store, time.monotonic()
    grace = 0 if store.tree.signature(layout.DATABASE) else _APP_APPEARS_SECONDS
    settle_handoffs(store, request.paths, "written")
    plan = _asked_before(store, request) or _seal(store, request)
    if plan is None:
        return Ruling("abstain")
    if plan.state == "pending" and (objection := _objection(workspace, plan)):
        return Ruling("deny", objection)

    def nobody_will_answer() -> bool:
        return time.monotonic() - started >= grace and not app_is_open(store.tree)

    left = seconds - (time.monotonic() - started)
    waiter = Waiter(plan.digest, request.agent, writes=True)
    return _ruling(store, await_answer(store, waiter, left, nobody_will_answer))


def after_edit(store: Store, paths: Sequence[str], failed: bool) -> str:
    """Journal what the tool wrote. Returns what the model must be told, if anything."""
    settle_handoffs(store, paths, "failed" if failed else "written")
    for review in store.reviews.undecided():
        untold = review.handoff == "diverged" and not review.told
        summary = store.catalogue.summary(review.digest) if untold else None
        if summary and not set(paths).isdisjoint(summary.paths):
            store.reviews.set_told(review.id)
            return feedback.about_answer(answer_for(store, review.digest))
    return ""


def _asked_before(store: Store, request: Request) -> Standing | None:
    """The plan of the same call, if its answer is still to come or has not reached the agent."""
    review = store.reviews.for_request(request.fingerprint)
    if review is None or store.bundles.find(review.digest) is None:
        return None
    plan = standing_of(store, review.digest)
    if plan.review != review:
        return None
    if plan.state == "applied":
        return plan if review.handoff is None and _is_as_applied(store, plan) else None
    if plan.state in ("rejected", "dismissed"):
        return None if review.told else plan
    return plan if plan.state in ("pending", "approved") else None


def _is_as_applied(store: Store, plan: Standing) -> bool:
    bundle = plan.require_bundle()
    tree = tree_of(store, bundle)
    artifacts = bundle.manifest.artifacts
    return all(image_of(tree[each.path]) == (each.sha256 or ABSENT) for each in artifacts)


def _seal(store: Store, request: Request) -> Standing | None:
    """None if the edit changes nothing."""
    compiled = compile_draft(request.draft())
    manifest, digest = compiled.bundle.manifest, compiled.bundle.manifest_digest
    base = manifest.base
    if all(base[each.path] == (each.sha256 or ABSENT) for each in manifest.artifacts):
        return None
    for review in store.reviews.undecided():
        if review.handoff and review.run == request.run and review.digest != digest:
            # The agent has moved on, so an approved edit of these files will never be written.
            settle_handoffs(store, request.paths, "failed")
    put_up_for_review(store, compiled, request.agent, request.run, request.fingerprint)
    return standing_of(store, digest, compiled.bundle)


def _objection(workspace: Workspace, plan: Standing) -> str | None:
    assessment = assess(workspace, plan)
    if assessment.report and assessment.report.verdict == "fail":
        return feedback.about_findings(assessment.report.findings)
    if assessment.obstacle:
        return f"Nothing was written. {assessment.obstacle} Tell your user."
    return None


def _ruling(store: Store, answer: Answer) -> Ruling:
    if answer.state == "approved":
        return Ruling("allow")
    if answer.state == "pending":
        return Ruling("deny", _STILL_PENDING if app_is_open(store.tree) else _NO_APP)
    if review := answer.standing.review:
        store.reviews.set_told(review.id)
    if answer.state == "applied":
        return Ruling("deny", _ALREADY_WRITTEN)
    return Ruling("deny", feedback.about_answer(answer))
