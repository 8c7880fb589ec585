"""The change set of each operation, and which of those changes are still in the tree."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from axiom_tui.model.change import Change, Version
from axiom_tui.model.operation import Effect, Folders, Undo
from axiom_tui.model.states import OperationStatus
from axiom_tui.model.turn import Visibility
from axiom_tui.store.db.connection import Database
from axiom_tui.store.db.operations import HAPPENED, UNREVIEWED
from axiom_tui.store.fs.attributes import Attributes

_AMONG = "IN (SELECT value FROM json_each(?))"
_PATHS_CONCERNED = f"""
    SELECT path FROM changes WHERE operation {_AMONG}
    UNION SELECT path FROM effects WHERE operation {_AMONG}"""


class Changes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self,
        operation: int,
        changes: Iterable[Change],
        folders: Folders,
        attributes: Mapping[str, Attributes] | None = None,
        status: OperationStatus = "done",
    ) -> None:
        """`attributes` are those of the replaced files."""
        texts = {path: each.to_json() for path, each in (attributes or {}).items()}
        rows = (
            (os.fsencode(path), *_columns(before), *_columns(after), texts.get(path))
            for path, before, after in changes
        )
        with self._database.transaction():
            sql = "INSERT OR REPLACE INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)"
            self._database.write_many(sql, ((operation, *row, status) for row in rows))
            sql = "UPDATE operations SET folders = ? WHERE id = ?"
            self._database.write(sql, json.dumps(folders), operation)

    def of(self, operation: int, path: str | None = None) -> list[Change]:
        """In the order of their paths' bytes, as in a manifest."""
        sql = "SELECT path, before_hash, before_mode, after_hash, after_mode FROM changes"
        if path is None:
            rows = self._database.query(f"{sql} WHERE operation = ? ORDER BY path", operation)
        else:
            sql += " WHERE operation = ? AND path = ?"
            rows = self._database.query(sql, operation, os.fsencode(path))
        return [Change(os.fsdecode(row[0]), *_versions(row[1:])) for row in rows]

    def all(self) -> list[tuple[int, Change, bool, bool]]:
        """Oldest first: each with its operation, whether it stands, and whether git ignored it."""
        sql = """
            SELECT operation, path, before_hash, before_mode, after_hash, after_mode,
                status = 'done', visibility IS NOT NULL
            FROM changes ORDER BY operation"""
        return [
            (operation, Change(os.fsdecode(path), *_versions(versions)), stands, is_ignored)
            for operation, path, *versions, stands, is_ignored in self._database.query(sql)
        ]

    def set_visibility(self, operation: int, by_path: Mapping[str, Visibility]) -> None:
        sql = "UPDATE changes SET visibility = ? WHERE operation = ? AND path = ?"
        rows = ((each, operation, os.fsencode(path)) for path, each in by_path.items())
        self._database.write_many(sql, rows)

    def visibility(self, operations: list[int]) -> dict[str, Visibility]:
        """Of the ignored files among their changes. A path once up for review stays so."""
        sql = f"""
            SELECT path, max(visibility) FROM changes WHERE operation {_AMONG} GROUP BY path
            HAVING max(visibility) = 'masked' OR count(visibility) = count()"""
        rows = self._database.query(sql, json.dumps(operations))
        return {os.fsdecode(path): visibility for path, visibility in rows}

    def unreviewed_paths(self) -> list[str]:
        sql = f"SELECT DISTINCT path FROM changes WHERE operation IN ({UNREVIEWED})"
        return [os.fsdecode(path) for (path,) in self._database.query(sql)]

    def standing_paths(self, operation: int) -> set[str]:
        """Those at which no undo has taken the apply's change away."""
        sql = "SELECT path FROM changes WHERE operation = ? AND status = 'done'"
        return {os.fsdecode(path) for (path,) in self._database.query(sql, operation)}

    def undone_paths(self, operation: int) -> set[str]:
        sql = "SELECT path FROM changes WHERE operation = ? AND status != 'done'"
        return {os.fsdecode(path) for (path,) in self._database.query(sql, operation)}

    def folders(self, operation: int) -> Folders | None:
        """None while the operation's changes are not in the log."""
        [(text,)] = self._database.query("SELECT folders FROM operations WHERE id = ?", operation)
        return Folders(*json.loads(text)) if text else None

    def attributes(self, operations: list[int]) -> dict[str, Attributes]:
        """Those that each file had before the first of these operations, unless they are plain."""
        sql = f"""
            SELECT path, attributes FROM changes WHERE operation {_AMONG}
            AND attributes IS NOT NULL ORDER BY operation DESC"""
        rows = self._database.query(sql, json.dumps(operations))
        return {os.fsdecode(path): Attributes.from_json(text) for path, text in rows}

    def effects_of_undoing(self, undo: Undo) -> list[Effect]:
        """At a merged path only the targets' changes go. Elsewhere, so do all later ones."""
        targets, taken, kept = undo.targets, set(undo.targets), set(undo.merged)
        rewound_to = dict.fromkeys(undo.cleared, min(targets))
        rewound_to |= {path: each for each, path in self._paths(targets) if path not in kept}
        wanted: dict[tuple[int, str], OperationStatus] = {}
        # What a cancelled undo did to an older change is cancelled with it.
        for operation, (target, path, was, _) in self.effects_since(min(targets)):
            start = rewound_to.get(path, operation)
            if (operation in taken or operation > start) and target < start:
                wanted[target, path] = was
        wanted |= dict.fromkeys(undo.revived, "done")
        since = min([*targets, *(each for each, _ in wanted)])
        statuses = self._statuses(since, _PATHS_CONCERNED, json.dumps(targets), json.dumps(targets))
        for path in undo.cleared:
            statuses |= self._statuses(since, "?", os.fsencode(path))
        for (operation, path), status in statuses.items():
            if operation in taken:
                wanted[operation, path] = "rolled-back"
            elif status == "done" and operation > rewound_to.get(path, operation):
                wanted[operation, path] = "overwritten"
        wanted |= {key: "overwritten" for key in undo.overwritten if statuses.get(key) == "done"}
        if undo.only is not None:
            concerned = {*undo.only, *undo.cleared}
            wanted = {key: now for key, now in wanted.items() if key[1] in concerned}
        # While some of an undo's own change stays, what it took back does not count as restored.
        unfinished = {path for each, path in [*undo.partly, *undo.spared] if each in taken}
        staying = {*undo.partly, *undo.spared}
        effects = [
            Effect(*key, statuses[key], now)
            for key, now in wanted.items()
            if statuses.get(key, now) != now
            and key not in staying
            and (now != "done" or key[1] not in unfinished or key in undo.revived)
        ]
        partly = (key for key in dict.fromkeys(undo.partly) if statuses.get(key) == "done")
        return effects + [Effect(*key, "done", "done") for key in partly]

    def add_effects(self, operation: int, effects: Iterable[Effect]) -> None:
        rows = ((operation, target, os.fsencode(path), *step) for target, path, *step in effects)
        self._database.write_many("INSERT OR IGNORE INTO effects VALUES (?, ?, ?, ?, ?)", rows)

    def take_effect(self, operation: int) -> dict[int, OperationStatus]:
        """Move the changes that an undo concerns, and give the new status of their applies."""
        moving = """
            UPDATE changes SET status = now FROM effects
            WHERE effects.operation = ? AND changes.operation = target
            AND changes.path = effects.path"""
        summing = """
            SELECT operation, CASE
                WHEN max(status = 'overwritten') THEN 'overwritten'
                WHEN max(status = 'done') THEN 'done' ELSE 'rolled-back' END
            FROM changes WHERE operation IN (SELECT target FROM effects WHERE operation = ?)
            GROUP BY operation"""
        self._database.write(moving, operation)
        return dict(self._database.query(summing, operation))

    def set_rolled_back(self, operation: int) -> None:
        sql = "UPDATE changes SET status = 'rolled-back' WHERE operation = ?"
        self._database.write(sql, operation)

    def last_undo_of(self, target: int) -> int | None:
        sql = f"""
            SELECT max(id) FROM operations o
            WHERE id IN (SELECT operation FROM effects WHERE target = ?) AND {HAPPENED}"""
        found: int | None = self._database.query(sql, target)[0][0]
        return found

    def standing_undos_of(self, target: int) -> list[tuple[str, str]]:
        """The digest of each undo that still keeps something of the apply from a path, and that."""
        sql = """
            SELECT u.digest, e.path FROM effects e
            CROSS JOIN operations u ON u.id = e.operation
            LEFT JOIN changes own ON own.operation = u.id AND own.path = e.path
            WHERE e.target = ? AND e.was = 'done' AND u.event = 'applied'
            AND u.status IN ('done', 'overwritten') AND coalesce(own.status, 'done') = 'done'"""
        return [(digest, os.fsdecode(path)) for digest, path in self._database.query(sql, target)]

    def taken_back_since(self, operation: int) -> list[tuple[int, str]]:
        """By apply and path, the changes from before the operation that an undo took after it."""
        sql = """
            SELECT DISTINCT e.target, e.path FROM effects e
            CROSS JOIN changes c ON c.operation = e.target AND c.path = e.path
            WHERE e.operation > ?1 AND e.target < ?1 AND c.status = 'rolled-back'"""
        return [(each, os.fsdecode(path)) for each, path in self._database.query(sql, operation)]

    def took_lines(self, undo: int) -> bool:
        """Whether it took some lines of a change, and left the others."""
        sql = "SELECT 1 FROM effects WHERE operation = ? AND was = now LIMIT 1"
        return bool(self._database.query(sql, undo))

    def _paths(self, operations: list[int]) -> list[tuple[int, str]]:
        """Newest first."""
        sql = f"SELECT operation, path FROM changes WHERE operation {_AMONG} ORDER BY 1 DESC"
        rows = self._database.query(sql, json.dumps(operations))
        return [(operation, os.fsdecode(path)) for operation, path in rows]

    def _statuses(
        self, since: int, paths_sql: str, *values: object
    ) -> dict[tuple[int, str], OperationStatus]:
        """Of each apply's changes to these paths."""
        sql = f"""
            SELECT operation, path, changes.status FROM changes
            CROSS JOIN operations o ON o.id = operation
            WHERE path IN ({paths_sql}) AND operation >= ? AND o.event = 'applied' AND {HAPPENED}"""
        rows = self._database.query(sql, *values, since)
        return {(operation, os.fsdecode(path)): status for operation, path, status in rows}

    def effects_since(self, operation: int) -> list[tuple[int, Effect]]:
        """Newest first, each with its undo."""
        sql = f"""
            SELECT operation, target, path, was, now FROM effects
            CROSS JOIN operations o ON o.id = operation
            WHERE operation >= ? AND {HAPPENED} ORDER BY operation DESC"""
        return [
            (undo, Effect(target, os.fsdecode(path), was, now))
            for undo, target, path, was, now in self._database.query(sql, operation)
        ]


def _columns(version: Version | None) -> tuple[str | None, int | None]:
    return version or (None, None)


def _versions(columns: Sequence[Any]) -> tuple[Version | None, Version | None]:
    return _version(columns[:2]), _version(columns[2:])


def _version(columns: Sequence[Any]) -> Version | None:
    return None if columns[0] is None else Version(*columns)


class Pruned:
    """The copies that `gc` removed."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> set[str]:
        return {sha256 for (sha256,) in self._database.query("SELECT sha256 FROM pruned")}

    def add(self, hashes: Iterable[str]) -> None:
        self._database.write_many("INSERT OR IGNORE INTO pruned VALUES (?)", zip(hashes))
