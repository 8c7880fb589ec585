"""An approval that the agent's own tool writes: handed over, then compared with the tree."""

import time
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Literal

from axiom_tui.engine.write import export, log
from axiom_tui.engine.write.attributes import replaced_files
from axiom_tui.engine.write.change_set import ChangeSet
from axiom_tui.engine.write.commit import folders_of
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.past import find_content, likely_folders
from axiom_tui.engine.write.sealing import seal_changes
from axiom_tui.engine.write.swap import load_expected
from axiom_tui.model import clock
from axiom_tui.model.change import Change, Version, image_of
from axiom_tui.model.decision import AUTOMATIC, Actor, Decision
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Operation
from axiom_tui.model.turn import Origin
from axiom_tui.model.wording import some
from axiom_tui.review.state.lifecycle import origin_of, review_again, writing
from axiom_tui.review.state.plan_state import (
    PlanState,
    paths_not_as_planned,
    plan_state_of,
    tree_of,
)
from axiom_tui.review.state.resealing import seal_stamp
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.foreign import import_foreign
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


def hand_over(store: Store, change_set: ChangeSet, review: Review, context: WriteContext) -> bool:
    """False if no hook takes it: then the gate must write the plan itself."""
    digest, changes = review.digest, change_set.changes
    if review.origin or not _hook_waits(store, digest):  # a tool writes only its own edit
        return False
    with store.copies.keeping() as keep:
        for path, before, after in changes:
            if before:
                keep(before.sha256, load_expected(store.tree, path, before))
            if after:
                keep(after.sha256, change_set.content(path, after))
    replaced = replaced_files(store.tree, changes).items()
    attributes = {path: file.attributes for path, file in replaced if not file.attributes.is_plain}
    with store.database.transaction(durable=True):
        folders = folders_of(store.tree, changes)
        handed = log.begin(store, change_set, context, folders, attributes, "handed")
        store.reviews.move(review.id, "approved")
    deadline = time.monotonic() + _TAKING_SECONDS
    while _is_offered(store, review) and _hook_waits(store, digest) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    with store.database.transaction():
        withdrawn = store.reviews.withdraw_offer(review.id)
        if withdrawn:
            store.operations.move(handed.id, "abandoned")
    return not withdrawn


def take(store: Store, plan: PlanState, call_id: str) -> bool:
    """For the hook: whether the tool may write now, which is only onto the tree that was seen."""
    review, handed = plan.open_review, handed_write(store, plan.digest)
    if review is None or handed is None or store.decisions.freeze():
        return False
    approved_on = {change.path: change.before for change in store.changes.of(handed.id)}
    if tree_of(store, plan.require_bundle()) != approved_on:
        return False
    return store.reviews.take_approval(review.id, call_id)


def withdraw(store: Store, digest: str) -> None:
    """The plan waits again. An approval is used once, so it needs a new one."""
    with store.database.transaction():
        review, handed = store.reviews.latest(digest), handed_write(store, digest)
        if handed:
            store.operations.move(handed.id, "abandoned")
        if review and handed:
            store.reviews.move(review.id, "pending")


def handed_write(store: Store, digest: str) -> Operation | None:
    return next(reversed(store.operations.under_way("handed", digest)), None)


def handoffs_on(store: Store, paths: Iterable[str]) -> list[Review]:
    """The approvals that a tool has yet to write to any of these files."""
    wanted = set(paths)
    return [review for review, handed in _handed_over(store) if wanted & _paths_of(store, handed)]


def is_fresh(store: Store, review: Review) -> bool:
    """Whether it was approved so lately that its tool may be writing right now."""
    handed = handed_write(store, review.digest)
    return handed is not None and time.time() - clock.epoch_seconds(handed.at) < QUIET_SECONDS


def is_on_disk(store: Store, plan: PlanState) -> bool:
    return not paths_not_as_planned(store, plan.require_bundle())


def record_unapproved(store: Store, review: Review) -> bool:
    """Most agents go on to write if their hook is killed. Journal that, so it can be undone."""
    # A refusal that the hook has passed on has stopped the tool.
    refused_unheard = review.state in ("rejected", "dismissed") and not review.delivered
    if review.state != "pending" and not refused_unheard:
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
            review = review_again(store, review)
        _diverge(store, review, None, changes)
        store.reviews.set_delivered(review.id)
    return True


def reconcile_handoffs(store: Store, paths: Iterable[str] = (), word: ToolReport = "none") -> None:
    """Log what tools have written. `word` holds for the approvals that touch `paths`."""
    if due := _due(store, set(paths), word):
        with writing(store, due[0][0].digest, WriteContext(AUTOMATIC)):
            _reconcile(store, set(paths), word)


def reconcile_under_the_lock(store: Store, changed: Iterable[str]) -> None:
    """For a scan. A tool that has only just been allowed may be half way, and is left alone."""
    handed = _handed_over(store)
    paths = set(changed) if handed else set()
    busy = {
        path
        for review, each in handed
        if is_fresh(store, review)
        for path in _paths_of(store, each)
    }
    _reconcile(store, paths - busy, "written")


def paths_being_written(store: Store) -> set[str]:
    """By a tool that was allowed to, or by a write of ours that awaits its recovery."""
    operations = [each for _, each in _handed_over(store)] + store.operations.under_way("writing")
    return {path for each in operations for path in _paths_of(store, each)}


