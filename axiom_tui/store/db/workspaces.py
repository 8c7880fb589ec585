"""The project's workspaces, and the plans that were scanned from them."""

import os
from pathlib import Path
from typing import Any

from axiom_tui.model import clock
from axiom_tui.model.workspace import ScannedPlan, Workspace
from axiom_tui.store.axiom.leases import is_running
from axiom_tui.store.db.connection import Database

_COLUMNS = ", ".join(Workspace._fields)
_SUPERSEDED_KEPT = 5


def is_in_use(workspace: Workspace) -> bool:
    """Whether its supervisor runs."""
    since = clock.epoch_seconds(workspace.started_at)
    return workspace.pid is not None and is_running(workspace.pid, since)


class Workspaces:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Workspace]:
        rows = self._database.query(f"SELECT {_COLUMNS} FROM workspaces ORDER BY name")
        return [Workspace(name, Path(os.fsdecode(folder)), *rest) for name, folder, *rest in rows]

    def get(self, name: str | None) -> Workspace | None:
        return next((each for each in self.all() if each.name == name), None)

    def put(self, workspace: Workspace) -> None:
        name, folder, *rest = workspace
        sql = f"INSERT OR REPLACE INTO workspaces ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)"
        self._database.write(sql, name, os.fsencode(folder), *rest)

    def update(self, name: str, **columns: Any) -> None:
        sql = f"UPDATE workspaces SET {', '.join(f'{each} = ?' for each in columns)} WHERE name = ?"
        self._database.write(sql, *columns.values(), name)

    def remove(self, name: str) -> None:
        """Its plans stay, as plans of no workspace."""
        with self._database.transaction(durable=True):
            self._database.query("DELETE FROM workspaces WHERE name = ?", name)
            sql = """
                UPDATE reviews SET workspace = NULL WHERE workspace = ? AND state != 'superseded'"""
            self._database.query(sql, name)

    def hand_on(self, ended: str, session: str) -> None:
        """A run hears what the one before it did not."""
        with self._database.transaction():
            sql = "UPDATE messages SET session = ? WHERE session = ?"
            self._database.query(sql, session, ended)
            sql = """
                UPDATE reviews SET session = ? WHERE session = ? AND state != 'superseded'
                AND NOT feedback_delivered"""
            self._database.query(sql, session, ended)


class ScannedPlans:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, digest: str) -> ScannedPlan | None:
        rows = self._database.query("SELECT document FROM scanned_plans WHERE digest = ?", digest)
        if not rows:
            return None
        import zstandard  # not at start-up

        return ScannedPlan.from_json(zstandard.decompress(rows[0][0]))

    def digests(self) -> set[str]:
        return {digest for (digest,) in self._database.query("SELECT digest FROM scanned_plans")}

    def put(self, digest: str, plan: ScannedPlan) -> None:
        import zstandard

        sql = "INSERT OR REPLACE INTO scanned_plans VALUES (?, ?)"
        self._database.write(sql, digest, zstandard.compress(plan.to_json(), level=1))

    def forget_superseded(self, workspace: str) -> None:
        """All but the last few, unless a person has had to do with one."""
        sql = """
            SELECT digest FROM reviews AS old JOIN scanned_plans USING (digest)
            WHERE workspace = ? AND state = 'superseded' AND NOT seen
            AND NOT EXISTS (SELECT 1 FROM reviews WHERE digest = old.digest AND id != old.id)
            AND NOT EXISTS (SELECT 1 FROM reviews WHERE origin = coalesce(old.origin, old.id))
            AND NOT EXISTS (SELECT 1 FROM decisions WHERE digest = old.digest)
            ORDER BY id DESC LIMIT -1 OFFSET ?"""
        with self._database.transaction():
            for (digest,) in self._database.query(sql, workspace, _SUPERSEDED_KEPT):
                for table in ("scanned_plans", "manifests", "reviews"):
                    self._database.query(f"DELETE FROM {table} WHERE digest = ?", digest)
