"""The two-phase apply. The caller holds the lock and has prepared and checked the plan."""

import os
from contextlib import suppress

from axiom_tui.engine import restore, results
from axiom_tui.engine.backups import retire_backup
from axiom_tui.engine.finish import finish_or_leave
from axiom_tui.engine.mandate import Mandate, Progress
from axiom_tui.engine.past import backup_path
from axiom_tui.engine.prepare import Prepared
from axiom_tui.engine.swap import load_expected, swap
from axiom_tui.model import clock
from axiom_tui.model.change import image_of
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.journal import ApplyResult, Journal, Step
from axiom_tui.model.wording import some
from axiom_tui.store.durable import Batch
from axiom_tui.store.store import Store

# Every checkpoint rewrites the whole journal, so their number must not grow with the plan.
_FEWEST_STEPS_A_CHECKPOINT = 32
_MOST_CHECKPOINTS = 8


def commit(store: Store, prepared: Prepared, mandate: Mandate) -> ApplyResult:
    """Write the plan wholly or not at all. Raises only while the tree is still untouched."""
    digest = prepared.bundle.manifest_digest
    try:
        _lay_out(store, prepared, mandate.progress)
        decision = mandate.record(store, "approve", digest, prepared.write)
    except Exception:
        _abandon(store, digest)
        raise
    journal = Journal(
        manifest_digest=digest,
        phase="committing",
        steps=_steps(prepared),
        started_at=decision.at,
        pid=os.getpid(),
    )
    try:
        store.journals.save(journal)
        _swap_all(store, prepared, journal, mandate.progress)
        store.journals.save(journal.in_phase("committed"))
    except Exception as error:
        return _undo(store, prepared, journal, coded(error))
    finish_or_leave(store, digest, journal.in_phase("committed"))
    return results.committed(store, journal)


def _lay_out(store: Store, prepared: Prepared, progress: Progress) -> None:
    """Phase one: put the new versions, the old ones and our copies of both on disk."""
    bundle, changes = prepared.bundle, prepared.write.changes
    digest = bundle.manifest_digest
    staged, backed_up = restore.staging(store, digest), restore.backups(store, digest)
    retire_backup(store, digest)
    store.tree.remove_all(backed_up.folder)
    store.tree.remove_all(staged.folder)
    with Batch(store.tree) as batch:
        store.journals.flag(digest, batch)
        if not store.bundles.holds(bundle):
            store.bundles.save(bundle, batch)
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


def _steps(prepared: Prepared) -> list[Step]:
    digest, artifacts = prepared.bundle.manifest_digest, prepared.bundle.manifest.artifacts
    return [
        Step(
            path=change.path,
            op=artifact.op,
            done=False,
            backup=backup_path(digest, change.path) if change.before else None,
            pre_image=image_of(change.before),
            post_image=artifact.sha256,
        )
        for artifact, change in zip(artifacts, prepared.write.changes, strict=True)
    ]


def _swap_all(store: Store, prepared: Prepared, journal: Journal, progress: Progress) -> None:
    """Phase two. `journal.steps` is kept true, so that an undo knows how far this got."""
    changes = prepared.write.changes
    staged = restore.staging(store, journal.manifest_digest)
    between_checkpoints = max(_FEWEST_STEPS_A_CHECKPOINT, len(changes) // _MOST_CHECKPOINTS)
    with Batch(store.tree) as batch:
        for index, change in enumerate(changes):
            progress("Writing", index, len(changes))
            if index and index % between_checkpoints == 0:
                store.journals.save(journal)
            swap(change, staged, batch)
            journal.steps[index] = journal.steps[index].model_copy(update={"done": True})


def _undo(store: Store, prepared: Prepared, journal: Journal, cause: AxiomError) -> ApplyResult:
    digest = journal.manifest_digest
    try:
        on_disk = store.journals.find(digest)
        if on_disk is None or on_disk.started_at != journal.started_at:
            _abandon(store, digest)
            return results.failure(store, digest, cause)
        if on_disk.phase == "committed":
            store.journals.save(journal.in_phase("rolling-back"))
        changes = restore.way_back(store, journal, prepared.write)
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
    restore.remove_new_folders(store, prepared.write)
    # The tree is old again. On a full disk, the journal says so only at the next recovery.
    with suppress(OSError, AxiomError):
        store.journals.save(journal.in_phase("rolled-back"))
        finish_or_leave(store, digest, journal.in_phase("rolled-back"))
    if rescued:
        message = f"{cause} What was edited meanwhile is kept in {some([*rescued.values()])}."
        cause = AxiomError(cause.code, message, cause.path, **cause.details)
    return results.failure(store, digest, cause, status="rolled-back")


def _abandon(store: Store, digest: str) -> None:
    with suppress(OSError, AxiomError):
        finish_or_leave(store, digest, store.journals.load(digest))
