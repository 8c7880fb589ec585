"""The edit tools' calls that the hook has taken up, kept until their turn ends."""

import json
from typing import Literal, NamedTuple

from axiom_tui.store.db.connection import Database

CallState = Literal["waiting", "allow", "deny", "abstain"]

# For agents that report no end of a turn.
_MOST_KEPT = 1000


class CallKey(NamedTuple):
    session: str
    request: str
    """The fingerprint of the edit."""
    call_id: str
    """The agent's own id for the call. Empty if it gives none."""


class HeldCall(NamedTuple):
    id: int
    pid: int
    """The hook that answers it."""
    state: CallState
    message: str
    review: int | None
    outlasts_turn: bool
    """Whether its tool may still write after the turn has ended."""
    deferred: bool
    """Whether the agent may go on without the decision, and must be delivered it at its stop."""


_COLUMNS = ", ".join(HeldCall._fields)


class Calls:
    def __init__(self, database: Database) -> None:
        self._database = database

    def arrive(self, key: CallKey, entry: str, outlasts_turn: bool, pid: int) -> HeldCall:
        """Each configured entry of the hook is sent a call once, and the first to arrive owns it.

        So an entry that has seen this key already is looking at a new call.
        """
        with self._database.transaction():
            rows = self._database.query(
                f"""SELECT entries, {_COLUMNS} FROM calls
                WHERE session = ? AND request = ? AND call_id = ? ORDER BY id DESC LIMIT 1""",
                *key,
            )
            if rows and entry not in (entries := json.loads(rows[0][0])):
                call = HeldCall(*rows[0][1:])
                self._set(call.id, "entries", json.dumps([*entries, entry]))
                return call
            sql = f"""
                INSERT INTO calls (session, request, call_id, entries, pid, outlasts_turn)
                VALUES (?, ?, ?, ?, ?, ?) RETURNING {_COLUMNS}"""
            values = *key, json.dumps([entry]), pid, outlasts_turn
            call = HeldCall(*self._database.query(sql, *values)[0])
            self._database.query("DELETE FROM calls WHERE id <= ?", call.id - _MOST_KEPT)
            return call

    def get(self, call: int) -> HeldCall | None:
        rows = self._database.query(f"SELECT {_COLUMNS} FROM calls WHERE id = ?", call)
        return HeldCall(*rows[0]) if rows else None

    def of_session(self, session: str) -> list[HeldCall]:
        sql = f"SELECT {_COLUMNS} FROM calls WHERE session = ? ORDER BY id"
        return [HeldCall(*row) for row in self._database.query(sql, session)]

    def take_over(self, call: HeldCall, pid: int) -> bool:
        """False if another process was quicker."""
        sql = "UPDATE calls SET pid = ? WHERE id = ? AND pid = ? RETURNING 1"
        return bool(self._database.write(sql, pid, call.id, call.pid))

    def set_review(self, call: int, review: int, deferred: bool) -> None:
        """A repeated call is the one that will hear the decision."""
        with self._database.transaction():
            self._database.query("UPDATE calls SET deferred = 0 WHERE review = ?", review)
            self._set(call, "review", review)
            self._set(call, "deferred", deferred)

    def set_heard(self, call: int) -> None:
        self._set(call, "deferred", False)

    def answer(self, call: int, state: CallState, message: str) -> None:
        sql = "UPDATE calls SET state = ?, message = ? WHERE id = ?"
        self._database.write(sql, state, message, call)

    def forget(self, call: int) -> None:
        self._database.write("DELETE FROM calls WHERE id = ?", call)

    def _set(self, call: int, column: str, value: object) -> None:
        self._database.write(f"UPDATE calls SET {column} = ? WHERE id = ?", value, call)
