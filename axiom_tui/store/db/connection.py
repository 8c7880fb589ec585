"""The connection to the review database."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store import layout
from axiom_tui.store.data_dir import make_review_folder
from axiom_tui.store.db.migrations import MIGRATIONS
from axiom_tui.store.fs.tree import Tree

_BUSY_SECONDS = 30.0


class Database:
    """One connection, shared by threads.

    Where there is no `.axiom/` or it cannot be written, a database in memory stands in, so that
    looking always works. Whoever records a decision calls `require_on_disk` first.
    """

    def __init__(self, tree: Tree, creates: bool = True) -> None:
        self._tree = tree
        self._creates = creates
        self._guard = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._opened_as: object = None
        self._on_disk = False
        self._openings = 0

    @property
    def on_disk(self) -> bool:
        with self._connected():
            return self._on_disk

    def require_on_disk(self) -> None:
        self._tree.make_folder(layout.AXIOM)
        self.require_writable()

    def require_writable(self) -> None:
        if self._tree.stat_key(layout.AXIOM) and not self.on_disk:
            message = f"{layout.REVIEW} cannot be written, so nothing can be decided here."
            raise AxiomError(Code.ROOT_NOT_ALLOWED, f"{message} Check its owner and permissions.")

    def query(self, sql: str, *values: object) -> list[Any]:
        with self._connected() as connection:
            return connection.execute(sql, values).fetchall()

    def write(self, sql: str, *values: object, durable: bool = False) -> list[Any]:
        """One statement, as a transaction of its own unless one is open."""
        with self.transaction(durable):
            return self.query(sql, *values)

    @contextmanager
    def transaction(self, durable: bool = False) -> Iterator[None]:
        """Make the queries inside all or nothing. `durable` waits for the disk."""
        with self._connected() as connection:
            if connection.in_transaction:
                yield
                return
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            connection.execute("BEGIN IMMEDIATE")
            try:
                yield
                connection.commit()
            finally:
                connection.rollback()  # does nothing after a commit

    def revision(self) -> tuple[int, int, int]:
        """Differs after any change, made by this process or another."""
        with self._connected() as connection:
            (by_others,) = connection.execute("PRAGMA data_version").fetchone()
            return self._openings, by_others, connection.total_changes

    def close(self) -> None:
        with self._guard:
            if self._connection:
                self._connection.close()
                self._connection = None

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with self._guard:
            try:
                yield self._current()
            except sqlite3.OperationalError as error:
                message = f"{layout.DATABASE} cannot be used: {error}. Fix that, then try again."
                raise AxiomError(Code.INTERNAL, message) from error
            except sqlite3.DatabaseError as error:
                message = (
                    f"{layout.DATABASE} is damaged: {error}. Restore it from a backup, or move it "
                    "aside to go on without its decisions. Plans and file copies are not in it."
                )
                raise AxiomError(Code.JOURNAL_CORRUPT, message) from error

    def _current(self) -> sqlite3.Connection:
        connection = self._connection
        if connection and (connection.in_transaction or self._identity() == self._opened_as):
            return connection
        self.close()
        self._on_disk = self._can_write()
        connection = self._open_file() if self._on_disk else _connect(":memory:")
        try:
            if self._on_disk:
                _use_write_ahead_log(connection)
            else:
                self._copy_file_into(connection)
            _migrate(connection)
        except Exception:
            connection.close()  # on Windows, an open file could not be moved aside
            raise
        self._connection, self._opened_as = connection, self._identity()
        self._openings += 1
        return connection

    def _identity(self) -> object:
        """Differs once the connection no longer stands for what is on disk."""
        stat_key = self._tree.stat_key(layout.DATABASE)
        if self._on_disk:
            return stat_key and stat_key[0]
        log = self._tree.stat_key(layout.DATABASE + "-wal")
        return stat_key, log, self._tree.stat_key(layout.AXIOM)

    def _can_write(self) -> bool:
        for path in (layout.DATABASE, *([layout.REVIEW, layout.AXIOM] if self._creates else [])):
            if self._tree.stat_key(path):
                return os.access(self._tree.root / path, os.W_OK)
        return False

    def _open_file(self) -> sqlite3.Connection:
        mode = make_review_folder(self._tree)
        with suppress(FileExistsError):
            self._tree.create(layout.DATABASE, b"", mode)
        self._tree.require_file(layout.DATABASE)
        return _connect(str(self._tree.root / layout.DATABASE))

    def _copy_file_into(self, connection: sqlite3.Connection) -> None:
        file = self._tree.root / layout.DATABASE
        if os.access(file, os.R_OK):
            # With no log beside it, SQLite would want to create one even to read.
            access = "mode=ro" if os.path.exists(f"{file}-wal") else "immutable=1"
            with closing(sqlite3.connect(f"{file.as_uri()}?{access}", uri=True)) as source:
                source.backup(connection)


def _connect(target: str) -> sqlite3.Connection:
    return sqlite3.connect(target, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            # This pragma does not wait for another process that is making the database.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.005)


def _migrate(connection: sqlite3.Connection) -> None:
    if _version(connection) == len(MIGRATIONS):
        return
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        for statements in MIGRATIONS[_version(connection) :]:
            for statement in statements:
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _version(connection: sqlite3.Connection) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        message = f"{layout.DATABASE} was written by a newer axiom-tui. Upgrade this one."
        raise AxiomError(Code.UNSUPPORTED_OP, message)
    return version
