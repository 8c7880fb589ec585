"""The log of decisions. Each is hashed together with the one before it."""

import json
from dataclasses import dataclass
from typing import Any

from axiom_tui.model.decision import (
    NO_PLAN,
    Actor,
    ChangeSet,
    Decision,
    DecisionAction,
    Inverse,
    WriteOutcome,
)
from axiom_tui.model.digests import fingerprint
from axiom_tui.model.errors import Code
from axiom_tui.model.report import CheckReport, Waiver
from axiom_tui.model.wording import storable
from axiom_tui.store.db.connection import Database
from axiom_tui.store.git.repo import Checkout

_HASHED = "seq, review, digest, action, actor, via, at, branch, git_commit, reason"
_SELECT = f"SELECT {_HASHED}, hash, outcome FROM decisions LEFT JOIN outcomes ON decision = seq"


@dataclass(frozen=True)
class Details:
    """What was known at a decision, and what it was about to write."""

    report: CheckReport | None = None
    write: ChangeSet | None = None

    def to_json(self) -> str:
        report = self.report.to_wire() if self.report else None
        return json.dumps({"report": report, "write": self.write.to_wire() if self.write else None})

    @classmethod
    def from_json(cls, text: str) -> "Details":
        wire = json.loads(text)
        report, write = wire["report"], wire["write"]
        return cls(
            report and CheckReport.from_wire(report, Code.JOURNAL_CORRUPT, "A decision's report"),
            write and ChangeSet.from_wire(write),
        )


class Decisions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record(
        self,
        action: DecisionAction,
        digest: str,
        review: int | None,
        actor: Actor,
        checkout: Checkout,
        at: str,
        reason: str,
        details: Details,
    ) -> Decision:
        """Append a decision. It is on disk when this returns."""
        query = self._database.query
        self._database.require_on_disk()
        with self._database.transaction(durable=True):
            last = query("SELECT seq, hash FROM decisions ORDER BY seq DESC LIMIT 1")
            seq, previous = last[0] if last else (0, "")
            fields = (seq + 1, review, digest, action, *actor, at, *checkout, storable(reason))
            text = details.to_json()
            row = (*fields, _hash(previous, fields, text))
            query(f"INSERT INTO decisions VALUES ({', '.join('?' * 12)})", *row, text)
            if details.write:
                query("INSERT INTO outcomes (decision) VALUES (?)", seq + 1)
        return _decision((*row, None))

    def set_outcome(self, decision: Decision, outcome: WriteOutcome | None) -> None:
        sql = "UPDATE outcomes SET outcome = ? WHERE decision = ?"
        self._database.write(sql, outcome, decision.seq)

    def all(self) -> list[Decision]:
        return self._select("ORDER BY seq")

    def about(self, digest: str) -> list[Decision]:
        return self._select("WHERE digest = ? ORDER BY seq", digest)

    def delivered_before(
        self, position: tuple[str, str, int], digest: str | None, most: int
    ) -> list[tuple[str, int, str, str]]:
        """Time, number, digest and `action: reason` of those that an agent hears of, newest first.

        A decision to write counts only if the write stood.
        """
        sql = """
            SELECT at, seq, digest, action || iif(reason = '', '', ': ' || reason)
            FROM decisions LEFT JOIN outcomes ON decision = seq
            WHERE (at, 'decision', seq) < (?, ?, ?) AND digest = coalesce(?, digest)
            AND action NOT IN ('waive', 'unwaive', 'prune')
            AND (decision IS NULL OR outcome = 'done') ORDER BY at DESC, seq DESC LIMIT ?"""
        return self._database.query(sql, *position, digest, most)

    def next_review_of(self, run: str, after: str) -> int | None:
        sql = """
            SELECT review FROM reviews JOIN decisions USING (digest)
            WHERE run = ? AND review = id AND at >= ? ORDER BY seq LIMIT 1"""
        rows = self._database.query(sql, run, after)
        return rows[0][0] if rows else None

    def freeze(self) -> Decision | None:
        """The decision by which the gate is frozen now."""
        clause = "WHERE digest = ? AND action IN ('freeze', 'thaw') ORDER BY seq DESC LIMIT 1"
        latest = self._select(clause, NO_PLAN)
        return latest[0] if latest and latest[0].action == "freeze" else None

    def without_outcome(self) -> list[Decision]:
        """Decisions to write whose outcome is not recorded: in progress, or cut off."""
        without_outcome = "SELECT decision FROM outcomes WHERE outcome IS NULL"
        return self._select(f"WHERE seq IN ({without_outcome}) ORDER BY seq")

    def details(self, decision: Decision) -> Details:
        rows = self._database.query("SELECT details FROM decisions WHERE seq = ?", decision.seq)
        return Details.from_json(rows[0][0]) if rows else Details()

    def inverse(self, decision: Decision) -> Inverse | None:
        """Without the cost of reading all its details."""
        sql = "SELECT json_extract(details, '$.write.inverse') FROM decisions WHERE seq = ?"
        found = self._database.query(sql, decision.seq)[0][0]
        return Inverse.from_wire(json.loads(found)) if found else None

    def first_bad(self) -> int | None:
        """The number of the first decision that was edited or removed."""
        previous = ""
        rows = self._database.query(f"SELECT {_HASHED}, details, hash FROM decisions ORDER BY seq")
        for seq, (*fields, details, stored) in enumerate(rows, start=1):
            if fields[0] != seq or stored != _hash(previous, tuple(fields), details):
                return seq
            previous = stored
        # Hashes cannot show that the end was cut off, but an outcome left behind does.
        cut_off = self._database.query("SELECT 1 FROM outcomes WHERE decision > ?", len(rows))
        return len(rows) + 1 if cut_off else None

    def _select(self, clause: str, *values: object) -> list[Decision]:
        return [_decision(row) for row in self._database.query(f"{_SELECT} {clause}", *values)]


def _hash(previous: str, fields: tuple[Any, ...], details: str) -> str:
    return fingerprint(previous, json.dumps(fields), details)


def _decision(row: tuple[Any, ...]) -> Decision:
    seq, review, digest, action, name, via, *rest = row
    return Decision(seq, review, digest, action, Actor(name, via), *rest)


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
