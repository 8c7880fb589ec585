"""An approval that the agent's own tool writes: handed over, then compared with the tree."""

import time
from collections.abc import Iterable
from typing import Literal

from axiom_tui.engine.compile.draft import File, compile_draft, draft_of
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.finalize import record_external_write
from axiom_tui.engine.write.prepare import Prepared
from axiom_tui.engine.write.swap import load_expected
from axiom_tui.model import clock
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.change import Change, image_of
from axiom_tui.model.decision import AUTOMATIC, Actor, ChangeSet, Decision
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wording import some
from axiom_tui.review.state.lifecycle import review_again, writing
from axiom_tui.review.state.plan_state import (
    PlanState,
    paths_not_as_planned,
    plan_state_of,
    tree_of,
)
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.fs.atomic import Batch
from axiom_tui.store.presence import waiters
from axiom_tui.store.store import Store

# An agent may still ask its own user after the hook has allowed the edit.
LAPSE_SECONDS = 600.0
# A tool that writes several files is not judged while it is half way.
QUIET_SECONDS = 5.0

_TAKING_SECONDS = 2.0
_POLL_SECONDS = 0.005

ToolReport = Literal["none", "written", "failed"]
"""What the agent's tool has said about its write."""


def hand_over(store: Store, prepared: Prepared, review: Review, context: WriteContext) -> bool:
    """False if no hook takes it: then the gate must write the plan itself."""
    digest = review.digest
    if review.origin or not _hook_waits(store, digest):  # a tool writes only its own edit
        return False
    _keep_copies(store, prepared)
    with store.database.transaction(durable=True):
        decision = context.record(store, "approve", digest, prepared.write)
        store.decisions.set_outcome(decision, "handed")
        store.reviews.move_handoff(review.id, None, "offered")
    deadline = time.monotonic() + _TAKING_SECONDS
    while _is_offered(store, review) and _hook_waits(store, digest) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    with store.database.transaction():
        withdrawn = store.reviews.move_handoff(review.id, "offered", None)
        if withdrawn:
            store.decisions.set_outcome(decision, "undone")
    return not withdrawn


def take(store: Store, plan: PlanState, call_id: str) -> bool:
    """For the hook: whether the tool may write now, which is only onto the tree that was seen."""
    review, handed = plan.open_review, handed_write(store, plan.digest)
    if review is None or handed is None or store.decisions.freeze():
        return False
    approved_on = {change.path: change.before for change in handed[1].changes}
    if tree_of(store, plan.require_bundle()) != approved_on:
        return False
    return store.reviews.take_handoff(review.id, call_id)


def withdraw(store: Store, digest: str) -> None:
    """The plan waits again. An approval is used once, so it needs a new one."""
    with store.database.transaction():
        review, handed = store.reviews.latest(digest), handed_write(store, digest)
        if review and handed and store.reviews.move_handoff(review.id, review.handoff, None):
            store.decisions.set_outcome(handed[0], "undone")


def handed_write(store: Store, digest: str) -> tuple[Decision, ChangeSet] | None:
    for decision in reversed(store.decisions.about(digest)):
        if decision.outcome == "handed" and (write := store.decisions.details(decision).write):
            return decision, write
    return None


def handoffs_on(store: Store, paths: Iterable[str]) -> list[Review]:
    """The approvals that a tool has yet to write to any of these files."""
    wanted, found = set(paths), []
    for review in _handed_over(store):
        summary = store.plan_index.summary(review.digest)
        if summary and not wanted.isdisjoint(summary.paths):
            found.append(review)
    return found


def is_fresh(store: Store, review: Review) -> bool:
    """Whether it was approved so lately that its tool may be writing right now."""
    handed = handed_write(store, review.digest)
    return handed is not None and time.time() - clock.epoch_seconds(handed[0].at) < QUIET_SECONDS


def is_on_disk(store: Store, plan: PlanState) -> bool:
    return not paths_not_as_planned(store, plan.require_bundle())


def record_unapproved(store: Store, review: Review) -> bool:
    """Most agents go on to write if their hook is killed. Journal that, so it can be undone."""
    # A refusal that the hook has passed on has stopped the tool.
    refused_unheard = review.closed_as in ("rejected", "dismissed") and not review.delivered
    if review.handoff or (review.closed_as and not refused_unheard):
        return False
    with writing(store, review.digest, WriteContext(AUTOMATIC)):
        plan, base = plan_state_of(store, review.digest), store.reviews.versions(review.id, "base")
        unwritten = plan.state in ("stale", "rejected", "dismissed")
        if not unwritten or plan.review != review or not is_on_disk(store, plan):
            return False
        tree = tree_of(store, plan.require_bundle())
        if base is None or base.keys() != tree.keys():
            return False
        changes = _moved([Change(path, base[path], now) for path, now in tree.items()])
        if refused_unheard:
            review = review_again(store, review, plan.journal)
        _diverge(store, review, None, ChangeSet(changes))
        store.reviews.set_delivered(review.id)
    return True


