"""Taking back an apply whose files are still as it left them."""

from contextlib import suppress
from dataclasses import dataclass

from axiom_tui.engine.write import restore
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.finalize import finalize_or_leave
from axiom_tui.engine.write.past import bundle_behind, find_content, write_of
from axiom_tui.engine.write.prepare import missing_folders, tree_moved
from axiom_tui.engine.write.swap import load_expected
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.change import Change, image_of
from axiom_tui.model.decision import ChangeSet, Inverse
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.journal import Journal
from axiom_tui.model.wording import some
from axiom_tui.store.fs.atomic import Batch
from axiom_tui.store.store import Store


@dataclass(frozen=True)
class Undo:
    """What taking back one apply would do to the tree as it is now."""

    bundle: Bundle
    journal: Journal
    applied: ChangeSet
    changes: list[Change]
    edits: list[Change]
    """What others did to the plan's files since: from the plan's version to today's."""

    def require_possible(self, store: Store) -> None:
        if edited := [edit.path for edit in self.edits]:
            raise edited_since(edited)
        for path, _, wanted in self.changes:
            if wanted and find_content(store, self.bundle, path, wanted.sha256) is None:
                raise restore.content_gone([path])


def edited_since(paths: list[str]) -> AxiomError:
    message = (
        f"{some(paths)} changed afterwards, and a rollback would lose that. "
        "Merge to keep those edits, or force to set them aside."
    )
    return tree_moved(message, "rollback", paths)


def plan_undo(store: Store, journal: Journal) -> Undo:
    bundle = bundle_behind(store, journal)
    applied = write_of(store, bundle, journal)
    changes, edits = [], []
    for change in applied.changes:
        now = store.tree.version(change.path)
        if image_of(now) != image_of(change.after):
            edits.append(Change(change.path, change.after, now))
        wanted = restore.keeping_later_chmod(change, now)
        if now != wanted:
            changes.append(Change(change.path, now, wanted))
    return Undo(bundle, journal, applied, changes, edits)


def roll_back(store: Store, undo: Undo, context: WriteContext) -> None:
    """Restore every file, or raise and leave the tree as it was. The caller holds the lock."""
    undo.require_possible(store)
    journal, digest = undo.journal, undo.journal.manifest_digest
    try:
        _lay_out(store, undo)
        phases = undo.applied.phases_reversed
        folders = missing_folders(store.tree, undo.changes)
        write = ChangeSet(undo.changes, folders, Inverse(phases) if phases else None)
        context.record(store, "rollback", digest, write)
    except Exception:
        finalize_or_leave(store, digest, journal)
        raise
    moved: list[Change] = []
    try:
        store.journals.save(journal.in_phase("rolling-back"))
        restore.restore(undo.changes, restore.backups(store, digest), context.progress, moved)
        restore.remove_empty_dirs(store, undo.applied)
        store.journals.save(journal.in_phase("rolled-back"))
    except Exception as error:
        raise _put_back(store, undo, moved, coded(error)) from error
    finalize_or_leave(store, digest, journal.in_phase("rolled-back"))


def _lay_out(store: Store, undo: Undo) -> None:
    """Refill AXIOM's backups, so that any recovery can finish, and set today's files aside."""
    digest = undo.journal.manifest_digest
    aside = restore.staging(store, digest)
    store.tree.remove_all(aside.folder)
    with Batch(store.tree) as batch:
        store.journals.flag(digest, batch)
        for path, now, _ in undo.changes:
            if now:
                aside.set_aside(path, load_expected(store.tree, path, now), now, batch)
    restore.stock(store, undo.bundle, undo.changes, restore.backups(store, digest))


def _put_back(store: Store, undo: Undo, moved: list[Change], cause: AxiomError) -> AxiomError:
    journal, digest = undo.journal, undo.journal.manifest_digest
    try:
        on_disk = store.journals.load(digest)
        if on_disk and on_disk.phase == "rolled-back":
            store.journals.save(journal.in_phase("rolling-back"))
        # A file that somebody has edited since it was restored stays theirs.
        still_ours = [c for c in moved if store.tree.version(c.path) == c.after]
        restore.restore([c.reversed() for c in still_ours], restore.staging(store, digest))
        if on_disk != journal:
            store.journals.save(journal)
    except Exception as error:
        message = (
            f"{cause} Returning to how things were failed too: {coded(error)} "
            "Run `axiom-tui recover` to finish the rollback."
        )
        return AxiomError(Code.ROLLBACK, message)
    with suppress(OSError, AxiomError):
        restore.stock(store, undo.bundle, undo.changes, restore.backups(store, digest))
    finalize_or_leave(store, digest, journal)
    return AxiomError(cause.code, f"Nothing was rolled back. {cause}", cause.path, **cause.details)
