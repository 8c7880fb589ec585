"""Viewed marks. They belong to a change of one file, in whichever plan it appears."""

import json
from collections.abc import Iterable

from axiom_tui.store.db.connection import Database


class ViewedFiles:
    def __init__(self, database: Database) -> None:
        self._database = database

    def viewed_among(self, fingerprints: Iterable[str]) -> set[str]:
        sql = "SELECT fingerprint FROM viewed WHERE fingerprint IN (SELECT value FROM json_each(?))"
        return {row[0] for row in self._database.query(sql, json.dumps(list(fingerprints)))}

    def set_viewed(self, fingerprint: str, viewed: bool) -> None:
        if viewed:
            self._database.write("INSERT OR IGNORE INTO viewed VALUES (?)", fingerprint)
        else:
            self._database.write("DELETE FROM viewed WHERE fingerprint = ?", fingerprint)
