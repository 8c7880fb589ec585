"""The review database's migrations. Add new ones at the end; never edit one that is released."""

import sqlite3
from collections.abc import Callable

from axiom_tui.model.errors import AxiomError, Code

MIGRATIONS: list[list[str]] = [
    [
        # An index of the manifests, so that history needs no bundle to be opened.
        """CREATE TABLE manifests (
            digest TEXT PRIMARY KEY,
            name TEXT NOT NULL,
            paths TEXT NOT NULL,
            hashes TEXT NOT NULL
        )""",
        # The Plan behind a bundle, in the form that planDigest hashes.
        """CREATE TABLE plans (
            digest TEXT PRIMARY KEY,
            intent TEXT NOT NULL,
            plan TEXT NOT NULL
        )""",
        # One row each time a digest comes up for review.
        """CREATE TABLE reviews (
            id INTEGER PRIMARY KEY,
            digest TEXT NOT NULL,
            opened_at TEXT NOT NULL,
            agent TEXT,
            run TEXT,
            journal_before TEXT,
            base TEXT,
            shown TEXT,
            closed_as TEXT,
            seal_stamp TEXT,
            superseded_by TEXT,
            request TEXT,
            told INTEGER NOT NULL DEFAULT 0,
            handoff TEXT,
            undo TEXT,
            origin INTEGER,
            amends INTEGER,
            amended TEXT,
            seen INTEGER NOT NULL DEFAULT 0,
            refusals INTEGER NOT NULL DEFAULT 0,
            briefed INTEGER NOT NULL DEFAULT 0,
            verify_run INTEGER
        )""",
        "CREATE INDEX reviews_by_origin ON reviews (origin, id) WHERE origin IS NOT NULL",
        "CREATE INDEX reviews_by_run ON reviews (run, id) WHERE run IS NOT NULL",
        "CREATE INDEX reviews_by_request ON reviews (request, id) WHERE request IS NOT NULL",
        "CREATE INDEX reviews_by_digest ON reviews (digest, id)",
        "CREATE UNIQUE INDEX one_open_review ON reviews (digest) WHERE closed_as IS NULL",
        """CREATE TABLE decisions (
            seq INTEGER PRIMARY KEY,
            review INTEGER,
            digest TEXT NOT NULL,
            action TEXT NOT NULL,
            actor TEXT NOT NULL,
            via TEXT NOT NULL,
            at TEXT NOT NULL,
            branch TEXT,
            git_commit TEXT,
            reason TEXT NOT NULL,
            hash TEXT NOT NULL,
            details TEXT NOT NULL
        )""",
        "CREATE INDEX decisions_by_digest ON decisions (digest, seq)",
        # A decision to write is recorded first. What came of it is known only afterwards.
        """CREATE TABLE outcomes (
            decision INTEGER PRIMARY KEY,
            outcome TEXT
        )""",
        "CREATE INDEX unsettled ON outcomes (decision) WHERE outcome IS NULL",
        # The waivers in force. The decisions keep the record of each.
        """CREATE TABLE waivers (
            decision INTEGER PRIMARY KEY,
            review INTEGER,
            finding TEXT NOT NULL,
            path TEXT,
            match TEXT,
            actor TEXT NOT NULL,
            reason TEXT NOT NULL
        )""",
        """CREATE TABLE comments (
            id INTEGER PRIMARY KEY,
            review INTEGER NOT NULL,
            path TEXT NOT NULL,
            side TEXT NOT NULL,
            first INTEGER NOT NULL,
            last INTEGER NOT NULL,
            quote TEXT NOT NULL,
            text TEXT NOT NULL
        )""",
        "CREATE INDEX comments_by_review ON comments (review)",
        """CREATE TABLE notes (
            id INTEGER PRIMARY KEY,
            client_id TEXT NOT NULL UNIQUE,
            run TEXT NOT NULL,
            agent TEXT NOT NULL,
            text TEXT NOT NULL,
            status TEXT NOT NULL,
            reason TEXT NOT NULL,
            at TEXT NOT NULL
        )""",
        "CREATE INDEX notes_by_run ON notes (run, status)",
        """CREATE TABLE verify_runs (
            id INTEGER PRIMARY KEY,
            digest TEXT NOT NULL,
            tree TEXT NOT NULL,
            git_commit TEXT,
            clean INTEGER NOT NULL,
            command TEXT NOT NULL,
            status TEXT NOT NULL,
            exit_code INTEGER,
            started_at TEXT NOT NULL,
            elapsed_ms INTEGER NOT NULL,
            actor TEXT NOT NULL,
            via TEXT NOT NULL,
            output TEXT NOT NULL
        )""",
        "CREATE INDEX verify_runs_by_digest ON verify_runs (digest, id)",
        "CREATE TABLE skills (name TEXT PRIMARY KEY, record TEXT NOT NULL)",
        # What each of AXIOM's own applies changed, read while its backups were still there.
        """CREATE TABLE foreign_writes (
            digest TEXT NOT NULL,
            at TEXT NOT NULL,
            write TEXT NOT NULL,
            PRIMARY KEY (digest, at)
        )""",
        "CREATE TABLE pruned (sha256 TEXT PRIMARY KEY) WITHOUT ROWID",
        # The changed lines of plans, in chunks, for the journal's filter.
        "CREATE TABLE chunks (id INTEGER PRIMARY KEY, digest TEXT NOT NULL, last INTEGER NOT NULL)",
        """CREATE VIRTUAL TABLE changed_lines USING fts5 (
            text, content = '', columnsize = 0, tokenize = 'trigram case_sensitive 1'
        )""",
        "CREATE TABLE viewed (fingerprint TEXT PRIMARY KEY) WITHOUT ROWID",
    ],
    [
        "ALTER TABLE reviews RENAME COLUMN run TO session",
        "ALTER TABLE reviews RENAME COLUMN told TO delivered",
        "ALTER TABLE reviews RENAME COLUMN briefed TO feedback_delivered",
        "ALTER TABLE notes RENAME COLUMN run TO session",
        "ALTER TABLE reviews ADD COLUMN taken_by TEXT",
        """CREATE TABLE calls (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            session TEXT NOT NULL,
            request TEXT NOT NULL,
            call_id TEXT NOT NULL,
            entries TEXT NOT NULL,
            pid INTEGER NOT NULL,
            state TEXT NOT NULL DEFAULT 'waiting',
            message TEXT NOT NULL DEFAULT '',
            review INTEGER,
            outlasts_turn INTEGER NOT NULL,
            deferred INTEGER NOT NULL DEFAULT 0
        )""",
    ],
    [
        """CREATE TABLE operations (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            event TEXT NOT NULL,
            at TEXT NOT NULL,
            status TEXT NOT NULL,
            digest TEXT,
            seq INTEGER,
            line INTEGER,
            files INTEGER,
            parent INTEGER,
            about INTEGER,
            undoes INTEGER,
            started_at TEXT,
            decision INTEGER,
            overrides INTEGER,
            folders TEXT,
            is_exported INTEGER NOT NULL DEFAULT 1
        )""",
        "CREATE INDEX operations_by_digest ON operations (digest, id)",
        "CREATE INDEX operations_by_decision ON operations (decision)",
        "CREATE INDEX operations_by_seq ON operations (seq) WHERE seq IS NOT NULL",
        "CREATE INDEX operations_by_line ON operations (line) WHERE line IS NOT NULL",
        "CREATE INDEX under_way ON operations (id) WHERE status IN ('writing', 'handed')",
        "CREATE INDEX unexported ON operations (id) WHERE NOT is_exported",
        "CREATE INDEX unread ON operations (id) WHERE decision IS NULL AND folders IS NULL",
        # Paths are bytes, since a name need not be UTF-8.
        """CREATE TABLE changes (
            operation INTEGER NOT NULL,
            path BLOB NOT NULL,
            before_hash TEXT,
            before_mode INTEGER,
            after_hash TEXT,
            after_mode INTEGER,
            attributes TEXT,
            status TEXT NOT NULL,
            PRIMARY KEY (operation, path)
        ) WITHOUT ROWID""",
        "CREATE INDEX changes_by_path ON changes (path, operation)",
        """CREATE TABLE effects (
            operation INTEGER NOT NULL,
            target INTEGER NOT NULL,
            path BLOB NOT NULL,
            was TEXT NOT NULL,
            now TEXT NOT NULL,
            PRIMARY KEY (operation, target, path)
        ) WITHOUT ROWID""",
        "CREATE INDEX effects_by_target ON effects (target, operation)",
        "CREATE TABLE bundles (digest TEXT PRIMARY KEY, kept_at TEXT NOT NULL, document BLOB)",
        "CREATE TABLE properties (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
        "INSERT INTO properties VALUES ('salt', json_quote(hex(randomblob(32))))",
        "ALTER TABLE reviews ADD COLUMN state TEXT NOT NULL DEFAULT 'pending'",
        "ALTER TABLE reviews ADD COLUMN is_open INTEGER NOT NULL DEFAULT 1",
        "ALTER TABLE reviews ADD COLUMN opened_after INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE reviews ADD COLUMN may_show_anew INTEGER NOT NULL DEFAULT 0",
        """UPDATE reviews SET
            is_open = closed_as IS NULL,
            state = CASE
                WHEN closed_as = 'written' THEN 'applied'
                WHEN closed_as IS NOT NULL THEN closed_as
                WHEN handoff = 'diverged' THEN 'diverged'
                WHEN handoff IS NOT NULL THEN 'approved'
                ELSE 'pending' END,
            taken_by = coalesce(
                taken_by, iif(closed_as = 'written' AND handoff = 'taken', '', NULL))
        """,
        "DROP INDEX one_open_review",
        "CREATE UNIQUE INDEX one_open_review ON reviews (digest) WHERE is_open",
        "ALTER TABLE reviews DROP COLUMN closed_as",
        "ALTER TABLE reviews DROP COLUMN handoff",
    ],
    [
        """CREATE TABLE turns (
            id INTEGER PRIMARY KEY,
            session TEXT NOT NULL,
            agent TEXT NOT NULL,
            prompt TEXT,
            closing TEXT NOT NULL DEFAULT '',
            started_at TEXT NOT NULL,
            is_open INTEGER NOT NULL,
            background TEXT NOT NULL DEFAULT '',
            commits TEXT NOT NULL DEFAULT ''
        )""",
        "CREATE INDEX turns_by_session ON turns (session, id)",
        "CREATE INDEX open_turns ON turns (id) WHERE is_open",
        "CREATE INDEX turns_with_background ON turns (id) WHERE background != ''",
        """CREATE TABLE messages (
            id INTEGER PRIMARY KEY,
            session TEXT NOT NULL,
            text TEXT NOT NULL,
            resumes INTEGER NOT NULL
        )""",
        "CREATE INDEX messages_by_session ON messages (session)",
        "ALTER TABLE operations ADD COLUMN session TEXT",
        "ALTER TABLE operations ADD COLUMN turn INTEGER",
        "ALTER TABLE operations ADD COLUMN source TEXT",
        "ALTER TABLE operations ADD COLUMN command TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE operations ADD COLUMN call TEXT",
        "ALTER TABLE operations ADD COLUMN review_state TEXT",
        "ALTER TABLE operations ADD COLUMN despite_freeze INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE operations ADD COLUMN reviewed_by INTEGER",
        "ALTER TABLE operations ADD COLUMN added INTEGER",
        "ALTER TABLE operations ADD COLUMN removed INTEGER",
        "ALTER TABLE operations ADD COLUMN omissions TEXT",
        "CREATE INDEX operations_by_session ON operations (session, id) WHERE session IS NOT NULL",
        "CREATE INDEX operations_by_turn ON operations (turn, id) WHERE turn IS NOT NULL",
        """CREATE INDEX unreviewed ON operations (id)
            WHERE review_state IN ('unreviewed', 'held') AND status != 'rolled-back'""",
        "ALTER TABLE changes ADD COLUMN visibility TEXT",
        "ALTER TABLE reviews ADD COLUMN turn INTEGER",
        "ALTER TABLE reviews ADD COLUMN work TEXT",
        "CREATE INDEX reviews_by_work ON reviews (work, id) WHERE work IS NOT NULL",
    ],
    [
        """CREATE TABLE workspaces (
            name TEXT PRIMARY KEY,
            folder BLOB NOT NULL,
            agent TEXT NOT NULL,
            session TEXT NOT NULL,
            started_at TEXT NOT NULL,
            pid INTEGER,
            is_working INTEGER NOT NULL
        )""",
        "CREATE TABLE scanned_plans (digest TEXT PRIMARY KEY, document BLOB NOT NULL)",
        "ALTER TABLE reviews ADD COLUMN workspace TEXT",
        "ALTER TABLE reviews ADD COLUMN left_out TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE reviews ADD COLUMN is_carried_back INTEGER NOT NULL DEFAULT 0",
        "CREATE INDEX reviews_by_workspace ON reviews (workspace, id) WHERE workspace IS NOT NULL",
    ],
    ["ALTER TABLE reviews ADD COLUMN batch TEXT"],
    ["ALTER TABLE reviews ADD COLUMN branch_request TEXT"],
]

