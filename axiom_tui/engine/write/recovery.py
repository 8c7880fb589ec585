"""Settling what a crash cut off: an apply is undone, and a rollback is completed."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from axiom_tui.engine.write import export, log
from axiom_tui.engine.write.batch import batch_being_written
from axiom_tui.engine.write.branch import BRANCH_NOTE
from axiom_tui.engine.write.change_set import ChangeSet
from axiom_tui.engine.write.commit import commit, edits_among, rescue, staging_dirs
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.past import (
    bundle_behind,
    changes_of,
    find_content,
    foreign_changes,
    likely_folders,
)
from axiom_tui.engine.write.swap import versions_now
from axiom_tui.model.change import Change, keeping_later_chmod
from axiom_tui.model.decision import AUTOMATIC
from axiom_tui.model.digests import short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.journal import Journal
from axiom_tui.model.operation import CHAIN_STATES, Operation, Undo
from axiom_tui.store.axiom.lock import lock_holder
from axiom_tui.store.foreign import has_foreign_interruption, import_foreign
from axiom_tui.store.fs.atomic import Batch
from axiom_tui.store.store import Store
from axiom_tui.store.tempfiles import sweep_if_due

_BEFORE_A_WRITE = WriteContext(AUTOMATIC, "Interrupted; undone before the next write.")


@dataclass(frozen=True)
class Interruption:
    """A write that never ended, and what recovery would do about it."""

    digest: str
    operation: Operation | None
    """None for a write by AXIOM itself."""
    journal: Journal | None
    attempted: list[Change]
    changes: list[Change]

    @property
    def edited(self) -> list[Change]:
        """The changes that replace something written after the crash."""
        return edits_among(self.changes, self.attempted)


@dataclass(frozen=True)
class Recovered:
    digest: str
    restored: list[str]
    rescued: dict[str, str]
    """For each file edited since the crash, where that edit is now."""


def examine(store: Store, digest: str) -> Interruption | None:
    """None if no write of this digest is unsettled. Writes nothing to the project.

    For a member of a batch, that is the write of the whole batch.
    """
    if batch := batch_being_written(store, store.reviews.latest(digest)):
        digest = batch.digest or ""
    if has_foreign_interruption(store, digest):
        journal = store.journals.load(digest)
        return _examine_foreign(store, journal) if journal else None
    writing = store.operations.under_way("writing", digest)
    operation = next((each for each in writing if each.event != "recovered"), None)
    if operation is None:
        return None
    attempted, journal = store.changes.of(operation.id), store.journals.find(digest)
    if journal and journal.started_at != operation.started_at:
        journal = None
    if _has_ended(store, operation, journal):
        changes = []
    elif operation.event == "applied":
        changes = _way_back(store, digest, attempted, done=set())
    else:
        applied = [change.reversed() for change in attempted]
        changes = _way_back(store, digest, applied, done={change.path for change in applied})
    return Interruption(digest, operation, journal, attempted, changes)


def recover(store: Store, interruption: Interruption, context: WriteContext) -> Recovered:
    """The caller holds the lock."""
    digest, operation, journal = interruption.digest, interruption.operation, interruption.journal
    for earlier in store.operations.under_way("writing", digest):
        if earlier.event == "recovered":
            log.abandon(store, earlier)
    if _settle_without_writing(store, interruption):
        export.catch_up(store, digest)
        return Recovered(digest, [], {})
    with Batch(store.tree) as batch:  # the killed writer may not have synced what it had done
        for change in interruption.attempted:
            batch.changed(change.path)
    rescued = rescue(store, interruption.edited)
    change_set = ChangeSet(digest, interruption.changes, partial(find_content, store, digest))
    if operation:
        change_set = replace(change_set, event="recovered", about=operation.subject)
    elif journal:
        change_set = _recovering_foreign(store, change_set, journal, interruption.attempted)
    commit(store, change_set, context, partial(_finish, interruption))
    return Recovered(digest, change_set.paths, rescued)


def finish_interrupted(store: Store) -> list[str]:
    """Settle our own interrupted writes, and give the digests of anyone else's.

    A journal that no decision of ours stands behind could have been planted, so a person must
    ask for its recovery. One that is corrupt is skipped. The caller holds the lock.
    """
    import_foreign(store)
    if store.data.stat_key(BRANCH_NOTE):
        from axiom_tui.engine.write.branch.attempt import settle_killed_attempt  # seldom needed

        settle_killed_attempt(store)
    for operation in reversed(store.operations.under_way("writing")):
        if operation.event == "recovered":
            log.abandon(store, operation)
    ours = store.operations.digests_being_written()
    unsettled, foreign = sorted(ours | store.journals.in_flight()), []
    for digest in unsettled:
        try:
            interruption = examine(store, digest)
        except AxiomError as error:
            if error.code != Code.JOURNAL_CORRUPT:
                raise
            continue
        if interruption is None:
            continue
        if interruption.operation or _was_only_staged(interruption.journal):
            recover(store, interruption, _BEFORE_A_WRITE)
        else:
            foreign.append(digest)
    if unsettled or store.operations.unexported():
        export.catch_up(store)
    sweep_if_due(store.data)
    return foreign


def others_interruptions(store: Store) -> list[str]:
    """The digests that `require_recovered` would refuse over, found without the lock."""
    found = []
    for digest in sorted(store.journals.in_flight()):
        journal = store.journals.find(digest)
        if journal and not _was_only_staged(journal):
            with suppress(AxiomError):
                if has_foreign_interruption(store, digest):
                    found.append(bundle_behind(store, journal).manifest_digest)
    return [] if found and lock_holder(store.tree) else found


def require_recovered(store: Store) -> None:
    if foreign := finish_interrupted(store):
        raise needs_recovery(foreign)


def needs_recovery(digests: list[str]) -> AxiomError:
    message = (
        f"The apply of {short(digests[0])} was interrupted, so the tree is part old, part new. "
        "Recover first: press R in the app, or run `axiom-tui recover`."
    )
    return AxiomError(Code.ROLLBACK, message, interrupted=digests)


def _examine_foreign(store: Store, journal: Journal) -> Interruption:
    digest, bundle = journal.manifest_digest, bundle_behind(store, journal)
    apply = _standing_apply(store, journal)
    attempted = changes_of(store, apply) if apply else foreign_changes(store, bundle, journal)
    done = {step.path for step in journal.steps if step.done}
    changes = [] if _was_only_staged(journal) else _way_back(store, digest, attempted, done)
    return Interruption(digest, None, journal, attempted, changes)


def _standing_apply(store: Store, journal: Journal) -> Operation | None:
    """The apply that AXIOM had begun to roll back, if that is what the journal tells of."""
    import_foreign(store)
    apply = store.operations.standing(journal.manifest_digest)
    is_the_same = apply and journal.started_at <= apply.at
    return apply if journal.phase == "rolling-back" and is_the_same else None


def _recovering_foreign(
    store: Store, change_set: ChangeSet, journal: Journal, attempted: list[Change]
) -> ChangeSet:
    """AXIOM's unfinished apply gets an entry first, for the recovery to be about."""
    change_set = replace(change_set, event="recovered", bundle=bundle_behind(store, journal))
    if apply := _standing_apply(store, journal):
        return replace(change_set, about=apply.id, undo=Undo([apply.id]))
    with store.database.transaction():
        attempt = store.operations.add(
            "applied",
            journal.started_at,
            "abandoned",
            digest=change_set.digest,
            files=len(attempted),
            started_at=journal.started_at,
        )
        store.changes.add(attempt, attempted, likely_folders(attempted))
    return replace(change_set, about=attempt)


