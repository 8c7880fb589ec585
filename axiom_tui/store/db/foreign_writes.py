"""What AXIOM's own applies changed. Its journals hold no modes, and its backups soon go."""

import json

from axiom_tui.model.decision import ChangeSet
from axiom_tui.model.journal import Journal
from axiom_tui.store.db.connection import Database


class ForeignWrites:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, journal: Journal, write: ChangeSet) -> None:
        row = journal.manifest_digest, journal.started_at, json.dumps(write.to_wire())
        self._database.write("INSERT OR IGNORE INTO foreign_writes VALUES (?, ?, ?)", *row)

    def behind(self, journal: Journal) -> ChangeSet | None:
        sql = "SELECT write FROM foreign_writes WHERE digest = ? AND at = ?"
        rows = self._database.query(sql, journal.manifest_digest, journal.started_at)
        return ChangeSet.from_wire(json.loads(rows[0][0])) if rows else None
