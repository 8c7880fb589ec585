"""The agents' turns, and the messages that wait for their sessions."""

import json
from collections.abc import Iterable
from typing import Any

from axiom_tui.model import clock
from axiom_tui.model.turn import Turn
from axiom_tui.model.wording import storable
from axiom_tui.store.db.connection import Database

_COLUMNS = ", ".join(Turn._fields)


class Turns:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, turn: int | None) -> Turn | None:
        return next(iter(self._select("id = ?", turn)), None) if turn else None

    def among(self, turns: Iterable[int]) -> dict[int, Turn]:
        found = self._select("id IN (SELECT value FROM json_each(?))", json.dumps(list(turns)))
        return {each.id: each for each in found}

    def latest(self, session: str | None) -> Turn | None:
        return next(iter(self._select("session = ? ORDER BY id DESC LIMIT 1", session)), None)

    def open(self) -> list[Turn]:
        """Newest first."""
        return self._select("is_open ORDER BY id DESC")

    def with_background(self) -> list[Turn]:
        return self._select("background != '' ORDER BY id DESC")

    def add(self, session: str, agent: str, prompt: str | None) -> Turn:
        sql = f"""
            INSERT INTO turns (session, agent, prompt, started_at, is_open) VALUES (?, ?, ?, ?, ?)
            RETURNING {_COLUMNS}"""
        values = session, agent, prompt and storable(prompt), clock.now(), prompt is not None
        return Turn(*self._database.write(sql, *values)[0])

    def update(self, turn: int, **columns: Any) -> None:
        sql = f"UPDATE turns SET {', '.join(f'{name} = ?' for name in columns)} WHERE id = ?"
        self._database.write(sql, *columns.values(), turn)

    def commits_of(self, session: str) -> list[str]:
        """The commits and stashes that hold what the session wrote, oldest first."""
        rows = self._database.query(
            "SELECT commits FROM turns WHERE session = ? ORDER BY id", session
        )
        return [commit for (text,) in rows for commit in text.split()]

    def add_commits(self, turn: int, commits: list[str]) -> None:
        sql = "UPDATE turns SET commits = commits || ' ' || ? WHERE id = ?"
        self._database.write(sql, " ".join(commits), turn)

    def _select(self, clause: str, *values: object) -> list[Turn]:
        rows = self._database.query(f"SELECT {_COLUMNS} FROM turns WHERE {clause}", *values)
        return [Turn(*row) for row in rows]


class Messages:
    """What a session has yet to hear about work that it has already written."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, session: str, text: str, resumes: bool) -> None:
        """One that `resumes` sends a stopping agent back to work. Others wait for its next turn."""
        sql = "INSERT INTO messages (session, text, resumes) VALUES (?, ?, ?)"
        self._database.write(sql, session, storable(text), resumes)

    def wait_for(self, session: str, only_resuming: bool = False) -> bool:
        sql = "SELECT 1 FROM messages WHERE session = ? AND resumes >= ?"
        return bool(self._database.query(sql, session, only_resuming))

    def take(self, session: str) -> list[str]:
        sql = "DELETE FROM messages WHERE session = ? RETURNING id, text"
        return [text for _, text in sorted(self._database.write(sql, session))]