def divert(store: Store, review: Review, written: Operation) -> None:
    """The tool has written other files than the approved ones, as the scanner has recorded."""
    with store.database.transaction():
        if handed := handed_write(store, review.digest):
            store.operations.move(handed.id, "abandoned")
            store.reviews.close(
                review.id, "diverged", seal_stamp(store, review.digest), written.digest
            )


def require_no_handoff(store: Store, paths: Iterable[str], own_digest: str = "") -> None:
    """Before a write of ours, under the lock: no tool may be about to write the same files."""
    wanted = set(paths)
    _reconcile(store, wanted, "written")
    for review, handed in _handed_over(store):
        if review.digest != own_digest and (shared := wanted & _paths_of(store, handed)):
            message = (
                f"{handed.name} is approved, and the agent's tool has yet to write "
                f"{some(sorted(shared))}. Wait for that, or dismiss it."
            )
            raise AxiomError(Code.CONFLICT, message)


def _reconcile(store: Store, paths: set[str], word: ToolReport) -> None:
    for review, handed in _due(store, paths, word):
        approved = store.changes.of(handed.id)
        actual = _as_on_disk(store, approved)
        if _is_as_approved(actual, approved) and handed.decision:
            written = ChangeSet(review.digest, actual, partial(find_content, store, review.digest))
            with store.database.transaction(durable=True):
                import_foreign(store)
                operation = _log_written(store, written, handed.decision, handed, handed.origin)
            _export(store, operation)
        elif _moved(actual):
            _diverge(store, review, handed, _moved(actual))
        else:
            withdraw(store, review.digest)


def _due(store: Store, paths: set[str], word: ToolReport) -> list[tuple[Review, Operation]]:
    return [
        (review, handed)
        for review, handed in _handed_over(store)
        if _is_due(store, handed, word if paths & _paths_of(store, handed) else "none")
    ]


def _is_due(store: Store, handed: Operation, word: ToolReport) -> bool:
    approved = store.changes.of(handed.id)
    actual = _as_on_disk(store, approved)
    if word == "failed" or _is_as_approved(actual, approved):
        return True
    approved_at = clock.epoch_seconds(handed.at)
    if not _moved(actual):  # some editors save only after they have reported the write
        return time.time() - approved_at > LAPSE_SECONDS
    stat_keys = (store.tree.stat_key(change.path) for change in actual)
    changed_at = max([approved_at, *(each[3] / 1e9 for each in stat_keys if each)])
    return word == "written" or time.time() - changed_at > QUIET_SECONDS


def _diverge(store: Store, review: Review, handed: Operation | None, changes: list[Change]) -> None:
    """What was really written becomes an operation of its own, by nobody's decision."""
    with store.copies.keeping() as keep:
        for path, _, after in changes:
            if after:
                keep(after.sha256, load_expected(store.tree, path, after))
    name = store.bundles.load(review.digest).manifest.name
    occasion = f"in place of the approved {name}" if handed else f"while {name} had no approval"
    intent = f"What the agent's tool wrote {occasion}."
    written = seal_changes(
        f"as-written-{name}", intent, changes, partial(find_content, store, None)
    )
    context = WriteContext(Actor(review.agent or "auto", "auto"))
    with context.deciding(store, "diverge", written.digest, changes) as decision:
        operation = _log_written(store, written, decision, handed, origin_of(store, review))
        store.reviews.set_successor(review.id, written.digest)
        store.reviews.move(review.id, "diverged")
    _export(store, operation)


def _log_written(
    store: Store, written: ChangeSet, decision: Decision, handed: Operation | None, origin: Origin
) -> Operation:
    folders, attributes = likely_folders(written.changes), {}
    if handed:
        store.operations.move(handed.id, "abandoned")
        folders = store.changes.folders(handed.id) or folders
        attributes = store.changes.attributes([handed.id])
    operation = log.add(store, written, decision, folders, attributes, origin=origin)
    log.finish(store, operation)
    return operation


def _export(store: Store, operation: Operation) -> None:
    export.restock_backups(store, operation.id)
    with suppress(OSError, AxiomError):  # the next write does it again
        export.catch_up(store)


def _handed_over(store: Store) -> list[tuple[Review, Operation]]:
    found = []
    for handed in store.operations.under_way("handed"):
        review = store.reviews.latest(handed.digest or "")
        if review and review.is_handed and handed.decision and handed.decision.review == review.id:
            found.append((review, handed))
    return found


def _paths_of(store: Store, operation: Operation) -> set[str]:
    return {change.path for change in store.changes.of(operation.id)}


def _as_on_disk(store: Store, approved: list[Change]) -> list[Change]:
    return [change._replace(after=_readable(store, change.path)) for change in approved]


def _readable(store: Store, path: str) -> Version | None:
    with suppress(OSError, AxiomError):
        return store.tree.current(path)
    return None


def _hook_waits(store: Store, digest: str) -> bool:
    return any(each.digest == digest and each.writes for each in waiters(store.data))


def _is_offered(store: Store, review: Review) -> bool:
    now = store.reviews.get(review.id)
    return now is not None and now.is_handed and now.taken_by is None


def _is_as_approved(actual: list[Change], approved: list[Change]) -> bool:
    """A new file gets its permission bits from the tool's umask."""
    for (_, before, now), (_, _, wanted) in zip(actual, approved, strict=True):
        if image_of(now) != image_of(wanted):
            return False
        if now and wanted and (now != wanted if before else now.executable != wanted.executable):
            return False
    return True


def _moved(changes: list[Change]) -> list[Change]:
    return [change for change in changes if change.before != change.after]