_FIRST_WITH_OPERATIONS = 3
# The log is filled from these, after the last migration, and then they go.
_REPLACED_BY_OPERATIONS = [
    "DROP TABLE outcomes",
    "DROP TABLE foreign_writes",
    "ALTER TABLE reviews DROP COLUMN journal_before",
]


_FIRST_WITH_TURNS = 4
# These too need the filled log. An automatic approval counted as read once it had been opened.
_SESSIONS_OF_OLD_WRITES = [
    """UPDATE operations SET session = reviews.session
        FROM decisions JOIN reviews ON reviews.id = decisions.review
        WHERE decisions.seq = operations.decision AND event = 'applied' AND parent IS NULL""",
    """UPDATE operations
        SET review_state = 'unreviewed', session = coalesce(reviews.session, reviews.agent, 'auto')
        FROM decisions JOIN reviews ON reviews.id = decisions.review
        WHERE decisions.seq = operations.decision AND event = 'applied' AND parent IS NULL
        AND (actor, via) = ('auto', 'auto') AND hash NOT IN (SELECT fingerprint FROM viewed)""",
]


def migrate(connection: sqlite3.Connection, fill_the_log: Callable[[], None]) -> None:
    """All that is missing runs in one transaction."""
    if _version(connection) == len(MIGRATIONS):
        return
    connection.execute("BEGIN IMMEDIATE")
    try:
        version = _version(connection)  # another process may have been quicker
        for statements in MIGRATIONS[version:]:
            for statement in statements:
                connection.execute(statement)
        if 0 < version < _FIRST_WITH_OPERATIONS:
            fill_the_log()
        for statement in _REPLACED_BY_OPERATIONS if version < _FIRST_WITH_OPERATIONS else ():
            connection.execute(statement)
        for statement in _SESSIONS_OF_OLD_WRITES if version < _FIRST_WITH_TURNS else ():
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        connection.commit()
    finally:
        connection.rollback()  # does nothing after a commit


def _version(connection: sqlite3.Connection) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        message = "The review database was written by a newer axiom-tui. Upgrade this one."
        raise AxiomError(Code.UNSUPPORTED_OP, message)
    return version
