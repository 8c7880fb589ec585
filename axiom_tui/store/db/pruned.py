"""The copies that `gc` removed, so that their absence is no damage."""

from collections.abc import Iterable

from axiom_tui.store.db.connection import Database


class Pruned:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> set[str]:
        return {sha256 for (sha256,) in self._database.query("SELECT sha256 FROM pruned")}

    def add(self, hashes: Iterable[str]) -> None:
        with self._database.transaction():
            for sha256 in hashes:
                self._database.query("INSERT OR IGNORE INTO pruned VALUES (?)", sha256)