def _settle_without_writing(store: Store, interruption: Interruption) -> bool:
    """If the write had ended, or had not begun."""
    operation, journal = interruption.operation, interruption.journal
    if operation is None:
        if _was_only_staged(journal):
            store.journals.remove(interruption.digest)
        return _was_only_staged(journal)
    if _has_ended(store, operation, journal):
        stood = journal and journal.phase == CHAIN_STATES[operation.event]
        if stood and not _was_overtaken(store, operation):
            log.finish(store, operation)
        else:
            log.abandon(store, operation)
        return True
    untouched = len(interruption.attempted) if operation.event == "rolled-back" else 0
    if len(interruption.changes) == untouched and not (journal and journal.unfinished):
        log.abandon(store, operation)
        return True
    return False


def _has_ended(store: Store, operation: Operation, journal: Journal | None) -> bool:
    """Our last journal is written once every file is on the disk. So is AXIOM's."""
    endings = ("committed", "rolled-back") if operation.event == "applied" else ("rolled-back",)
    return bool(journal and journal.phase in endings) or _was_overtaken(store, operation)


def _was_overtaken(store: Store, operation: Operation) -> bool:
    latest = store.operations.latest(operation.digest or "")
    return latest is not None and latest.id > operation.id


def _finish(interruption: Interruption, store: Store, recovery: Operation) -> bool:
    """The interrupted write and its recovery are settled in one step."""
    operation = interruption.operation
    if operation and operation.event == "rolled-back":
        # The rollback stays the decision of whoever began it, and has the number and the line.
        return log.finish(store, operation) and store.operations.move(recovery.id, "done")
    if operation:
        log.abandon(store, operation)
    if not recovery.undoes and (review := store.reviews.latest(interruption.digest)):
        store.reviews.close(review.id, "rolled-back")
    return log.finish(store, recovery)


def _was_only_staged(journal: Journal | None) -> bool:
    return journal is not None and journal.phase == "staged"


def _way_back(store: Store, digest: str, applied: list[Change], done: set[str]) -> list[Change]:
    """The changes that undo as much of an apply as it got to. Other files are left alone."""
    staged, _ = staging_dirs(store, digest, "applied")
    # A staged file that is still there proves that its change was never made.
    reached = [
        change
        for change in applied
        if change.path in done or not change.after or staged.has_given_up(change.path)
    ]
    changes, now = [], versions_now(store.tree, [change.path for change in reached])
    for change in reached:
        present = now[change.path]
        was_made_again = not change.after and present and change.path not in done
        wanted = keeping_later_chmod(change, present)
        if present != wanted and not was_made_again:
            changes.append(Change(change.path, present, wanted))
    return changes
