"""Putting old versions back: the part that rollback, recovery and a failed apply share."""

import os

from axiom_tui.engine.write.context import Progress, unwatched
from axiom_tui.engine.write.past import find_content
from axiom_tui.engine.write.swap import StagingDir, load_expected, swap
from axiom_tui.model import clock
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.change import Change, Version, image_of
from axiom_tui.model.decision import ChangeSet
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.journal import Journal, Step
from axiom_tui.model.wording import some
from axiom_tui.store import layout
from axiom_tui.store.fs.atomic import Batch
from axiom_tui.store.fs.tree import folder_of
from axiom_tui.store.store import Store


def backups(store: Store, digest: str) -> StagingDir:
    return StagingDir(store.tree, layout.named(layout.BACKUPS, digest))


def staging(store: Store, digest: str) -> StagingDir:
    return StagingDir(store.tree, layout.named(layout.STAGING, digest))


def way_back(store: Store, journal: Journal, write: ChangeSet) -> list[Change]:
    """The changes that undo what an unfinished journal got to. Other files are left alone."""
    staged = staging(store, journal.manifest_digest)
    changes = []
    for step, change in zip(journal.steps, write.changes, strict=True):
        try:
            now = store.tree.version(step.path)
        except AxiomError as error:  # a link or a folder is in the way
            if step.done or (error.code == Code.SYMLINK_IN_PATH and not _waits(change, staged)):
                raise
            continue
        wanted = keeping_later_chmod(change, now)
        if now != wanted and _landed(step, change, now, staged):
            changes.append(Change(step.path, now, wanted))
    return changes


def _waits(change: Change, staged: StagingDir) -> bool:
    """Whether the staged file proves that this change was never made."""
    waiting = staged.tree.stat(staged.place(change.path))
    return waiting is not None and waiting.st_nlink == 1


def way_back_from(store: Store, moved: list[Change]) -> list[Change]:
    """The changes that undo those which this process knows it has made."""
    changes = []
    for change in moved:
        now = store.tree.version(change.path)
        if now != (wanted := keeping_later_chmod(change, now)):
            changes.append(Change(change.path, now, wanted))
    return changes


def keeping_later_chmod(change: Change, now: Version | None) -> Version | None:
    """The version to go back to. Bits that the plan left alone and a person changed stay theirs."""
    _, before, after = change
    if not (before and after and now) or before.mode != after.mode:
        return before
    if now.sha256 in (before.sha256, after.sha256):
        return Version(before.sha256, now.mode)
    return before


def _landed(step: Step, change: Change, now: Version | None, staged: StagingDir) -> bool:
    if step.done or image_of(now) == image_of(change.after) != image_of(change.before):
        return True
    if change.after is None:
        return False
    waiting, target = staged.tree.stat(staged.place(step.path)), staged.tree.stat(step.path)
    if waiting is None:
        return True
    # A new file is linked in before its staged name goes.
    return target is not None and os.path.samestat(waiting, target)


def edits_among(changes: list[Change], attempted: ChangeSet) -> list[Change]:
    """The changes that replace something which is neither the old version nor the plan's."""
    ours = {c.path: (image_of(c.before), image_of(c.after)) for c in attempted.changes}
    return [c for c in changes if c.before and c.before.sha256 not in ours[c.path]]


def rescue(store: Store, edits: list[Change]) -> dict[str, str]:
    """Leave each edit as a plain file, and say where."""
    at, rescued = clock.now(), {}
    with Batch(store.tree) as batch:
        for path, now, _ in edits:
            if now:
                content = load_expected(store.tree, path, now)
                rescued[path] = store.copies.rescue(path, content, at, batch)
    return rescued


def stock(store: Store, bundle: Bundle, changes: list[Change], staging_dir: StagingDir) -> None:
    """Stage every version to come, and see that we have a copy of both sides."""
    with Batch(store.tree) as batch:
        for path, now, wanted in changes:
            if now:
                store.copies.keep({now.sha256: load_expected(store.tree, path, now)}, batch)
            if wanted:
                content = find_content(store, bundle, path, wanted.sha256)
                if content is None:
                    raise content_gone([path])
                store.copies.keep({wanted.sha256: content}, batch)
                if staging_dir.holds(path, wanted):
                    batch.adopt(staging_dir.place(path))
                else:
                    staging_dir.put(path, content, wanted.mode, batch)


def content_gone(paths: list[str]) -> AxiomError:
    message = (
        f"The earlier content of {some(paths, 10)} is gone: its backup was pruned, and it is in "
        "no copy, bundle or commit. Restore that from a backup of your own."
    )
    return AxiomError(Code.ROLLBACK, message, paths[0], missing=paths)


def restore(
    changes: list[Change],
    staging_dir: StagingDir,
    progress: Progress = unwatched,
    moved: list[Change] | None = None,
) -> None:
    moved = [] if moved is None else moved
    with Batch(staging_dir.tree) as batch:
        for done, change in enumerate(reversed(changes)):
            progress("Restoring", done, len(changes))
            swap(change, staging_dir, batch, moved)


def remove_empty_dirs(store: Store, write: ChangeSet) -> None:
    """Remove the empty folders that an undone write made, and sync all that it touched.

    That includes files found restored: whoever did that may have been killed before the sync.
    """
    for folder in sorted(write.new_folders, reverse=True):
        store.tree.remove_if_empty(folder)
    touched = write.new_folders + [change.path for change in write.changes]
    with Batch(store.tree) as batch:
        for path in touched:
            if store.tree.is_folder(folder_of(path)):
                batch.changed(path)
