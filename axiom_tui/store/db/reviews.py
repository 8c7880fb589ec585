"""Reviews, and the files viewed in them. Each time that a digest comes up has its own row."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import Literal, NamedTuple

from axiom_tui.model import clock
from axiom_tui.model.change import Amendment, Version, Versions, amendments_from
from axiom_tui.model.operation import Undo
from axiom_tui.model.states import REVIEW_STEPS, PlanStatus, leading_to
from axiom_tui.store.db.connection import Database

DECIDED = "state IN ('applied', 'branched', 'rejected', 'dismissed')"
"""SQL for a review whose outcome, with its comments, is the agent's to hear."""


class Review(NamedTuple):
    id: int
    digest: str
    opened_at: str
    agent: str | None
    session: str | None
    opened_after: int
    """The id of the latest operation when it was opened."""
    state: PlanStatus
    is_open: bool
    seal_stamp: str | None
    """The bundle file as it was at closing, to tell when AXIOM seals the digest again."""
    superseded_by: str | None
    """The plan that took its place or, after a divergence, that records what was written."""
    request: str | None
    """The fingerprint of the tool call that a hook made this plan from."""
    delivered: bool
    """Whether that hook has passed the ending on to the agent."""
    undo_json: str | None
    origin: int | None
    """For a plan that the reviewer made of an agent's: the review of the agent's own."""
    amends: int | None
    """The review one step earlier."""
    amended: str | None
    taken_by: str | None
    """The id of the one tool call that may write the approval."""
    turn: int | None
    work: str | None
    """For a review of unreviewed work, whose digest keeps changing: the name of its entry."""
    workspace: str | None
    left_out: str
    """What else the agent changed in its workspace, as a sentence on each line."""
    batch: str | None
    """The digest under which it was last approved together with other plans."""
    branch_request: str | None
    """As JSON, if the plan is to go to a new branch and not into the files."""

    def is_taken_by_other(self, call_id: str) -> bool:
        return self.taken_by not in (None, call_id)

    @property
    def amendments(self) -> list[Amendment]:
        """All since the agent's own plan, in order."""
        return amendments_from(self.amended)

    @property
    def undo(self) -> Undo | None:
        """If an agent asked for this plan as an undo."""
        return Undo(**json.loads(self.undo_json)) if self.undo_json else None

    @property
    def is_handed(self) -> bool:
        """Whether it is approved, and the agent's own tool has yet to write it."""
        return self.is_open and self.state == "approved"


