"""The recorded runs of the verify command, and the skills that cite them."""

from axiom_tui.model.verify_run import VerifyRun
from axiom_tui.model.wording import storable
from axiom_tui.store.db.connection import Database

_NO_SUCH_COMMAND = 127
_FIELDS = (
    "digest, tree, git_commit, clean, command, status, exit_code, started_at, elapsed_ms, "
    "actor, via, output"
)


class VerifyRuns:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, number: int) -> VerifyRun | None:
        return self._last("id = ?", number)

    def latest(self, digest: str) -> VerifyRun | None:
        """A cancelled run says nothing of the plan, so it hides no earlier result."""
        return self._last("digest = ? AND status != 'cancelled'", digest)

    def failure_beside(self, run: VerifyRun) -> VerifyRun | None:
        """Another command's last run on the same files, if it failed. A mistyped one never ran."""
        condition = f"""
            status != 'passed' AND exit_code IS NOT {_NO_SUCH_COMMAND} AND id IN (
                SELECT max(id) FROM verify_runs
                WHERE digest = ? AND tree = ? AND command != ? AND status != 'cancelled'
                GROUP BY command)"""
        return self._last(condition, run.digest, run.tree, run.command)

    def sent_with(self, review: int) -> VerifyRun | None:
        return self._last("id = (SELECT verify_run FROM reviews WHERE id = ?)", review)

    def add(self, run: VerifyRun) -> VerifyRun:
        values = run._replace(command=storable(run.command))[:-1]
        placeholders = ", ".join("?" * len(values))
        sql = f"INSERT INTO verify_runs ({_FIELDS}) VALUES ({placeholders}) RETURNING id"
        [(number,)] = self._database.write(sql, *values, durable=True)
        return run._replace(id=number)

    def send_with(self, review: int, run: VerifyRun) -> None:
        self._database.write("UPDATE reviews SET verify_run = ? WHERE id = ?", run.id, review)

    def _last(self, condition: str, *values: object) -> VerifyRun | None:
        sql = f"SELECT {_FIELDS}, id FROM verify_runs WHERE {condition} ORDER BY id DESC LIMIT 1"
        rows = self._database.query(sql, *values)
        return VerifyRun(*rows[0]) if rows else None


class Skills:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str) -> str | None:
        rows = self._database.query("SELECT record FROM skills WHERE name = ?", name)
        return rows[0][0] if rows else None

    def names(self) -> list[str]:
        return [name for (name,) in self._database.query("SELECT name FROM skills ORDER BY name")]

    def save(self, name: str, record: str) -> None:
        self._database.require_on_disk()
        sql = "INSERT OR REPLACE INTO skills VALUES (?, ?)"
        self._database.write(sql, name, record, durable=True)
