"""The waivers in force."""

from axiom_tui.model.waiver import Waiver
from axiom_tui.store.database import Database

_IN_FORCE = "review IS NULL OR review IN (SELECT id FROM reviews WHERE closed_as IS NULL)"


class Waivers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Waiver]:
        rows = self._database.query(f"SELECT * FROM waivers WHERE {_IN_FORCE} ORDER BY decision")
        return [Waiver(*row) for row in rows]

    def for_review(self, review: int | None) -> list[Waiver]:
        return [each for each in self.all() if each.review in (None, review)]

    def add(self, waiver: Waiver) -> None:
        self._database.write("INSERT INTO waivers VALUES (?, ?, ?, ?, ?, ?, ?)", *waiver)

    def remove(self, decision: int) -> None:
        self._database.write("DELETE FROM waivers WHERE decision = ?", decision)

    def carry_over(self, ended: int, review: int) -> None:
        self._database.write("UPDATE waivers SET review = ? WHERE review = ?", review, ended)