_COLUMNS = ", ".join(Review._fields).replace("undo_json", "undo")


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
        return latest if review.state == "superseded" and latest != review else None

    def made_of_latest(self, digest: str) -> Review | None:
        review = self.latest(digest)
        return review and self.amendment_of(review)

    def seen_or_applied(self, agent: str, before: int, most: int) -> list[Review]:
        """The agent's earlier plans that a person read, rejected or let land, newest first."""
        sql = f"""
            SELECT {_COLUMNS} FROM reviews WHERE agent = ? AND id < ?
            AND (seen OR state IN ('rejected', 'applied')) ORDER BY id DESC LIMIT ?"""
        return [Review(*row) for row in self._database.query(sql, agent, before, most)]

    def refusals_in_a_row(self, session: str) -> int:
        """Rejections and failing verdicts since a plan of this session last landed."""
        sql = """
            SELECT total(max(refusals, state = 'rejected')) FROM reviews WHERE session = ?1
            AND id > (SELECT coalesce(max(id), 0) FROM reviews
                      WHERE session = ?1 AND state = 'applied')"""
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
        sql = "SELECT 1 FROM reviews WHERE id = ? AND is_open"
        return bool(self._database.query(sql, review))

    def undecided(self) -> list[Review]:
        """Of plans."""
        rows = self._database.query(
            f"SELECT {_COLUMNS} FROM reviews WHERE is_open AND work IS NULL"
        )
        return [Review(*row) for row in rows]

    def digests(self) -> set[str]:
        return {digest for (digest,) in self._database.query("SELECT DISTINCT digest FROM reviews")}

    def latest_of_each(self) -> dict[str, Review]:
        rows = self._database.query(f"SELECT {_COLUMNS} FROM reviews ORDER BY id")
        return {review.digest: review for review in map(Review._make, rows)}

    def open(self, digest: str, agent: str | None = None, session: str | None = None) -> Review:
        """Open a review, or return the one that is open."""
        sql = f"""
            INSERT INTO reviews (digest, opened_at, agent, session, opened_after)
            VALUES (?, ?, ?, ?, (SELECT coalesce(max(id), 0) FROM operations))
            ON CONFLICT (digest) WHERE is_open DO UPDATE
            SET agent = coalesce(excluded.agent, agent),
                session = coalesce(excluded.session, session)
            RETURNING {_COLUMNS}"""
        return Review(*self._database.write(sql, digest, clock.now(), agent, session)[0])

    def of_work(self, work: str) -> list[Review]:
        """The last two, newest first."""
        sql = f"SELECT {_COLUMNS} FROM reviews WHERE work = ? ORDER BY id DESC LIMIT 2"
        return [Review(*row) for row in self._database.query(sql, work)]

    def undecided_of_work(self, work: str) -> Review | None:
        return next((each for each in self.of_work(work) if each.is_open), None)

    def last_decided_of_work(self, work: str) -> Review | None:
        return next((each for each in self.of_work(work) if not each.is_open), None)

    def open_for_work(self, work: str, agent: str | None, session: str) -> Review:
        """The entry's name stands in for its digest until `close_for_work`."""
        with self._database.transaction():
            review = self.open(work, agent, session)
            sql = "UPDATE reviews SET work = digest, state = 'unreviewed' WHERE id = ?"
            self._database.write(sql, review.id)
        return review._replace(work=work, state="unreviewed")

    def close_for_work(self, review: int, state: PlanStatus, digest: str) -> None:
        self._move(review, state, "is_open = 0, feedback_delivered = 1, digest = ?", digest)

    def latest_of_workspace(self, workspace: str) -> Review | None:
        return self._last("workspace", workspace)

    def undecided_of_workspace(self, workspace: str) -> Review | None:
        review = self.latest_of_workspace(workspace)
        return review if review and review.is_open else None

    def to_carry_back(self, workspace: str) -> list[Review]:
        """The approvals and dismissals that the workspace's files do not reflect yet."""
        sql = f"""
            SELECT {_COLUMNS} FROM reviews WHERE workspace = ? AND NOT is_carried_back
            AND state IN ('applied', 'dismissed') ORDER BY id"""
        return [Review(*row) for row in self._database.query(sql, workspace)]

    def set_carried_back(self, review: int) -> None:
        self._set(review, "is_carried_back", True)

    def set_workspace(self, review: int, workspace: str | None) -> None:
        self._set(review, "workspace", workspace)

    def set_left_out(self, review: int, left_out: str) -> None:
        self._set(review, "left_out", left_out)

    def set_batch(self, review: int, digest: str) -> None:
        self._set(review, "batch", digest)

    def set_turn(self, review: int, turn: int | None) -> None:
        self._set(review, "turn", turn)

    def move(self, review: int, state: PlanStatus) -> bool:
        """It stays open. False if another process has moved it elsewhere, or closed it."""
        return self._move(review, state, "taken_by = NULL")

    def withdraw_offer(self, review: int) -> bool:
        """Let an approved plan wait again, unless a tool call has taken the approval."""
        with self._database.transaction():
            now = self.get(review)
            return now is not None and now.taken_by is None and self.move(review, "pending")

    def close(
        self, review: int, state: PlanStatus, seal_stamp: str = "", superseded_by: str | None = None
    ) -> None:
        closing = "is_open = 0, seal_stamp = ?, superseded_by = ?"
        self._move(review, state, closing, seal_stamp, superseded_by)

    def _move(self, review: int, state: PlanStatus, assignments: str, *values: object) -> bool:
        sources = json.dumps(leading_to(state, REVIEW_STEPS))
        sql = f"""
            UPDATE reviews SET {assignments}, state = ? WHERE id = ? AND is_open
            AND state IN (SELECT value FROM json_each(?)) RETURNING 1"""
        return bool(self._database.write(sql, *values, state, review, sources))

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

    def may_show_anew(self, review: int) -> bool:
        """Whether an approval was refused because the files had changed since they were shown."""
        sql = "SELECT 1 FROM reviews WHERE id = ? AND may_show_anew"
        return bool(self._database.query(sql, review))

    def set_may_show_anew(self, review: int, may: bool) -> None:
        self._set(review, "may_show_anew", may)

    def set_undo(self, review: int, undo: Undo | None) -> None:
        self._set(review, "undo", undo and json.dumps(asdict(undo)))

    def set_amendments(self, review: int, earlier: Review, amendments: list[Amendment]) -> None:
        self._set_lineage(review, earlier.origin or earlier.id, earlier.id, json.dumps(amendments))
        self._copy_source(review, earlier)

    def copy_lineage(self, review: int, source: Review) -> None:
        self._set_lineage(review, source.origin, source.amends, source.amended)
        self._copy_source(review, source)

    def set_seen(self, review: int) -> None:
        self._set(review, "seen", True)

    def set_feedback_delivered(self, review: int) -> None:
        self._set(review, "feedback_delivered", True)

    def set_delivered(self, review: int) -> None:
        self._set(review, "delivered", True)

    def set_successor(self, review: int, digest: str) -> None:
        self._set(review, "superseded_by", digest)

    def take_approval(self, review: int, call_id: str) -> bool:
        """False if another call has taken it, or it was withdrawn."""
        sql = """
            UPDATE reviews SET taken_by = ?1 WHERE id = ?2 AND is_open AND state = 'approved'
            AND coalesce(taken_by, ?1) = ?1 RETURNING 1"""
        return bool(self._database.write(sql, call_id, review))

    def set_branch_request(self, review: int, request: str | None) -> None:
        self._set(review, "branch_request", request)

    def _copy_source(self, review: int, source: Review) -> None:
        sql = """
            UPDATE reviews SET turn = ?, workspace = ?, left_out = ?, branch_request = ?
            WHERE id = ?"""
        values = source.turn, source.workspace, source.left_out, source.branch_request
        self._database.write(sql, *values, review)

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
