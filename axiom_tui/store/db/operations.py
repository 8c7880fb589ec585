"""The log: every operation, in order. History, states, blame and undo are queries of it."""

import json
import os
from itertools import starmap
from pathlib import Path
from typing import Any, Literal

from axiom_tui.model.decision import Decision
from axiom_tui.model.digests import short
from axiom_tui.model.operation import Event, Operation
from axiom_tui.model.states import OPERATION_STEPS, OperationStatus, leading_to
from axiom_tui.model.turn import Omission, Origin, ReviewState, Turn
from axiom_tui.store.db import decisions
from axiom_tui.store.db.connection import Database
from axiom_tui.store.db.turns import Turns

HAPPENED = "o.status IN ('done', 'rolled-back', 'overwritten')"
"""SQL for an operation `o` that is part of the history."""
_ON_A_PLAN = f"{HAPPENED} AND o.event IN ('applied', 'rolled-back', 'recovered', 'undone')"
# A rollback of nothing is AXIOM's record of an apply that failed.
_CHANGED_THE_TREE = f"""
    {HAPPENED} AND o.parent IS NULL
    AND (o.event = 'applied' OR (o.event = 'rolled-back' AND o.about IS NOT NULL))"""
# Some of its files are taken back, or an undo that still stands took some lines of one.
_IS_PARTLY_TAKEN_BACK = """
    o.status = 'done' AND EXISTS (
        SELECT 1 FROM effects e
        CROSS JOIN changes c ON c.operation = e.target AND c.path = e.path
        CROSS JOIN operations u ON u.id = e.operation
        LEFT JOIN changes own ON own.operation = u.id AND own.path = e.path
        WHERE e.target = o.id AND (c.status = 'rolled-back' OR (
            e.was = 'done' AND u.event = 'applied' AND u.status IN ('done', 'overwritten')
            AND coalesce(own.status, 'done') = 'done')))"""
# The entries that an undo leaves are numbered right after it.
_LAST_SEQ = """
    iif(o.undoes IS NULL, o.seq, coalesce(
        (SELECT seq - 1 FROM operations WHERE seq > o.seq AND parent IS NULL ORDER BY seq LIMIT 1),
        (SELECT max(seq) FROM operations WHERE seq IS NOT NULL)))"""
# An entry that only says that a plan was put back shares the status of that plan's apply.
_SELECT = f"""
    SELECT o.id, o.event, o.at, iif(o.event = 'applied', coalesce(a.status, o.status), o.status),
        o.digest, o.seq, o.line, o.files, o.parent, o.about, o.undoes, o.started_at,
        o.session, o.turn, o.source, o.command, o.call, o.review_state, o.despite_freeze,
        o.added, o.removed, o.omissions,
        manifests.name, plans.intent, reviews.agent, reviews.work, o.overrides,
        {_IS_PARTLY_TAKEN_BACK}, a.undoes IS NOT NULL, {_LAST_SEQ},
        (SELECT t.event = 'rolled-back' AND t.digest = o.digest
            FROM operations t WHERE t.id = o.undoes),
        {decisions.COLUMNS}
    FROM operations o
    LEFT JOIN operations a ON a.id = o.about
    LEFT JOIN manifests ON manifests.digest = o.digest
    LEFT JOIN plans ON plans.digest = o.digest
    LEFT JOIN decisions ON decisions.seq = o.decision
    LEFT JOIN reviews ON reviews.id = decisions.review"""
_OWN_COLUMNS = 12
_ORIGIN_COLUMNS = slice(_OWN_COLUMNS, _OWN_COLUMNS + len(Origin._fields))
UNREVIEWED = """
    SELECT id FROM operations
    WHERE review_state IN ('unreviewed', 'held') AND status != 'rolled-back'"""


