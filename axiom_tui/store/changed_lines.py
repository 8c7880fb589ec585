"""An index of the lines that plans change, which finds any text of three characters or more."""

from itertools import islice

from axiom_tui.store.database import Database

SHORTEST_TEXT = 3

# Each chunk is a transaction, so a huge plan never keeps a decision waiting.
_LINES_A_CHUNK = 2000


class ChangedLines:
    def __init__(self, database: Database) -> None:
        self._database = database

    def digests(self) -> set[str]:
        rows = self._database.query("SELECT digest FROM chunks WHERE last")
        return {digest for (digest,) in rows}

    def add(self, digest: str, lines: set[str]) -> None:
        rest, last = iter(lines), False
        while not last:
            chunk = list(islice(rest, _LINES_A_CHUNK))
            last = len(chunk) < _LINES_A_CHUNK
            with self._database.transaction():
                sql = "INSERT INTO chunks (digest, last) VALUES (?, ?) RETURNING id"
                [(number,)] = self._database.query(sql, digest, last)
                sql = "INSERT INTO changed_lines (rowid, text) VALUES (?, ?)"
                self._database.query(sql, number, _searchable("\n".join(chunk)))

    def holding(self, text: str) -> set[str]:
        """The digests of the plans that add or remove a line with this text, in any case."""
        phrase = '"' + _searchable(text).replace('"', '""') + '"'
        sql = """
            SELECT digest FROM chunks
            WHERE id IN (SELECT rowid FROM changed_lines WHERE changed_lines MATCH ?)"""
        return {digest for (digest,) in self._database.query(sql, phrase)}


def _searchable(text: str) -> str:
    """SQLite takes no lone surrogate, and stops reading at a NUL."""
    return text.casefold().encode(errors="replace").decode().replace("\0", " ")
