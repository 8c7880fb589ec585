"""The scanner's database: each file as it was last seen, with its content.

It mirrors the tree, so a version leaves it when the file changes. Whatever an operation needs has
been put among the copies by then. A scan is one transaction, which also keeps other scans out.
"""

import json
import os
import secrets
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, NamedTuple

import zstandard

from axiom_tui.model.change import Version
from axiom_tui.model.errors import AxiomError, Code, disk_full
from axiom_tui.store import layout
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.fs import space

_BUSY_STEP_SECONDS = 0.05
_CACHE_KIB = 16_384
_GENERATION = "generation"
# Paths are bytes, since a name need not be UTF-8.
_SCHEMA = (
    """CREATE TABLE files (
        folder BLOB, name BLOB, stat INTEGER, sha256 TEXT, mode INTEGER, is_ignored INTEGER,
        content INTEGER, PRIMARY KEY (folder, name)
    ) WITHOUT ROWID""",
    "CREATE TABLE contents (id INTEGER PRIMARY KEY, packed BLOB)",
    """CREATE TABLE folders (
        path BLOB PRIMARY KEY, stat INTEGER, mode INTEGER, is_ignored INTEGER, is_new INTEGER
    ) WITHOUT ROWID""",
    "CREATE TABLE properties (name TEXT PRIMARY KEY, value TEXT)",
    "PRAGMA user_version = 1",
)


class FileRow(NamedTuple):
    stat: int | None
    """A hash of the file's status. None if that cannot be trusted to show the next change."""
    version: Version | None
    """None if the content is not kept."""
    is_ignored: bool


class FolderRow(NamedTuple):
    stat: int | None
    mode: int
    is_ignored: bool
    is_new: bool
    """Whether it appeared while an agent worked."""


