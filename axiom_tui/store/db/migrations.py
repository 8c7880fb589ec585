"""The review database's migrations. Add new ones at the end; never edit one that is released."""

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
]
