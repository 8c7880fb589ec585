"""Journaling a write that an agent's own tool made, so that it rolls back like one of ours."""

import os

from axiom_tui.engine.write import restore
from axiom_tui.engine.write.backups import retire_backup
from axiom_tui.engine.write.commit import steps_of
from axiom_tui.engine.write.finalize import finalize_or_leave
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.change import Change
from axiom_tui.model.decision import Decision
from axiom_tui.model.journal import Journal
from axiom_tui.store.fs.atomic import Batch
from axiom_tui.store.store import Store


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
