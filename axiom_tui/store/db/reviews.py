"""Reviews, and the files viewed in them. Each time that a digest comes up has its own row."""

import json
from collections.abc import Iterable
from typing import Literal, NamedTuple

from axiom_tui.model.change import Amendment, Version, Versions, amendments_from
from axiom_tui.model.decision import Inverse
from axiom_tui.store.db.connection import Database

Closure = Literal["written", "rejected", "dismissed", "superseded", "diverged"]
Handoff = Literal["offered", "taken", "diverged"]

DECIDED = "closed_as IN ('written', 'rejected', 'dismissed')"
"""SQL for a review whose outcome, with its comments, is the agent's to hear."""


class Review(NamedTuple):
    id: int
    digest: str
    opened_at: str
    agent: str | None
    session: str | None
    journal_before: str | None
    """`startedAt` of the journal of an earlier occurrence. Any other journal is this one's."""
    closed_as: Closure | None
    seal_stamp: str | None
    """The bundle file as it was at closing, to tell when AXIOM seals the digest again."""
    superseded_by: str | None
    """The plan that took its place or, after a divergence, that records what was written."""
    request: str | None
    """The fingerprint of the tool call that a hook made this plan from."""
    delivered: bool
    """Whether that hook has passed the ending on to the agent."""
    handoff: Handoff | None
    """How far an approval has got that the agent's own tool is to write."""
    undo: str | None
    origin: int | None
    """For a plan that the reviewer made of an agent's: the review of the agent's own."""
    amends: int | None
    """The review one step earlier."""
    amended: str | None
    taken_by: str | None
    """The id of the one tool call that may write the approval."""

    def is_taken_by_other(self, call_id: str) -> bool:
        return self.taken_by not in (None, call_id)

    @property
    def amendments(self) -> list[Amendment]:
        """All since the agent's own plan, in order."""
        return amendments_from(self.amended)

    @property
    def inverse(self) -> Inverse | None:
        return Inverse.from_wire(json.loads(self.undo)) if self.undo else None


_COLUMNS = ", ".join(Review._fields)


