"""What we remember about a digest: its name, its paths, its Plan and its changed lines."""

from __future__ import annotations

import json
from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from axiom_tui.model.wording import storable
from axiom_tui.store.db.connection import Database
from axiom_tui.store.db.reviews import DECIDED

if TYPE_CHECKING:
    from axiom_tui.model.bundle import Bundle

_HASH_DIGITS = 16


class Summary(NamedTuple):
    name: str
    paths: list[str]


class PlanIndex:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, bundles: Iterable[Bundle]) -> None:
        rows = [_row(bundle) for bundle in bundles]
        if not rows:
            return
        with self._database.transaction():
            for row in rows:
                self._database.query("INSERT OR IGNORE INTO manifests VALUES (?, ?, ?, ?)", *row)

    def add_change_set(self, digest: str, name: str, paths: Iterable[str]) -> None:
        """One that has no bundle. Its paths are here only to be searched."""
        text = "\n".join(storable(path).replace("\n", " ") for path in paths)
        self._database.write(
            "INSERT OR IGNORE INTO manifests VALUES (?, ?, ?, '')", digest, name, text
        )

    def paths(self) -> dict[str, str]:
        """Each digest's paths, one a line."""
        return dict(self._database.query("SELECT digest, paths FROM manifests"))

    def writers_of(self, sha256: str) -> list[str]:
        """The plans that write this content, to whichever path."""
        sql = "SELECT digest FROM manifests WHERE instr(hashes, ?)"
        return [digest for (digest,) in self._database.query(sql, sha256[:_HASH_DIGITS])]

    def digests(self, prefix: str = "") -> set[str]:
        sql = "SELECT digest FROM manifests WHERE digest >= ?1 AND digest < ?1 || '~'"
        return {digest for (digest,) in self._database.query(sql, prefix)}

    def summaries(self) -> dict[str, Summary]:
        rows = self._database.query("SELECT digest, name, paths FROM manifests")
        return {digest: Summary(name, paths.split("\n")) for digest, name, paths in rows}

    def summary(self, digest: str) -> Summary | None:
        rows = self._database.query("SELECT name, paths FROM manifests WHERE digest = ?", digest)
        return Summary(rows[0][0], rows[0][1].split("\n")) if rows else None

    def add_plan(self, digest: str, sealed_plan: dict[str, Any]) -> None:
        sql = "INSERT OR REPLACE INTO plans VALUES (?, ?, ?)"
        self._database.write(sql, digest, storable(sealed_plan["intent"]), json.dumps(sealed_plan))

    def intents_before(
        self, position: tuple[str, str, int], digest: str | None, most: int
    ) -> list[tuple[str, int, str, str]]:
        """Time, number, digest and unverified intent, newest first, by each plan's first review.

        What the reviewer made of a plan counts only once it is decided.
        """
        sql = f"""
            SELECT opened_at, id, digest, intent FROM (
                SELECT opened_at, min(id) AS id, digest FROM reviews
                WHERE origin IS NULL OR {DECIDED}
                GROUP BY digest
            ) JOIN plans USING (digest)
            WHERE (opened_at, 'intent', id) < (?, ?, ?) AND digest = coalesce(?, digest)
            AND intent != '' ORDER BY opened_at DESC, id DESC LIMIT ?"""
        return self._database.query(sql, *position, digest, most)

    def plan(self, digest: str) -> Any:
        """The stored Plan, which the caller must still check against the manifest."""
        rows = self._database.query("SELECT plan FROM plans WHERE digest = ?", digest)
        try:
            return json.loads(rows[0][0]) if rows else None
        except ValueError:
            return None


def _row(bundle: Bundle) -> tuple[str, str, str, str]:
    manifest = bundle.manifest
    hashes = " ".join(each.sha256[:_HASH_DIGITS] for each in manifest.artifacts if each.sha256)
    return bundle.manifest_digest, manifest.name, "\n".join(manifest.paths), hashes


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
