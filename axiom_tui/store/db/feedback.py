"""Notes to agents, each bound to one session."""

from axiom_tui.model import clock
from axiom_tui.model.feedback import ENDED_FIRST, Comment, Note, NoteStatus
from axiom_tui.model.wording import storable
from axiom_tui.store.db.connection import Database
from axiom_tui.store.db.reviews import DECIDED

_COMMENT_FIELDS = "path, side, first, last, quote, text"


class Comments:
    def __init__(self, database: Database) -> None:
        self._database = database

    def on(self, review: int) -> list[Comment]:
        sql = f"SELECT {_COMMENT_FIELDS}, id FROM comments WHERE review = ? ORDER BY path, last, id"
        return [Comment(*row) for row in self._database.query(sql, review)]

    def sent(self) -> dict[int, list[Comment]]:
        """By review. No draft is among them."""
        sql = f"""
            SELECT review, {_COMMENT_FIELDS}, id FROM comments WHERE review IN
            (SELECT id FROM reviews WHERE {DECIDED})"""
        by_review: dict[int, list[Comment]] = {}
        for review, *row in self._database.query(sql):
            by_review.setdefault(review, []).append(Comment(*row))
        return by_review

    def sent_before(
        self, position: tuple[str, str, int], digest: str | None, most: int
    ) -> list[tuple[str, int, str, str]]:
        """Time of sending, number, digest and text under its place, newest first.

        A quote is left out: it was cut from a file, maybe in the middle of a credential.
        """
        sql = f"""
            SELECT coalesce((
                SELECT max(at) FROM decisions WHERE digest = reviews.digest AND review = reviews.id
                AND action IN ('approve', 'reject', 'dismiss')
            ), opened_at) AS sent_at, digest, {_COMMENT_FIELDS}, comments.id
            FROM comments JOIN reviews ON reviews.id = review WHERE {DECIDED}
            AND (sent_at, 'comment', comments.id) < (?, ?, ?) AND digest = coalesce(?, digest)
            ORDER BY sent_at DESC, comments.id DESC LIMIT ?"""
        rows = []
        for at, about, *fields in self._database.query(sql, *position, digest, most):
            comment = Comment(*fields)
            rows.append((at, fields[-1], about, f"{comment.place}\n{comment.text}"))
        return rows

    def save(self, review: int, comment: Comment) -> None:
        """One without text is deleted."""
        path, side, first, last, quote, text, number, _ = comment
        with self._database.transaction(durable=True):
            self._database.query("DELETE FROM comments WHERE id = ? AND review = ?", number, review)
            if text:
                sql = (
                    f"INSERT INTO comments (review, {_COMMENT_FIELDS}) VALUES (?, ?, ?, ?, ?, ?, ?)"
                )
                row = review, path, side, first, last, storable(quote), storable(text)
                self._database.query(sql, *row)

    def carry_over(self, ended: int, review: int) -> None:
        self._database.write("UPDATE comments SET review = ? WHERE review = ?", review, ended)


_NOTE_FIELDS = "client_id, text, status, reason"


class Notes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, client_id: str) -> tuple[Note, str] | None:
        """The note and its session."""
        sql = f"SELECT {_NOTE_FIELDS}, session FROM notes WHERE client_id = ?"
        rows = self._database.query(sql, client_id)
        return (Note(*rows[0][:-1]), rows[0][-1]) if rows else None

    def to(self, session: str) -> list[Note]:
        """Those sent, in the order of sending; then the queue."""
        sql = (
            f"SELECT {_NOTE_FIELDS} FROM notes WHERE session = ? ORDER BY status = 'queued', at, id"
        )
        return [Note(*row) for row in self._database.query(sql, session)]

    def waiting_for(self, session: str) -> list[Note]:
        sql = f"""
            SELECT {_NOTE_FIELDS} FROM notes WHERE session = ? AND status = 'accepted'
            ORDER BY at, id"""
        return [Note(*row) for row in self._database.query(sql, session)]

    def sessions_with_undelivered(self, since: str) -> dict[str, str]:
        """Each with its agent: those with a queue, or with a recent note that has not arrived."""
        sql = """
            SELECT session, agent FROM notes WHERE status = 'queued'
            OR at >= ? AND (status = 'accepted' OR status = 'rejected' AND reason = ?)"""
        return dict(self._database.query(sql, since, ENDED_FIRST))

    def delivered(self) -> list[tuple[str, str, str]]:
        """The session, the time of sending and the text of each, oldest first."""
        return self._database.query(
            "SELECT session, at, text FROM notes WHERE status = 'applied' ORDER BY at, id"
        )

    def delivered_before(
        self, position: tuple[str, str, int], most: int
    ) -> list[tuple[str, int, str, str]]:
        """Time, number, an empty digest and text, newest first."""
        sql = """
            SELECT at, id, '', text FROM notes WHERE status = 'applied'
            AND (at, 'note', id) < (?, ?, ?) ORDER BY at DESC, id DESC LIMIT ?"""
        return self._database.query(sql, *position, most)

    def add(self, note: Note, session: str, agent: str) -> None:
        sql = f"INSERT INTO notes ({_NOTE_FIELDS}, session, agent, at) VALUES (?, ?, ?, ?, ?, ?, ?)"
        self._database.write(sql, *note, session, agent, clock.now(), durable=True)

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
