"""The log of decisions. Each is hashed together with the one before it."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from axiom_tui.model.decision import NO_PLAN, Actor, Decision, DecisionAction, Waiver
from axiom_tui.model.digests import fingerprint
from axiom_tui.model.errors import Code
from axiom_tui.model.wording import storable
from axiom_tui.store.db.connection import Database
from axiom_tui.store.git.repo import Checkout

if TYPE_CHECKING:
    from axiom_tui.model.report import CheckReport

_HASHED = "seq, review, digest, action, actor, via, at, branch, git_commit, reason"
_SELECT = f"SELECT {_HASHED}, hash FROM decisions"
COLUMNS = ", ".join(f"decisions.{name}" for name in f"{_HASHED}, hash".split(", "))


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
        report: CheckReport | None,
        changes_digest: str | None,
    ) -> Decision:
        """Append a decision. Its hash covers the report, and the changes that it allows."""
        query = self._database.query
        self._database.require_on_disk()
        with self._database.transaction(durable=True):
            last = query("SELECT seq, hash FROM decisions ORDER BY seq DESC LIMIT 1")
            seq, previous = last[0] if last else (0, "")
            fields = (seq + 1, review, digest, action, *actor, at, *checkout, storable(reason))
            text = json.dumps({"report": report and report.to_wire(), "changes": changes_digest})
            row = (*fields, _hash(previous, fields, text))
            query(f"INSERT INTO decisions VALUES ({', '.join('?' * 12)})", *row, text)
        return decision_from(row)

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
            SELECT at, seq, digest, action || iif(reason = '', '', ': ' || reason) FROM decisions
            WHERE (at, 'decision', seq) < (?, ?, ?) AND digest = coalesce(?, digest)
            AND action NOT IN ('waive', 'unwaive', 'prune', 'record') AND EXISTS (
                SELECT 1 FROM operations WHERE decision = decisions.seq
                AND status IN ('done', 'rolled-back', 'overwritten')
                AND event NOT IN ('undone', 'failed')
            ) ORDER BY at DESC, seq DESC LIMIT ?"""
        return self._database.query(sql, *position, digest, most)

    def next_review_of(self, session: str, after: str) -> int | None:
        sql = """
            SELECT review FROM reviews JOIN decisions USING (digest)
            WHERE session = ? AND review = id AND at >= ? ORDER BY seq LIMIT 1"""
        rows = self._database.query(sql, session, after)
        return rows[0][0] if rows else None

    def freeze(self) -> Decision | None:
        """The decision by which the gate is frozen now."""
        clause = "WHERE digest = ? AND action IN ('freeze', 'thaw') ORDER BY seq DESC LIMIT 1"
        latest = self._select(clause, NO_PLAN)
        return latest[0] if latest and latest[0].action == "freeze" else None

    def report(self, decision: Decision) -> CheckReport | None:
        """The checks as they stood when it was made."""
        from axiom_tui.model.report import CheckReport  # after the first paint

        wire = self.details(decision).get("report")
        return wire and CheckReport.from_wire(wire, Code.JOURNAL_CORRUPT, "A decision's report")

    def details(self, decision: Decision) -> dict[str, Any]:
        rows = self._database.query("SELECT details FROM decisions WHERE seq = ?", decision.seq)
        return dict(json.loads(rows[0][0])) if rows else {}

    def get(self, seq: int) -> Decision | None:
        return next(iter(self._select("WHERE seq = ?", seq)), None)

    def first_bad(self) -> int | None:
        """The number of the first decision that was edited or removed."""
        previous = ""
        rows = self._database.query(f"SELECT {_HASHED}, details, hash FROM decisions ORDER BY seq")
        for seq, (*fields, details, stored) in enumerate(rows, start=1):
            if fields[0] != seq or stored != _hash(previous, tuple(fields), details):
                return seq
            previous = stored
        # Hashes cannot show that the end was cut off, but an operation left behind does.
        cut_off = self._database.query("SELECT 1 FROM operations WHERE decision > ?", len(rows))
        return len(rows) + 1 if cut_off else None

    def _select(self, clause: str, *values: object) -> list[Decision]:
        return [decision_from(row) for row in self._database.query(f"{_SELECT} {clause}", *values)]


def _hash(previous: str, fields: tuple[Any, ...], details: str) -> str:
    return fingerprint(previous, json.dumps(fields), details)


def decision_from(row: tuple[Any, ...]) -> Decision:
    seq, review, digest, action, name, via, *rest = row
    return Decision(seq, review, digest, action, Actor(name, via), *rest)


_IN_FORCE = "review IS NULL OR review IN (SELECT id FROM reviews WHERE is_open)"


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
