"""Writing AXIOM's journals, results and chain from the log, so that the two can share a project.

Nothing here waits for the disk, and all of it can be done again. The caller holds the lock.
"""

import os
from contextlib import suppress
from dataclasses import dataclass

from axiom_tui.engine.write import results
from axiom_tui.engine.write.backups import prune_backups, retire_backup
from axiom_tui.engine.write.change_set import ChangeSet
from axiom_tui.engine.write.past import backup_path, changes_of, find_content
from axiom_tui.engine.write.swap import StagingDir
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.change import Change, image_of
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.journal import ApplyResult, Journal, Phase, Step
from axiom_tui.model.operation import Operation
from axiom_tui.store import layout
from axiom_tui.store.axiom.folder import prepare_axiom_folder
from axiom_tui.store.foreign import has_foreign_interruption, seen_chain, set_seen
from axiom_tui.store.fs.tree import folder_of
from axiom_tui.store.store import Store
from axiom_tui.store.trust.counter import settle_counter


@dataclass
class OpenJournal:
    """Of a write that is under way. If we are killed, AXIOM's recovery finds it."""

    store: Store
    unfinished: Journal
    finished: Journal
    mode: int | None
    is_closed: bool = False

    def close(self) -> None:
        self.is_closed = True
        self.store.journals.save(self.finished, self.mode)

    def reopen(self) -> None:
        if self.is_closed:
            self.store.journals.save(self.unfinished, self.mode)
            self.is_closed = False


def open_journal(store: Store, operation: Operation, change_set: ChangeSet) -> OpenJournal | None:
    """None for a change set that AXIOM cannot express."""
    bundle = change_set.bundle or store.bundles.find(change_set.digest)
    if bundle is None:
        return None
    mode = _mode_for(store, change_set.changes)
    if operation.event == "applied":
        finished = _journal(operation, bundle, change_set.changes, "committed")
        unfinished = _journal(operation, bundle, change_set.changes, "committing")
    else:
        finished = _journal_of(store, operation, bundle, "rolled-back")
        unfinished = finished.in_phase("rolling-back")
    store.bundles.export(bundle, mode)
    store.journals.flag(change_set.digest)
    store.journals.save(unfinished, mode)
    return OpenJournal(store, unfinished, finished, mode)


def catch_up(store: Store, tidied: str | None = None, closed: OpenJournal | None = None) -> None:
    """Bring AXIOM's files into line with the log, and remove what settled writes have left.

    `tidied` is a digest to look at in any case, and `closed` a journal that was just written.
    """
    busy = store.operations.digests_being_written()
    digests = {*store.operations.unexported(), *store.journals.in_flight(), *filter(None, [tidied])}
    settled = [each for each in sorted(digests - busy) if not has_foreign_interruption(store, each)]
    if prepare_axiom_folder(store.data):
        for digest in settled:
            if closed and closed.is_closed and digest == tidied:
                _write_result(store, closed.finished, closed.mode)
            else:
                _write_documents(store, digest)
        _append_lines(store)
        store.operations.set_exported(settled)
    else:  # backups have names that the stash may hold too
        for digest in settled:
            retire_backup(store, digest)
    for digest in settled:
        store.journals.tidy(digest)
    prune_backups(store)
    settle_counter(store)


def result_of(store: Store, operation: Operation) -> ApplyResult:
    """What AXIOM would have answered to the apply."""
    bundle = store.bundles.load(operation.digest or "")
    return results.committed(store, _journal_of(store, operation, bundle, "committed"))


def restock_backups(store: Store, apply: int) -> None:
    """Let AXIOM roll the apply back. We need no backups for that, so a failure is no matter."""
    operation = store.operations.get(apply)
    digest = operation.digest or ""
    with suppress(OSError, AxiomError):
        if not store.bundles.is_stored(digest) or not prepare_axiom_folder(store.data):
            return
        retire_backup(store, digest)
        backups = StagingDir(store.tree, layout.named(layout.BACKUPS, digest))
        backups.make_anew(store.data)
        for path, before, _ in changes_of(store, operation):
            content = before and find_content(store, digest, path, before.sha256)
            if before and content is not None:
                store.tree.make_folder(folder_of(backups.place(path)))
                store.tree.create(backups.place(path), content, before.mode)


def _write_documents(store: Store, digest: str) -> None:
    latest, bundle = store.operations.latest(digest), store.bundles.find(digest)
    if latest is None or bundle is None:
        if store.operations.latest_attempt(digest) and bundle:  # the journal is of that attempt
            store.journals.remove(digest)
        retire_backup(store, digest)
        return
    phase: Phase = "committed" if latest.event == "applied" else "rolled-back"
    try:
        journal = _journal_of(store, latest, bundle, phase)
        mode = _mode_for(store, changes_of(store, store.operations.get(latest.subject)))
    except AxiomError:  # an apply of AXIOM's whose journal cannot be trusted
        return
    store.bundles.export(bundle, mode)
    if store.journals.find(digest) != journal:
        store.journals.save(journal, mode)
    _write_result(store, journal, mode)


def _write_result(store: Store, journal: Journal, mode: int | None) -> None:
    if journal.phase == "committed":
        store.journals.save_marker(results.committed(store, journal), mode)
    else:
        store.journals.remove_marker(journal.manifest_digest)
        retire_backup(store, journal.manifest_digest)


def _append_lines(store: Store) -> None:
    """Those of the latest writes, or all after `git clean`. A broken chain is left alone."""
    chain = seen_chain(store)
    if chain.error and chain.error.seq == chain.lines:
        for operation in store.operations.after_line(chain.lines - 1)[:1]:
            store.chain.drop_torn_line(operation.digest or "")
        chain = store.chain.read().status
    missing = [] if chain.error else store.operations.after_line(chain.lines)
    with store.database.transaction():
        for line, operation in enumerate(missing, start=chain.lines + 1):
            if operation.line != line:
                store.operations.update(operation.id, line=line)
        set_seen(store, store.chain.append(chain, missing) if missing else chain)


def _journal_of(store: Store, operation: Operation, bundle: Bundle, phase: Phase) -> Journal:
    """AXIOM's own journal of the apply keeps its shape."""
    apply = store.operations.get(operation.subject)
    stored = store.journals.find(bundle.manifest_digest)
    if stored and apply.decision is None and apply.started_at in (None, stored.started_at):
        return stored.in_phase(phase)
    return _journal(apply, bundle, changes_of(store, apply), phase)


def _journal(apply: Operation, bundle: Bundle, changes: list[Change], phase: Phase) -> Journal:
    digest, before = bundle.manifest_digest, {change.path: change.before for change in changes}
    steps = [
        Step(
            path=artifact.path,
            op=artifact.op,
            done=phase != "committing",
            backup=backup_path(digest, artifact.path) if before.get(artifact.path) else None,
            pre_image=image_of(before.get(artifact.path)),
            post_image=artifact.sha256,
        )
        for artifact in bundle.manifest.artifacts
    ]
    started_at = apply.started_at or apply.at
    return Journal(
        manifest_digest=digest, phase=phase, steps=steps, started_at=started_at, pid=os.getpid()
    )


def _mode_for(store: Store, changes: list[Change]) -> int | None:
    modes = (version.mode for _, *versions in changes for version in versions if version)
    return store.data.mode_for((change.path for change in changes), modes)
