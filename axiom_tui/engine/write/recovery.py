"""Finishing what a crash cut off. An unfinished apply is always undone, never completed."""

from contextlib import suppress
from dataclasses import dataclass

from axiom_tui.engine.write import restore
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.finalize import finalize
from axiom_tui.engine.write.past import bundle_behind, write_of
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.change import Change
from axiom_tui.model.decision import AUTOMATIC, ChangeSet, Decision
from axiom_tui.model.digests import short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.journal import Journal
from axiom_tui.store.axiom.lock import lock_holder
from axiom_tui.store.fs.atomic import Batch
from axiom_tui.store.fs.tempfiles import sweep_if_due
from axiom_tui.store.store import Store

_BEFORE_A_WRITE = WriteContext(AUTOMATIC, "Interrupted; undone before the next write.")


@dataclass(frozen=True)
class Interruption:
    """An unfinished journal, and what recovery would do about it."""

    bundle: Bundle
    journal: Journal
    attempted: ChangeSet
    changes: list[Change]

    @property
    def edited(self) -> list[Change]:
        """The changes that replace something written after the crash."""
        return restore.edits_among(self.changes, self.attempted)


@dataclass(frozen=True)
class Recovered:
    digest: str
    restored: list[str]
    rescued: dict[str, str]
    """For each file edited since the crash, where that edit is now."""


def examine(store: Store, journal: Journal) -> Interruption:
    bundle = bundle_behind(store, journal)
    attempted = write_of(store, bundle, journal)
    changes = [] if journal.phase == "staged" else restore.way_back(store, journal, attempted)
    return Interruption(bundle, journal, attempted, changes)


def recover(store: Store, interruption: Interruption, context: WriteContext) -> Recovered:
    """Return the plan's files to their old versions. The caller holds the lock."""
    journal, changes = interruption.journal, interruption.changes
    digest = journal.manifest_digest
    if journal.phase == "staged":
        store.journals.remove(digest)
        finalize(store, digest, None)
        return Recovered(digest, [], {})
    with Batch(store.tree) as batch:
        store.journals.flag(digest, batch)
    rescued = restore.rescue(store, interruption.edited)
    staging_dir = restore.backups(store, digest)
    restore.stock(store, interruption.bundle, changes, staging_dir)
    context.record(store, "recover", digest, ChangeSet(changes))
    restore.restore(changes, staging_dir, context.progress)
    restore.remove_empty_dirs(store, interruption.attempted)
    store.journals.save(journal.in_phase("rolled-back"))
    finalize(store, digest, journal.in_phase("rolled-back"))
    return Recovered(digest, [change.path for change in changes], rescued)


def finish_interrupted(store: Store) -> list[Interruption]:
    """Finish loose ends and undo our own interrupted writes. Returns anyone else's.

    A journal that no decision of ours stands behind could have been planted, so a person must
    ask for its recovery. One that is corrupt is skipped. The caller holds the lock.
    """
    without_outcome = store.decisions.without_outcome()
    foreign = []
    for digest in sorted(store.journals.in_flight() | {each.digest for each in without_outcome}):
        try:
            journal = store.journals.load(digest)
            if journal and not _is_ours(journal, without_outcome):
                bundle_behind(store, journal)  # or finishing would write a planted one into history
            interruption = examine(store, journal) if journal and journal.unfinished else None
        except AxiomError as error:
            if error.code != Code.JOURNAL_CORRUPT:
                raise
            continue
        if interruption is None:
            store.journals.sync()
            finalize(store, digest, journal)
        elif (
            _is_ours(interruption.journal, without_outcome)
            or interruption.journal.phase == "staged"
        ):
            recover(store, interruption, _BEFORE_A_WRITE)
        else:
            foreign.append(interruption)
    sweep_if_due(store.tree)
    return foreign


def _is_ours(journal: Journal, without_outcome: list[Decision]) -> bool:
    """An approval stands behind only the journal that carries its time."""
    return any(
        not each.applies or each.at == journal.started_at
        for each in without_outcome
        if each.digest == journal.manifest_digest
    )


def others_interruptions(store: Store) -> list[str]:
    """The digests that `require_recovered` would refuse over, found without the lock."""
    without_outcome = store.decisions.without_outcome()
    found = []
    for digest in sorted(store.journals.in_flight()):
        journal = store.journals.find(digest)
        if journal is None or _is_ours(journal, without_outcome):
            continue
        if journal.unfinished and journal.phase != "staged":
            with suppress(AxiomError):
                found.append(bundle_behind(store, journal).manifest_digest)
    return [] if found and lock_holder(store.tree) else found


def require_recovered(store: Store) -> None:
    if foreign := finish_interrupted(store):
        raise needs_recovery([each.journal.manifest_digest for each in foreign])


def needs_recovery(digests: list[str]) -> AxiomError:
    message = (
        f"The apply of {short(digests[0])} was interrupted, so the tree is part old, part new. "
        "Recover first: press R in the app, or run `axiom-tui recover`."
    )
    return AxiomError(Code.ROLLBACK, message, interrupted=digests)
