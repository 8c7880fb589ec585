"""Comments. They are drafts while their review is open, and go out with its decision."""

from axiom_tui.model.comment import Comment
from axiom_tui.model.wording import storable
from axiom_tui.store.database import Database
from axiom_tui.store.reviews import DECIDED

_FIELDS = "path, side, first, last, quote, text"


class Comments:
    def __init__(self, database: Database) -> None:
        self._database = database

    def on(self, review: int) -> list[Comment]:
        sql = f"SELECT {_FIELDS}, id FROM comments WHERE review = ? ORDER BY path, last, id"
        return [Comment(*row) for row in self._database.query(sql, review)]

    def sent(self) -> dict[int, list[Comment]]:
        """By review. No draft is among them."""
        sql = f"""
            SELECT review, {_FIELDS}, id FROM comments WHERE review IN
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
            ), opened_at) AS sent_at, digest, {_FIELDS}, comments.id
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
                sql = f"INSERT INTO comments (review, {_FIELDS}) VALUES (?, ?, ?, ?, ?, ?, ?)"
                row = review, path, side, first, last, storable(quote), storable(text)
                self._database.query(sql, *row)

    def carry_over(self, ended: int, review: int) -> None:
        self._database.write("UPDATE comments SET review = ? WHERE review = ?", review, ended)