class ScanTable:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
        self.changed_folders: set[str] = set()
        """Those whose files have other rows than when the table was opened."""
        self.generation: str | None = self.recall(_GENERATION)
        """It differs after each change to the table."""

    def recall(self, name: str) -> Any:
        rows = self._query("SELECT value FROM properties WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else None

    def remember(self, name: str, value: object) -> None:
        if json.dumps(self.recall(name)) != json.dumps(value):
            self._query("INSERT OR REPLACE INTO properties VALUES (?, ?)", name, json.dumps(value))

    def file(self, path: str) -> FileRow | None:
        sql = "SELECT stat, sha256, mode, is_ignored FROM files WHERE folder = ? AND name = ?"
        for stat, sha256, mode, is_ignored in self._query(sql, *_key(path)):
            return FileRow(stat, sha256 and Version(sha256, mode), bool(is_ignored))
        return None

    def stats_in(self, folder: str) -> list[tuple[bytes, int | None]]:
        """Each file's name and status."""
        return self._query("SELECT name, stat FROM files WHERE folder = ?", os.fsencode(folder))

    def content(self, path: str) -> bytes:
        sql = "SELECT packed FROM files JOIN contents ON id = content WHERE folder = ? AND name = ?"
        return zstandard.decompress(self._query(sql, *_key(path))[0][0])

    def add_file(self, path: str, row: FileRow, content: bytes | None) -> None:
        self.changed_folders.add(path.rpartition("/")[0])
        number = None
        if content is not None:
            sql = "INSERT INTO contents VALUES (NULL, ?)"
            number = self._connection.execute(sql, [self._compressor.compress(content)]).lastrowid
        values = row.stat, *(row.version or (None, None)), row.is_ignored, number
        self._query("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", *_key(path), *values)

    def add_unread_files(self, folder: str, stats: list[tuple[bytes, int | None]]) -> None:
        """By name and status alone."""
        sql = "INSERT INTO files VALUES (?, ?, ?, NULL, NULL, 0, NULL)"
        key = os.fsencode(folder)
        self._connection.executemany(sql, [(key, *each) for each in stats])
        self.changed_folders.add(folder)

    def unread_files(self) -> list[str]:
        rows = self._query("SELECT folder, name FROM files WHERE sha256 IS NULL")
        return [os.fsdecode(folder + b"/" + name if folder else name) for folder, name in rows]

    def update_file(self, path: str, row: FileRow) -> None:
        """For a file whose content is the same."""
        sql = "UPDATE files SET stat = ?, mode = ?, is_ignored = ? WHERE folder = ? AND name = ?"
        self._query(sql, row.stat, row.version and row.version.mode, row.is_ignored, *_key(path))
        self.changed_folders.add(path.rpartition("/")[0])

    def remove_file(self, path: str) -> None:
        self._remove_files("folder = ? AND name = ?", *_key(path))
        self.changed_folders.add(path.rpartition("/")[0])

    def remove_files_in_ignored_folders(self) -> None:
        self._remove_files("folder IN (SELECT path FROM folders WHERE is_ignored)")

    def folder(self, path: str) -> FolderRow | None:
        sql = "SELECT stat, mode, is_ignored, is_new FROM folders WHERE path = ?"
        rows = self._query(sql, os.fsencode(path))
        return FolderRow(*rows[0]) if rows else None

    def folders(self) -> dict[str, FolderRow]:
        rows = self._query("SELECT * FROM folders")
        return {os.fsdecode(path): FolderRow(*row) for path, *row in rows}

    def put_folder(self, path: str, row: FolderRow) -> None:
        self._query(
            "INSERT OR REPLACE INTO folders VALUES (?, ?, ?, ?, ?)", os.fsencode(path), *row
        )
        self.changed_folders.add(path)

    def remove_folder(self, path: str) -> None:
        self._remove_files("folder = ?", os.fsencode(path))
        self._query("DELETE FROM folders WHERE path = ?", os.fsencode(path))
        self.changed_folders.add(path)

    def renew_generation(self) -> str | None:
        """The one that the table has once it is committed."""
        if self._connection.total_changes:
            self.generation = secrets.token_hex(8)
            self.remember(_GENERATION, self.generation)
        return self.generation

    def commit(self) -> None:
        self._connection.commit()

    def _remove_files(self, condition: str, *values: object) -> None:
        sql = f"DELETE FROM files WHERE {condition} RETURNING content"
        for (content,) in self._query(sql, *values):
            self._query("DELETE FROM contents WHERE id = ?", content)

    def _query(self, sql: str, *values: object) -> list[Any]:
        return self._connection.execute(sql, values).fetchall()


@contextmanager
def scan_table(
    data: DataDir, must_stop: Callable[[], bool], place: str = layout.SCAN_DATABASE
) -> Iterator[ScanTable]:
    """Wait until no other scan runs. Nothing is stored unless the caller commits."""
    with suppress(FileExistsError):
        data.create(place, b"", data.make())
    data.require_file(place)
    file, name = data.root / place, data.shown(place)
    try:
        connection = sqlite3.connect(file, timeout=_BUSY_STEP_SECONDS, isolation_level=None)
        with closing(connection):
            _begin(connection, must_stop)
            yield ScanTable(connection)
    except sqlite3.OperationalError as error:
        if space.is_full(data.root):
            raise disk_full() from error
        raise AxiomError(Code.INTERNAL, f"{name} cannot be used: {error}.") from error
    except (sqlite3.DatabaseError, zstandard.ZstdError) as error:
        data.remove(place)
        raise AxiomError(Code.JOURNAL_CORRUPT, f"{name} was damaged, and starts anew.") from error


def _begin(connection: sqlite3.Connection, must_stop: Callable[[], bool]) -> None:
    while not connection.in_transaction:
        try:
            if connection.execute("PRAGMA page_count").fetchone() == (0,):
                connection.execute("PRAGMA auto_vacuum = FULL")  # so that the file shrinks again
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
            connection.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            if must_stop():
                raise AxiomError(Code.LOCKED, "Another scan took too long.") from error
    if connection.execute("PRAGMA user_version").fetchone() == (0,):
        for statement in _SCHEMA:
            connection.execute(statement)


def _key(path: str) -> tuple[bytes, bytes]:
    folder, _, name = os.fsencode(path).rpartition(b"/")
    return folder, name