class Operations:
    def __init__(self, database: Database, root: Path) -> None:
        self._database = database
        self._root = root

    def add(
        self, event: Event, at: str, status: OperationStatus = "done", **columns: object
    ) -> int:
        row = {"event": event, "at": at, "status": status} | columns
        marks = ", ".join("?" * len(row))
        sql = f"INSERT INTO operations ({', '.join(row)}) VALUES ({marks}) RETURNING id"
        return int(self._database.write(sql, *row.values())[0][0])

    def update(self, operation: int, **columns: object) -> None:
        sql = f"UPDATE operations SET {', '.join(f'{name} = ?' for name in columns)} WHERE id = ?"
        self._database.write(sql, *columns.values(), operation)

    def move(self, operation: int, status: OperationStatus) -> bool:
        """False if that does not follow from its status, which another process may have moved."""
        sources = json.dumps(leading_to(status, OPERATION_STEPS))
        sql = """
            UPDATE operations SET status = ?
            WHERE id = ? AND status IN (SELECT value FROM json_each(?)) RETURNING 1"""
        return bool(self._database.write(sql, status, operation, sources))

    def get(self, operation: int) -> Operation:
        return self._select("o.id = ?", operation)[0]

    def numbered(self, seq: int) -> Operation | None:
        return self._latest("o.seq = ?", seq)

    def history(self, most: int | None = None, with_derived: bool = True) -> list[Operation]:
        """Newest first."""
        clause = f"{HAPPENED} AND (? OR o.parent IS NULL) ORDER BY o.id DESC LIMIT ?"
        return self._select(clause, with_derived, most or -1)

    def latest(self, digest: str, event: Event | None = None) -> Operation | None:
        """The last word on whether a plan is in the tree, or the last such event."""
        clause = f"o.digest = ? AND o.event = coalesce(?, o.event) AND {_ON_A_PLAN}"
        return self._latest(clause, digest, event)

    def latest_of_each(self) -> dict[str, Operation]:
        latest = f"SELECT max(id) FROM operations o WHERE {_ON_A_PLAN} GROUP BY digest"
        return {each.digest or "": each for each in self._select(f"o.id IN ({latest})")}

    def by_decision(self) -> dict[int, Operation]:
        """The first operation that each decision led to, whatever came of it."""
        first = "SELECT min(id) FROM operations WHERE decision IS NOT NULL GROUP BY decision"
        found = self._select(f"o.id IN ({first})")
        return {each.decision.seq: each for each in found if each.decision}

    def standing(self, digest: str) -> Operation | None:
        """The plan's latest apply that has not been taken back."""
        clause = "o.digest = ? AND o.event = 'applied' AND o.parent IS NULL"
        return self._latest(f"{clause} AND o.status IN ('done', 'overwritten')", digest)

    def latest_attempt(self, digest: str) -> Operation | None:
        """The latest apply, whether or not it came to anything."""
        return self._latest("o.digest = ? AND o.event = 'applied' AND o.parent IS NULL", digest)

    def writes_since(self, operation: int) -> list[Operation]:
        """Those that changed the tree, from this one on, newest first."""
        return self._select(f"o.id >= ? AND {_CHANGED_THE_TREE} ORDER BY o.id DESC", operation)

    def writes_to(self, path: str, up_to: int | None = None) -> list[Operation]:
        clause = f"""
            o.id IN (SELECT operation FROM changes WHERE path = ?) AND o.id <= coalesce(?, o.id)
            AND {_CHANGED_THE_TREE} ORDER BY o.id DESC"""
        return self._select(clause, os.fsencode(path), up_to)

    def writes_of(self, column: Literal["session", "turn"], value: object) -> list[Operation]:
        """Those of a session or a turn that have not been taken back, newest first."""
        clause = f"o.{column} = ? AND o.status != 'rolled-back' AND {_CHANGED_THE_TREE}"
        return self._select(f"{clause} ORDER BY o.id DESC", value)

    def sessions(self) -> list[str]:
        sql = "SELECT DISTINCT session FROM operations WHERE session IS NOT NULL"
        return [session for (session,) in self._database.query(sql)]

    def unreviewed(self) -> list[Operation]:
        """Oldest first."""
        return self._select(f"o.id IN ({UNREVIEWED}) AND {_CHANGED_THE_TREE} ORDER BY o.id")

    def reviewed_by(self, decision: int) -> list[Operation]:
        """The writes that this decision kept, dismissed or approved as a batch, newest first."""
        kept = "SELECT decision FROM operations WHERE reviewed_by = ?1 AND event = 'kept'"
        clause = f"""
            (o.reviewed_by = ?1 OR o.reviewed_by IN ({kept}))
            AND o.event != 'kept' AND o.status != 'rolled-back' ORDER BY o.id DESC"""
        return self._select(clause, decision)

    def reviewers(self) -> dict[int, Decision]:
        """By operation, the decision that kept it, dismissed it or approved it in a batch."""
        sql = f"""
            SELECT o.id, {decisions.COLUMNS} FROM operations o
            JOIN decisions ON decisions.seq = o.reviewed_by"""
        return {row[0]: decisions.decision_from(row[1:]) for row in self._database.query(sql)}

    def join_batch(self, decisions: list[int], batch: int) -> None:
        """Mark the entries of these decisions as members of the batch that `batch` decided."""
        sql = "UPDATE operations SET reviewed_by = ? WHERE decision = ? AND parent IS NULL"
        self._database.write_many(sql, ((batch, each) for each in decisions))

    def of_batch(self, digest: str) -> Operation | None:
        """The entry that stands for a batch which has landed."""
        return self._latest("o.digest = ? AND o.event = 'combined'", digest)

    def set_review_state(
        self, operations: list[Operation], state: ReviewState, decision: int | None = None
    ) -> None:
        sql = "UPDATE operations SET review_state = ?, reviewed_by = ? WHERE id = ?"
        self._database.write_many(sql, ((state, decision, each.id) for each in operations))

    def decision_about(self, review: int, digest: str) -> Operation | None:
        """The entry of the decision that closed a review of unreviewed work."""
        clause = (
            "o.digest = ? AND decisions.review = ? AND o.event IN ('kept', 'rejected', 'dismissed')"
        )
        return self._latest(clause, digest, review)

    def undos_of(self, target: int) -> list[Operation]:
        """Those that took something of an apply and have not been reversed, newest first."""
        took = "SELECT operation FROM effects WHERE target = ?1 AND was = 'done'"
        # An undo that was reversed and then restored is part of the one that restored it.
        restored = f"""
            SELECT target FROM effects
            WHERE operation IN ({took}) AND was = 'rolled-back' AND now = 'done'"""
        clause = f"""
            o.id IN ({took}) AND o.id NOT IN ({restored})
            AND o.status IN ('done', 'overwritten') ORDER BY o.id DESC"""
        return [
            each
            for each in self._select(clause, target)
            if each.event == "applied" or (self.latest(each.digest or "") or each).id == each.id
        ]

    def last_undo(self) -> int | None:
        found: int | None = self._database.query("SELECT max(operation) FROM effects")[0][0]
        return found

    def last_settled(self) -> int:
        """The id up to which every write has ended."""
        writing = self.under_way("writing")
        return writing[0].id - 1 if writing else self._highest("id")

    def under_way(self, status: OperationStatus, digest: str | None = None) -> list[Operation]:
        """Those that are `writing`, perhaps no longer, or `handed`. Oldest first."""
        clause = """
            o.id IN (SELECT id FROM operations WHERE status IN ('writing', 'handed'))
            AND o.status = ? AND o.digest = coalesce(?, o.digest) ORDER BY o.id"""
        return self._select(clause, status, digest)

    def digests_being_written(self) -> set[str]:
        """With a batch's, those of its members."""
        digests = {each.digest or "" for each in self.under_way("writing")}
        sql = "SELECT digest FROM reviews WHERE is_open AND batch = ?"
        return digests | {row[0] for each in digests for row in self._database.query(sql, each)}

    def not_imported(self, since: int = 0) -> list[Operation]:
        """AXIOM's own writes whose changes are not in the log yet. Oldest first."""
        unread = "SELECT id FROM operations WHERE decision IS NULL AND folders IS NULL AND id >= ?"
        return self._select(f"o.id IN ({unread}) AND {_CHANGED_THE_TREE} ORDER BY o.id", since)

    def has_run(self, digest: str, started_at: str) -> bool:
        """Whether a write of ours is behind the journal that says so."""
        sql = """
            SELECT 1 FROM operations WHERE digest = ? AND started_at = ? AND decision IS NOT NULL
            AND status NOT IN ('writing', 'handed') AND (event = 'applied' OR status = 'done')"""
        return bool(self._database.query(sql, digest, started_at))

    def digests(self) -> set[str]:
        """Of the plans that were written, or are being."""
        sql = """
            SELECT DISTINCT digest FROM operations
            WHERE files IS NOT NULL AND status != 'abandoned'"""
        return {digest for (digest,) in self._database.query(sql)}

    def unexported(self) -> list[str]:
        """The digests of which AXIOM's files may not say what the log does."""
        sql = "SELECT digest FROM operations INDEXED BY unexported WHERE NOT is_exported"
        return list(dict.fromkeys(digest for (digest,) in self._database.query(sql)))

    def set_exported(self, digests: list[str]) -> None:
        sql = """
            UPDATE operations INDEXED BY unexported SET is_exported = 1
            WHERE NOT is_exported AND digest = ?"""
        self._database.write_many(sql, zip(digests))

    def next_seq(self) -> int:
        return self._highest("seq") + 1

    def last_line(self) -> int:
        return self._highest("line")

    def lines(self) -> dict[int, tuple[str, Event]]:
        sql = "SELECT line, digest, event FROM operations WHERE line IS NOT NULL"
        return {line: (digest, event) for line, digest, event in self._database.query(sql)}

    def after_line(self, line: int) -> list[Operation]:
        return self._select("o.line > ? ORDER BY o.line", line)

    def forget_lines_from(self, line: int) -> None:
        self._database.write("UPDATE operations SET line = NULL WHERE line >= ?", line)

    def _highest(self, column: str) -> int:
        sql = f"SELECT max({column}) FROM operations WHERE {column} IS NOT NULL"
        return int(self._database.query(sql)[0][0] or 0)

    def _latest(self, clause: str, *values: object) -> Operation | None:
        return next(iter(self._select(f"{clause} ORDER BY o.id DESC LIMIT 1", *values)), None)

    def _select(self, clause: str, *values: object) -> list[Operation]:
        rows = self._database.query(f"{_SELECT} WHERE {clause}", *values)
        origins = [Origin(*row[_ORIGIN_COLUMNS]) for row in rows]
        numbers = {origin.turn for origin in origins if origin.turn}
        turns = Turns(self._database).among(numbers) if numbers else {}
        return [
            self._operation(row, origin, turns.get(origin.turn or 0))
            for row, origin in zip(rows, origins, strict=True)
        ]

    def _operation(self, row: tuple[Any, ...], origin: Origin, turn: Turn | None) -> Operation:
        own = Operation(*row[:_OWN_COLUMNS])
        rest = list(row[_ORIGIN_COLUMNS.stop :])
        added, removed, omissions, name, intent, agent, work, overrides, *rest = rest
        is_partly, is_about_a_reversal, last_seq, repeats_a_plan, *decision = rest
        return own._replace(
            name=name or short(own.digest or ""),
            intent=intent,
            agent=agent or (turn.agent if turn else None),
            decision=decisions.decision_from(tuple(decision)) if decision[0] else None,
            overrides=overrides and decisions.Decisions(self._database).get(overrides),
            is_about_work=work is not None,
            is_partly_taken_back=bool(is_partly),
            is_about_a_reversal=bool(is_about_a_reversal),
            repeats_a_plan=bool(repeats_a_plan),
            last_seq=last_seq,
            root=self._root,
            origin=origin,
            turn=turn,
            line_counts=None if added is None else (added, removed),
            omissions=tuple(starmap(Omission, json.loads(omissions))) if omissions else (),
        )
