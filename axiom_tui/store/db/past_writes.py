"""What is known of past writes beyond their journals: AXIOM's own changes, and pruned copies."""

import json
from collections.abc import Iterable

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


class Pruned:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> set[str]:
        return {sha256 for (sha256,) in self._database.query("SELECT sha256 FROM pruned")}

    def add(self, hashes: Iterable[str]) -> None:
        with self._database.transaction():
            for sha256 in hashes:
                self._database.query("INSERT OR IGNORE INTO pruned VALUES (?)", sha256)
