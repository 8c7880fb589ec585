"""The connection to the review database."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any

from axiom_tui.model import clock
from axiom_tui.model.errors import AxiomError, Code, disk_full
from axiom_tui.store import layout
from axiom_tui.store.axiom.folder import prepare_axiom_folder
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.db.migrations import migrate
from axiom_tui.store.fs import space

SCAN_PROBLEM = "scan"
"""The property that says why the last scan did not see everything."""

_BUSY_SECONDS = 30.0
_OLDEST_SQLITE = (3, 35)


class Database:
    """One connection, shared by threads.

    Where there is none yet, or it cannot be written, a database in memory stands in, so that
    looking always works. Whoever records a decision calls `require_on_disk` first.
    """

    def __init__(
        self, data: DataDir, fill_the_log: Callable[[], None], creates: bool = True
    ) -> None:
        self._fill_the_log = fill_the_log
        self._data = data
        self._creates = creates
        self._guard = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._opened_as: object = None
        self._on_disk = False
        self._openings = 0
        self._reads_a_full_disk = False
        self._is_disk_full = False

    def read_even_if_full(self) -> None:
        """Let memory stand in while the disk is full. An agent's processes must fail instead."""
        self._reads_a_full_disk = True

    @property
    def is_disk_full(self) -> bool:
        """Whether memory stands in for that reason."""
        with self._connected():
            return self._is_disk_full

    @property
    def on_disk(self) -> bool:
        with self._connected():
            return self._on_disk

    def require_on_disk(self) -> None:
        if not self.on_disk:
            self._data.project.make_folder(layout.AXIOM)
            self.require_writable()
        prepare_axiom_folder(self._data)

    def require_writable(self) -> None:
        if self.is_disk_full:
            raise disk_full()
        if self._is_wanted() and not self.on_disk:
            message = f"{self._data.shown('.')} cannot be written, so nothing can be decided here."
            raise AxiomError(Code.ROOT_NOT_ALLOWED, f"{message} Check its owner and permissions.")

    def start_anew(self) -> None:
        """Put a lost or damaged database aside, and make an empty one."""
        with self._guard:
            self.close()
            data, stamp = self._data, clock.now().replace(":", "")
            for name in (layout.DATABASE + ending for ending in ("-shm", "-wal", "")):
                if data.exists(name):
                    data.rename(name, f"damaged-{stamp}-{name}")
            with closing(self._open_file()) as connection:
                _use_write_ahead_log(connection)
            self.require_on_disk()

    def query(self, sql: str, *values: object) -> list[Any]:
        with self._connected() as connection:
            return connection.execute(sql, values).fetchall()

    def write_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction(), self._connected() as connection:
            connection.executemany(sql, rows)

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

    def recall(self, name: str) -> Any:
        """One of the few single values that the store remembers, or None."""
        rows = self.query("SELECT value FROM properties WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else None

    def remember(self, name: str, value: object) -> None:
        self.write("INSERT OR REPLACE INTO properties VALUES (?, ?)", name, json.dumps(value))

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
                if space.is_full(self._data.root):  # SQLite often calls that a "disk I/O error"
                    if self._reads_a_full_disk:
                        self._opened_as = None
                    raise disk_full() from error
                message = f"{self._name} cannot be used: {error}. Fix that, then try again."
                raise AxiomError(Code.INTERNAL, message) from error
            except sqlite3.DatabaseError as error:
                raise self._unusable(f"is damaged: {error}") from error

    @property
    def _name(self) -> str:
        return self._data.shown(layout.DATABASE)

    def _unusable(self, problem: str) -> AxiomError:
        message = (
            f"{self._name} {problem}. It held the decisions and any freeze, so nothing is written "
            "without it. Restore it from a backup. To go on without them, a person must run "
            "`axiom-tui recover --new-database`."
        )
        return AxiomError(Code.JOURNAL_CORRUPT, message, reason="database")

    def _current(self) -> sqlite3.Connection:
        connection = self._connection
        if connection and (connection.in_transaction or self._identity() == self._opened_as):
            return connection
        _require_recent_sqlite()
        self.close()
        self._data.locate()
        self._is_disk_full = self._is_low() and space.is_full(self._data.root)
        if self._creates and not self._is_disk_full:
            self._data.move_under_git()
            self._data.follow_a_rename()
        self._require_not_lost()
        self._on_disk = not self._is_disk_full and self._can_write()
        connection = self._open_file() if self._on_disk else _connect(":memory:")
        try:
            if self._on_disk:
                _use_write_ahead_log(connection)
            else:
                self._copy_file_into(connection)
            self._connection = connection  # a migration asks through us
            migrate(connection, self._fill_the_log)
            if self._on_disk:
                self._mark_in_use()
        except Exception:
            self._connection = None
            connection.close()  # on Windows, an open file could not be moved aside
            raise
        self._connection, self._opened_as = connection, self._identity()
        self._openings += 1
        return connection

    def _mark_in_use(self) -> None:
        """So that the loss of the database, or of its whole folder, is noticed."""
        self._data.mark_in_use()
        if self._creates and self._data.project.stat_key(layout.IGNORE_FILE):
            with suppress(OSError, AxiomError):  # looking works without it
                prepare_axiom_folder(self._data)

    def _require_not_lost(self) -> None:
        """Each of these files is written only once the database has content."""
        data = self._data
        was_there = data.stat_key(layout.IN_USE) or data.stat_key(layout.COPIES)
        pointer = None if was_there else data.project.read(layout.POINTER)
        stat_key = data.stat_key(layout.DATABASE)
        if stat_key and stat_key[1]:
            return
        if was_there:
            raise self._unusable("is empty" if stat_key else "is gone")
        if pointer:
            place = pointer.decode(errors="replace").strip()
            raise self._unusable(f"is missing; this project's data was last in {place}")

    def _identity(self) -> object:
        """Differs once the connection no longer stands for what is on disk."""
        stat_key = self._data.stat_key(layout.DATABASE)
        if self._on_disk:
            return stat_key and (stat_key[0], bool(stat_key[1]))
        log = self._data.stat_key(layout.DATABASE + "-wal")
        return stat_key, log, self._data.project.stat_key(layout.AXIOM), self._is_low()

    def _is_low(self) -> bool:
        return self._reads_a_full_disk and space.is_low(self._data.root)

    def _is_wanted(self) -> bool:
        return bool(self._data.stat_key(".") or self._data.project.stat_key(layout.AXIOM))

    def _can_write(self) -> bool:
        file = self._data.root / layout.DATABASE
        if not os.path.lexists(file) and not (self._creates and self._is_wanted()):
            return False
        return os.access(next(filter(os.path.lexists, [file, *file.parents])), os.W_OK)

    def _open_file(self) -> sqlite3.Connection:
        mode = self._data.make()
        with suppress(FileExistsError):
            self._data.create(layout.DATABASE, b"", mode)
        self._data.require_file(layout.DATABASE)
        connection = _connect(str(self._data.root / layout.DATABASE))
        connection.execute("PRAGMA fullfsync = ON")  # macOS needs it to empty the drive's cache
        return connection

    def _copy_file_into(self, connection: sqlite3.Connection) -> None:
        file = self._data.root / layout.DATABASE
        if not os.access(file, os.R_OK):
            return
        # With no log beside it, SQLite would want to create one even to read.
        log = self._data.stat_key(layout.DATABASE + "-wal")
        try:
            _copy(f"{file.as_uri()}?{'mode=ro' if log and log[1] else 'immutable=1'}", connection)
        except sqlite3.OperationalError:
            if not self._is_disk_full:
                raise
            # A killed process left its log. Under an exclusive lock, its index needs no file.
            _copy(file.as_uri(), connection, locking="EXCLUSIVE")


def _copy(uri: str, target: sqlite3.Connection, locking: str = "NORMAL") -> None:
    with closing(sqlite3.connect(uri, uri=True)) as source:
        source.execute(f"PRAGMA locking_mode = {locking}")
        source.execute("PRAGMA schema_version")  # a backup would report this error as "unknown"
        source.backup(target)


def _require_recent_sqlite() -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        oldest = ".".join(map(str, _OLDEST_SQLITE))
        message = (
            f"This Python uses SQLite {sqlite3.sqlite_version}, and axiom-tui needs {oldest} or "
            "later. Install it with a newer Python, as `uv tool install --managed-python` does."
        )
        raise AxiomError(Code.UNSUPPORTED_OP, message)


def _connect(target: str) -> sqlite3.Connection:
    return sqlite3.connect(
        target, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )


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
