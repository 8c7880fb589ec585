"""Reviews. A digest can come up more than once, so each occurrence has its own row."""

import json
from typing import Literal, NamedTuple

from axiom_tui.model.change import Version, Versions
from axiom_tui.store.database import Database

Closure = Literal["written", "rejected", "dismissed", "superseded"]

_COLUMNS = "id, digest, opened_at, agent, run, journal_before, closed_as, seal_stamp, superseded_by"


class Review(NamedTuple):
    id: int
    digest: str
    opened_at: str
    agent: str | None
    run: str | None
    journal_before: str | None
    """`startedAt` of the journal of an earlier occurrence. Any other journal is this one's."""
    closed_as: Closure | None
    seal_stamp: str | None
    """The bundle file as it was at closing, to tell when AXIOM seals the digest again."""
    superseded_by: str | None


class Reviews:
    def __init__(self, database: Database) -> None:
        self._database = database

    def latest(self, digest: str) -> Review | None:
        sql = f"SELECT {_COLUMNS} FROM reviews WHERE digest = ? ORDER BY id DESC LIMIT 1"
        rows = self._database.query(sql, digest)
        return Review(*rows[0]) if rows else None

    def is_open(self, review: int) -> bool:
        sql = "SELECT 1 FROM reviews WHERE id = ? AND closed_as IS NULL"
        return bool(self._database.query(sql, review))

    def undecided(self) -> list[Review]:
        rows = self._database.query(f"SELECT {_COLUMNS} FROM reviews WHERE closed_as IS NULL")
        return [Review(*row) for row in rows]

    def digests(self) -> set[str]:
        return {digest for (digest,) in self._database.query("SELECT DISTINCT digest FROM reviews")}

    def open(
        self,
        digest: str,
        at: str,
        journal_before: str | None,
        agent: str | None = None,
        run: str | None = None,
    ) -> Review:
        """Open a review, or return the one that is open."""
        sql = f"""
            INSERT INTO reviews (digest, opened_at, journal_before, agent, run)
            VALUES (?, ?, ?, ?, ?)
            ON CONFLICT (digest) WHERE closed_as IS NULL DO UPDATE
            SET agent = coalesce(excluded.agent, agent), run = coalesce(excluded.run, run)
            RETURNING {_COLUMNS}"""
        with self._database.transaction():
            return Review(*self._database.query(sql, digest, at, journal_before, agent, run)[0])

    def close(
        self, review: int, closure: Closure, seal_stamp: str = "", superseded_by: str | None = None
    ) -> None:
        sql = "UPDATE reviews SET closed_as = ?, seal_stamp = ?, superseded_by = ? WHERE id = ?"
        with self._database.transaction():
            self._database.query(sql, closure, seal_stamp, superseded_by, review)

    def versions(self, review: int, which: Literal["base", "shown"]) -> Versions | None:
        """The plan's targets at first sight, or when a verb last printed its diff."""
        rows = self._database.query(f"SELECT {which} FROM reviews WHERE id = ?", review)
        if not rows or rows[0][0] is None:
            return None
        pairs = json.loads(rows[0][0])
        return {path: Version(*pair) if pair else None for path, pair in pairs.items()}

    def set_versions(
        self, review: int, which: Literal["base", "shown"], versions: Versions
    ) -> None:
        with self._database.transaction():
            sql = f"UPDATE reviews SET {which} = ? WHERE id = ?"
            self._database.query(sql, json.dumps(versions), review)