def reconcile_handoffs(store: Store, paths: Iterable[str] = (), word: ToolReport = "none") -> None:
    """Journal what tools have written. `word` holds for the approvals that touch `paths`."""
    if due := _due(store, set(paths), word):
        with writing(store, due[0][0].digest, WriteContext(AUTOMATIC)):
            _reconcile(store, set(paths), word)


def require_no_handoff(store: Store, paths: Iterable[str], own_digest: str = "") -> None:
    """Before a write of ours, under the lock: no tool may be about to write the same files."""
    wanted = set(paths)
    _reconcile(store, wanted, "written")
    for review in _handed_over(store):
        summary = store.plan_index.summary(review.digest)
        if summary and review.digest != own_digest and (shared := wanted & set(summary.paths)):
            message = (
                f"{summary.name} is approved, and the agent's tool has yet to write "
                f"{some(sorted(shared))}. Wait for that, or dismiss it."
            )
            raise AxiomError(Code.CONFLICT, message)


def _reconcile(store: Store, paths: set[str], word: ToolReport) -> None:
    for review, decision, write in _due(store, paths, word):
        bundle = store.bundles.load(review.digest)
        actual = _as_on_disk(store, bundle, write)
        if _images(actual) == _images(write.changes):
            record_external_write(store, bundle, actual, decision)
        elif _moved(actual):
            _diverge(store, review, decision, ChangeSet(_moved(actual), write.new_folders))
        else:
            withdraw(store, review.digest)


def _due(
    store: Store, paths: set[str], word: ToolReport
) -> list[tuple[Review, Decision, ChangeSet]]:
    due = []
    for review in _handed_over(store):
        if handed := handed_write(store, review.digest):
            decision, write = handed
            concerned = any(change.path in paths for change in write.changes)
            if _is_due(store, decision, write, word if concerned else "none"):
                due.append((review, decision, write))
    return due


def _is_due(store: Store, decision: Decision, write: ChangeSet, word: ToolReport) -> bool:
    actual = _as_on_disk(store, store.bundles.load(decision.digest), write)
    if word == "failed" or _images(actual) == _images(write.changes):
        return True
    approved_at = clock.epoch_seconds(decision.at)
    if not _moved(actual):  # some editors save only after they have reported the write
        return time.time() - approved_at > LAPSE_SECONDS
    stat_keys = (store.tree.stat_key(change.path) for change in actual)
    changed_at = max([approved_at, *(each[3] / 1e9 for each in stat_keys if each)])
    return word == "written" or time.time() - changed_at > QUIET_SECONDS


def _diverge(store: Store, review: Review, approval: Decision | None, written: ChangeSet) -> None:
    """What was really written becomes a plan of its own, applied by nobody's decision."""
    name = store.bundles.load(review.digest).manifest.name
    files = {
        path: after and File(load_expected(store.tree, path, after), after.executable)
        for path, _, after in written.changes
    }
    base = {change.path: change.before for change in written.changes}
    occasion = f"in place of the approved {name}" if approval else f"while {name} had no approval"
    intent = f"What the agent's tool wrote {occasion}."
    compiled = compile_draft(draft_of(f"as-written-{name}", intent, files, base))
    bundle = compiled.bundle
    with store.database.transaction(durable=True):
        store.plan_index.add([bundle])
        store.plan_index.add_plan(bundle.manifest_digest, compiled.sealed_plan)
        context = WriteContext(Actor(review.agent or "auto", "auto"))
        decision = context.record(store, "diverge", bundle.manifest_digest, written)
        store.decisions.set_outcome(decision, "undone")  # until its journal is there
    record_external_write(store, bundle, written.changes, decision)
    with store.database.transaction(durable=True):
        if approval:
            store.decisions.set_outcome(approval, "undone")
        store.reviews.set_successor(review.id, bundle.manifest_digest)
        store.reviews.move_handoff(review.id, review.handoff, "diverged")


def _keep_copies(store: Store, prepared: Prepared) -> None:
    with Batch(store.tree) as batch:
        for path, before, after in prepared.write.changes:
            if before:
                store.copies.keep({before.sha256: load_expected(store.tree, path, before)}, batch)
            if after:
                store.copies.keep({after.sha256: prepared.contents[path]}, batch)


def _handed_over(store: Store) -> list[Review]:
    return [each for each in store.reviews.undecided() if each.handoff in ("offered", "taken")]


def _as_on_disk(store: Store, bundle: Bundle, write: ChangeSet) -> list[Change]:
    tree = tree_of(store, bundle)
    return [change._replace(after=tree[change.path]) for change in write.changes]


def _hook_waits(store: Store, digest: str) -> bool:
    return any(each.digest == digest and each.writes for each in waiters(store.tree))


def _is_offered(store: Store, review: Review) -> bool:
    now = store.reviews.get(review.id)
    return now is not None and now.handoff == "offered"


def _images(changes: list[Change]) -> list[str]:
    return [image_of(change.after) for change in changes]


def _moved(changes: list[Change]) -> list[Change]:
    return [change for change in changes if image_of(change.before) != image_of(change.after)]