class Reviews:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, review: int) -> Review | None:
        return self._last("id", review)

    def latest(self, digest: str) -> Review | None:
        return self._last("digest", digest)

    def for_request(self, request: str) -> Review | None:
        return self._last("request", request)

    def amendment_of(self, review: Review) -> Review | None:
        """The plan that stands in this one's place because the reviewer amended it."""
        latest = self._last("origin", review.origin or review.id)
        return latest if review.closed_as == "superseded" and latest != review else None

    def made_of_latest(self, digest: str) -> Review | None:
        review = self.latest(digest)
        return review and self.amendment_of(review)

    def seen_or_applied(self, agent: str, before: int, most: int) -> list[Review]:
        """The agent's earlier plans that a person read, rejected or let land, newest first."""
        sql = f"""
            SELECT {_COLUMNS} FROM reviews WHERE agent = ? AND id < ?
            AND (seen OR closed_as IN ('rejected', 'written')) ORDER BY id DESC LIMIT ?"""
        return [Review(*row) for row in self._database.query(sql, agent, before, most)]

    def refusals_in_a_row(self, session: str) -> int:
        """Rejections and failing verdicts since a plan of this session last landed."""
        sql = """
            SELECT total(max(refusals, closed_as IS 'rejected')) FROM reviews WHERE session = ?1
            AND id > (SELECT coalesce(max(id), 0) FROM reviews
                      WHERE session = ?1 AND closed_as = 'written')"""
        return int(self._database.query(sql, session)[0][0])

    def count_refusal(self, review: int) -> None:
        self._database.write("UPDATE reviews SET refusals = refusals + 1 WHERE id = ?", review)

    def with_undelivered_feedback(self, session: str) -> list[Review]:
        """The session's decided plans of which it has not heard all."""
        sql = f"""
            SELECT {_COLUMNS} FROM reviews WHERE session = ? AND NOT feedback_delivered
            AND {DECIDED} ORDER BY id"""
        return [Review(*row) for row in self._database.query(sql, session)]

    def is_open(self, review: int) -> bool:
        sql = "SELECT 1 FROM reviews WHERE id = ? AND closed_as IS NULL"
        return bool(self._database.query(sql, review))

    def undecided(self) -> list[Review]:
        rows = self._database.query(f"SELECT {_COLUMNS} FROM reviews WHERE closed_as IS NULL")
        return [Review(*row) for row in rows]

    def digests(self) -> set[str]:
        return {digest for (digest,) in self._database.query("SELECT DISTINCT digest FROM reviews")}

    def agents(self) -> dict[int, str]:
        return dict(self._database.query("SELECT id, agent FROM reviews WHERE agent IS NOT NULL"))

    def open(
        self,
        digest: str,
        at: str,
        journal_before: str | None,
        agent: str | None = None,
        session: str | None = None,
    ) -> Review:
        """Open a review, or return the one that is open."""
        sql = f"""
            INSERT INTO reviews (digest, opened_at, journal_before, agent, session)
            VALUES (?, ?, ?, ?, ?)
            ON CONFLICT (digest) WHERE closed_as IS NULL DO UPDATE
            SET agent = coalesce(excluded.agent, agent),
                session = coalesce(excluded.session, session)
            RETURNING {_COLUMNS}"""
        return Review(*self._database.write(sql, digest, at, journal_before, agent, session)[0])

    def close(
        self, review: int, closure: Closure, seal_stamp: str = "", superseded_by: str | None = None
    ) -> None:
        sql = "UPDATE reviews SET closed_as = ?, seal_stamp = ?, superseded_by = ? WHERE id = ?"
        self._database.write(sql, closure, seal_stamp, superseded_by, review)

    def versions(self, review: int, which: Literal["base", "shown"]) -> Versions | None:
        """The plan's targets at first sight, or when a command last printed its diff."""
        rows = self._database.query(f"SELECT {which} FROM reviews WHERE id = ?", review)
        if not rows or rows[0][0] is None:
            return None
        pairs = json.loads(rows[0][0])
        return {path: Version(*pair) if pair else None for path, pair in pairs.items()}

    def set_versions(
        self, review: int, which: Literal["base", "shown"], versions: Versions
    ) -> None:
        self._set(review, which, json.dumps(versions))

    def set_request(self, review: int, request: str | None) -> None:
        self._set(review, "request", request)

    def set_inverse(self, review: int, inverse: Inverse | None) -> None:
        self._set(review, "undo", inverse and json.dumps(inverse.to_wire()))

    def set_amendments(self, review: int, earlier: Review, amendments: list[Amendment]) -> None:
        self._set_lineage(review, earlier.origin or earlier.id, earlier.id, json.dumps(amendments))

    def copy_lineage(self, review: int, source: Review) -> None:
        self._set_lineage(review, source.origin, source.amends, source.amended)

    def set_seen(self, review: int) -> None:
        self._set(review, "seen", True)

    def set_feedback_delivered(self, review: int) -> None:
        self._set(review, "feedback_delivered", True)

    def set_delivered(self, review: int) -> None:
        self._set(review, "delivered", True)

    def set_successor(self, review: int, digest: str) -> None:
        self._set(review, "superseded_by", digest)

    def move_handoff(self, review: int, was: Handoff | None, now: Handoff | None) -> bool:
        """False if another process moved it first, or closed the review."""
        sql = """
            UPDATE reviews SET handoff = ?, taken_by = NULL
            WHERE id = ? AND handoff IS ? AND closed_as IS NULL RETURNING 1"""
        return bool(self._database.write(sql, now, review, was))

    def take_handoff(self, review: int, call_id: str) -> bool:
        """False if another call has taken it, or it was withdrawn."""
        sql = """
            UPDATE reviews SET handoff = 'taken', taken_by = ?1 WHERE id = ?2
            AND handoff IN ('offered', 'taken') AND coalesce(taken_by, ?1) = ?1
            AND closed_as IS NULL RETURNING 1"""
        return bool(self._database.write(sql, call_id, review))

    def _set_lineage(self, review: int, *lineage: object) -> None:
        sql = "UPDATE reviews SET origin = ?, amends = ?, amended = ? WHERE id = ?"
        self._database.write(sql, *lineage, review)

    def _last(self, column: str, value: object) -> Review | None:
        sql = f"SELECT {_COLUMNS} FROM reviews WHERE {column} = ? ORDER BY id DESC LIMIT 1"
        rows = self._database.query(sql, value)
        return Review(*rows[0]) if rows else None

    def _set(self, review: int, column: str, value: object) -> None:
        self._database.write(f"UPDATE reviews SET {column} = ? WHERE id = ?", value, review)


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
