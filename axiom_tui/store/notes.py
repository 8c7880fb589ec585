"""Notes to agents, each bound to one run."""

from axiom_tui.model import clock
from axiom_tui.model.note import ENDED_FIRST, Note, NoteStatus
from axiom_tui.store.database import Database

_FIELDS = "client_id, text, status, reason"


class Notes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, client_id: str) -> tuple[Note, str] | None:
        """The note and its run."""
        sql = f"SELECT {_FIELDS}, run FROM notes WHERE client_id = ?"
        rows = self._database.query(sql, client_id)
        return (Note(*rows[0][:-1]), rows[0][-1]) if rows else None

    def to(self, run: str) -> list[Note]:
        """Those sent, in the order of sending; then the queue."""
        sql = f"SELECT {_FIELDS} FROM notes WHERE run = ? ORDER BY status = 'queued', at, id"
        return [Note(*row) for row in self._database.query(sql, run)]

    def waiting_for(self, run: str) -> list[Note]:
        sql = f"SELECT {_FIELDS} FROM notes WHERE run = ? AND status = 'accepted' ORDER BY at, id"
        return [Note(*row) for row in self._database.query(sql, run)]

    def runs_with_undelivered(self, since: str) -> dict[str, str]:
        """Each with its agent: those with a queue, or with a recent note that has not arrived."""
        sql = """
            SELECT run, agent FROM notes WHERE status = 'queued'
            OR at >= ? AND (status = 'accepted' OR status = 'rejected' AND reason = ?)"""
        return dict(self._database.query(sql, since, ENDED_FIRST))

    def delivered(self) -> list[tuple[str, str, str]]:
        """The run, the time of sending and the text of each, oldest first."""
        return self._database.query(
            "SELECT run, at, text FROM notes WHERE status = 'applied' ORDER BY at, id"
        )

    def delivered_before(
        self, position: tuple[str, str, int], most: int
    ) -> list[tuple[str, int, str, str]]:
        """Time, number, an empty digest and text, newest first."""
        sql = """
            SELECT at, id, '', text FROM notes WHERE status = 'applied'
            AND (at, 'note', id) < (?, ?, ?) ORDER BY at DESC, id DESC LIMIT ?"""
        return self._database.query(sql, *position, most)

    def add(self, note: Note, run: str, agent: str) -> None:
        sql = f"INSERT INTO notes ({_FIELDS}, run, agent, at) VALUES (?, ?, ?, ?, ?, ?, ?)"
        self._database.write(sql, *note, run, agent, clock.now(), durable=True)

    def move(self, note: Note, status: NoteStatus, reason: str = "") -> bool:
        """False if another process has moved it meanwhile."""
        sql = """
            UPDATE notes SET status = ?, reason = ?, at = iif(status = 'queued', ?, at)
            WHERE client_id = ? AND status = ? RETURNING 1"""
        return bool(self._database.write(sql, status, reason, clock.now(), note.id, note.status))

    def reword(self, note: Note, text: str) -> bool:
        """False unless it is still queued."""
        sql = "UPDATE notes SET text = ? WHERE client_id = ? AND status = 'queued' RETURNING 1"
        return bool(self._database.write(sql, text, note.id, durable=True))
