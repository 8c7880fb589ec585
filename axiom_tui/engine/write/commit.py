"""The two-phase apply. The caller holds the lock and has prepared and checked the plan."""

import os
from contextlib import suppress
from typing import NamedTuple

from axiom_tui.engine.write import restore, results
from axiom_tui.engine.write.backups import retire_backup
from axiom_tui.engine.write.context import Progress, WriteContext
from axiom_tui.engine.write.finalize import finalize_or_leave, steps_of
from axiom_tui.engine.write.prepare import Prepared
from axiom_tui.engine.write.swap import load_expected, swap
from axiom_tui.model import clock
from axiom_tui.model.change import Change
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.journal import ApplyResult, Journal
from axiom_tui.model.wording import some
from axiom_tui.store.fs.atomic import Batch, TempFile
from axiom_tui.store.store import Store

# Every checkpoint rewrites the whole journal, so their number must not grow with the plan.
_FEWEST_STEPS_A_CHECKPOINT = 32
_MOST_CHECKPOINTS = 8


class _PendingRecords(NamedTuple):
    """What an apply will publish, written ahead so that it shares one wait for the disk."""

    committing: TempFile
    committed: TempFile
    marker: TempFile


def commit(store: Store, prepared: Prepared, context: WriteContext) -> ApplyResult:
    """Write the plan wholly or not at all. Raises only while the tree is still untouched.

    Each call below is on disk before the next begins. docs/internals/storage.md says why.
    """
    digest = prepared.bundle.manifest_digest
    journal = Journal(
        manifest_digest=digest,
        phase="committing",
        steps=steps_of(prepared.bundle, prepared.write.changes),
        started_at=clock.now(),
        pid=os.getpid(),
    )
    committed = _with_done(journal, prepared.write.changes).in_phase("committed")
    result = results.committed(store, committed)
    try:
        with Batch(store.tree) as batch:
            _lay_out(store, prepared, context.progress, batch)
            records = _PendingRecords(
                store.journals.write_temp_file(journal, batch),
                store.journals.write_temp_file(committed, batch),
                store.journals.write_temp_marker(result, batch),
            )
        context.record(store, "approve", digest, prepared.write, journal.started_at)
    except Exception:
        _abandon(store, digest)
        raise
    moved: list[Change] = []
    try:
        store.journals.move_in(records.committing)
        _swap_all(store, prepared, journal, context.progress, moved)
        # This fails if we slept past the lock's minute and another process undid the apply.
        store.journals.move_in(records.committed)
    except Exception as error:
        return _undo(store, prepared, _with_done(journal, moved), moved, coded(error))
    finalize_or_leave(store, digest, committed, records.marker)
    return result


def _lay_out(store: Store, prepared: Prepared, progress: Progress, batch: Batch) -> None:
    """Phase one: the new versions, the old ones and our copies of both."""
    bundle, changes = prepared.bundle, prepared.write.changes
    digest = bundle.manifest_digest
    staged, backed_up = restore.staging(store, digest), restore.backups(store, digest)
    retire_backup(store, digest)
    store.tree.remove_all(backed_up.folder)
    store.tree.remove_all(staged.folder)
    store.journals.flag(digest, batch)
    store.tree.make_folder(staged.folder)
    store.bundles.keep(bundle, batch)
    for done, (path, before, after) in enumerate(changes):
        progress("Keeping copies", done, len(changes))
        versions = {}
        if before:
            versions[before.sha256] = load_expected(store.tree, path, before)
            backed_up.set_aside(path, versions[before.sha256], before, batch)
        if after:
            versions[after.sha256] = prepared.contents[path]
            batch.stage(staged.place(path), versions[after.sha256], after.mode)
        store.copies.keep(versions, batch)


def _with_done(journal: Journal, changes: list[Change]) -> Journal:
    paths = {change.path for change in changes}
    steps = [step.model_copy(update={"done": step.path in paths}) for step in journal.steps]
    return journal.model_copy(update={"steps": steps})


def _swap_all(
    store: Store, prepared: Prepared, journal: Journal, progress: Progress, moved: list[Change]
) -> None:
    """Phase two."""
    changes = prepared.write.changes
    staged = restore.staging(store, journal.manifest_digest)
    between_checkpoints = max(_FEWEST_STEPS_A_CHECKPOINT, len(changes) // _MOST_CHECKPOINTS)
    with Batch(store.tree) as batch:
        for index, change in enumerate(changes):
            progress("Writing", index, len(changes))
            if index and index % between_checkpoints == 0:
                store.journals.save(_with_done(journal, moved))
            swap(change, staged, batch, moved)


def _undo(
    store: Store, prepared: Prepared, journal: Journal, moved: list[Change], cause: AxiomError
) -> ApplyResult:
    digest = journal.manifest_digest
    try:
        on_disk = store.journals.load(digest)
        if not moved and (on_disk is None or on_disk.started_at != journal.started_at):
            _abandon(store, digest)
            return results.failure(store, digest, cause)
        if on_disk and on_disk.phase == "rolled-back":
            return _overtaken(store, digest, moved)
        if on_disk and on_disk.phase == "committed":
            store.journals.save(journal.in_phase("rolling-back"))
        changes = restore.way_back_from(store, moved)
        rescued = restore.rescue(store, restore.edits_among(changes, prepared.write))
        restore.stock(store, prepared.bundle, changes, restore.backups(store, digest))
        restore.restore(changes, restore.backups(store, digest))
    except Exception as error:
        with suppress(OSError, AxiomError):
            store.chain.append(journal, "failed", clock.now())
        message = (
            f"{cause} Undoing the apply failed too: {coded(error)} "
            "The tree is part old, part new until you run `axiom-tui recover`."
        )
        return results.failure(store, digest, AxiomError(Code.ROLLBACK, message))
    # The tree is old again. On a full disk, the journal says so only at the next recovery.
    with suppress(OSError, AxiomError):
        restore.remove_empty_dirs(store, prepared.write)
        store.journals.save(journal.in_phase("rolled-back"))
        finalize_or_leave(store, digest, journal.in_phase("rolled-back"))
    if rescued:
        message = f"{cause} What was edited meanwhile is kept in {some([*rescued.values()])}."
        cause = AxiomError(cause.code, message, cause.path, **cause.details)
    return results.failure(store, digest, cause, status="rolled-back")


def _overtaken(store: Store, digest: str, moved: list[Change]) -> ApplyResult:
    """Another process took our silent lock and undid the apply. The files are now its business.

    It removed what we had staged, so all that we can have done since is to delete.
    """
    lost = [c.reversed() for c in moved if c.after is None and not store.tree.exists(c.path)]
    staging_dir = restore.backups(store, digest)
    restore.stock(store, store.bundles.load(digest), lost, staging_dir)
    restore.restore(lost, staging_dir)
    message = "The apply stood still for over a minute, and another process undid it. Try again."
    return results.failure(store, digest, AxiomError(Code.LOCKED, message), status="rolled-back")


def _abandon(store: Store, digest: str) -> None:
    with suppress(OSError, AxiomError):
        finalize_or_leave(store, digest, store.journals.load(digest))
