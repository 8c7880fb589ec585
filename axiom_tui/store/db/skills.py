"""Skill candidates, each as one JSON document."""

from axiom_tui.store.db.connection import Database


class Skills:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str) -> str | None:
        rows = self._database.query("SELECT record FROM skills WHERE name = ?", name)
        return rows[0][0] if rows else None

    def names(self) -> list[str]:
        return [name for (name,) in self._database.query("SELECT name FROM skills ORDER BY name")]

    def save(self, name: str, record: str) -> None:
        self._database.require_on_disk()
        sql = "INSERT OR REPLACE INTO skills VALUES (?, ?)"
        self._database.write(sql, name, record, durable=True)
