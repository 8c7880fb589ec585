"""The bookkeeping after a write, ours or that of an agent's tool. It can be repeated."""

import os
from contextlib import suppress

from axiom_tui.engine.write import restore, results
from axiom_tui.engine.write.backups import prune_backups, retire_backup
from axiom_tui.engine.write.past import backup_path
from axiom_tui.model import clock
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.change import Change, image_of
from axiom_tui.model.decision import Decision, Inverse, WriteOutcome
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.journal import ChainState, Journal, Step
from axiom_tui.store.fs.atomic import Batch, TempFile
from axiom_tui.store.store import Store


def finalize(
    store: Store, digest: str, journal: Journal | None, marker: TempFile | None = None
) -> None:
    """Make the chain, the marker and our database agree with the journal, then tidy up.

    Only the apply itself has a `marker` ready, and knows that none of this is done yet.
    """
    attempts = [each for each in store.decisions.without_outcome() if each.digest == digest]
    plan = [each for each in attempts if _stands(each, journal)]
    if journal is None:
        retire_backup(store, digest)
    elif marker:
        store.chain.append(journal, "committed", journal.started_at)
        store.journals.move_in(marker)
    elif journal.phase == "committed":
        _chain_once(store, journal, "committed", journal.started_at)
        if plan or not store.journals.has_marker(digest):
            store.journals.save_marker(results.committed(store, journal))
    else:
        _chain_once(store, journal, "rolled-back", _undone_at(attempts, journal))
        store.journals.remove_marker(digest)
        retire_backup(store, digest)
    for attempt in plan:
        if inverse := store.decisions.inverse(attempt):
            _set_original_phases(store, inverse, attempt.at)
    with store.database.transaction():
        for attempt in attempts:
            outcome = _outcome(attempt, plan)
            store.decisions.set_outcome(attempt, outcome)
            if outcome == "done" and attempt.action == "approve" and attempt.review:
                store.reviews.close(attempt.review, "written")
    store.journals.tidy(digest)


def finalize_or_leave(
    store: Store, digest: str, journal: Journal | None, marker: TempFile | None = None
) -> None:
    """The outcome stands even if this fails: the flag stays, and the next recovery finishes."""
    with suppress(OSError, AxiomError):
        finalize(store, digest, journal, marker)
        prune_backups(store)


def _set_original_phases(store: Store, inverse: Inverse, at: str) -> None:
    """AXIOM's records of the plans that an undo took back, or put back, follow the tree."""
    for folder in sorted(inverse.folders, reverse=True):
        store.tree.remove_if_empty(folder)
    for digest, phase in inverse.phases.items():
        journal = store.journals.find(digest)
        if journal is None or journal.unfinished:
            continue
        if journal.phase != phase:
            store.journals.save(journal.in_phase(phase))
        _chain_once(store, journal, phase, at)
        if phase == "committed":
            store.journals.save_marker(results.committed(store, journal))
        else:
            store.journals.remove_marker(digest)
            retire_backup(store, digest)


def _chain_once(store: Store, journal: Journal, state: ChainState, at: str) -> None:
    chain = store.chain.read()
    if chain.error:
        store.chain.drop_torn_line(journal.manifest_digest)
        chain = store.chain.read()
    if chain.records(journal, state):
        store.chain.sync()  # its writer may have been killed before doing so
    else:
        store.chain.append(journal, state, at)


def _undone_at(attempts: list[Decision], journal: Journal) -> str:
    """A chain line carries the time of its decision: that is how history joins the two."""
    undoing = [each.at for each in attempts if not each.applies]
    failed = [each.at for each in attempts if each.at == journal.started_at]
    return (undoing or failed or [clock.now()])[0]


def _outcome(attempt: Decision, plan: list[Decision]) -> WriteOutcome:
    """However often an undo was cut off and taken up again, it is one write with one line."""
    if attempt not in plan:
        return "undone"
    return "done" if attempt == plan[0] else "continued"


def _stands(attempt: Decision, journal: Journal | None) -> bool:
    if journal is None:
        return False
    if attempt.applies:
        return journal.phase == "committed" and journal.started_at == attempt.at
    return journal.phase == "rolled-back"


def steps_of(bundle: Bundle, changes: list[Change], done: bool = False) -> list[Step]:
    digest, artifacts = bundle.manifest_digest, bundle.manifest.artifacts
    return [
        Step(
            path=change.path,
            op=artifact.op,
            done=done,
            backup=backup_path(digest, change.path) if change.before else None,
            pre_image=image_of(change.before),
            post_image=artifact.sha256,
        )
        for artifact, change in zip(artifacts, changes, strict=True)
    ]


def record_external_write(
    store: Store, bundle: Bundle, changes: list[Change], decision: Decision
) -> None:
    """The tree holds each change's `after` already. The caller holds the lock.

    Until the journal is saved, a crash leaves the decision `handed`, and this is done again.
    """
    digest = bundle.manifest_digest
    journal = Journal(
        manifest_digest=digest,
        phase="committed",
        steps=steps_of(bundle, changes, done=True),
        started_at=decision.at,
        pid=os.getpid(),
    )
    retire_backup(store, digest)
    with Batch(store.tree) as batch:
        store.journals.flag(digest, batch)
        store.bundles.keep(bundle, batch)
    way_back = [change.reversed() for change in changes]
    restore.stock(store, bundle, way_back, restore.backups(store, digest))
    store.journals.save(journal)
    store.decisions.set_outcome(decision, None)
    finalize_or_leave(store, digest, journal)
