"""Journals, their pending flags, and the markers and backups of applied plans.

None of them is synced: after a power cut, the log says what they should hold.
"""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from axiom_tui.model.digests import short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store import layout
from axiom_tui.store.fs.atomic import publish
from axiom_tui.store.fs.tree import Tree

if TYPE_CHECKING:
    from axiom_tui.model.journal import ApplyResult, Journal

KEEP_BACKUPS = 3


class Journals:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def listing(self) -> dict[str, int]:
        return layout.document_digests(self._tree.entries(layout.JOURNALS))

    def in_flight(self) -> set[str]:
        """Digests that an apply or rollback began and did not tidy up after.

        AXIOM before 4.0 sets no flag, so a staging folder counts too.
        """
        flagged = layout.named_digests(self._tree.entries(layout.PENDING))
        return flagged | layout.named_digests(self._tree.entries(layout.STAGING))

    def load(self, digest: str) -> Journal | None:
        data = self._tree.read(layout.document(layout.JOURNALS, digest))
        if data is None:
            return None
        from axiom_tui.model.journal import Journal  # after the first paint

        what = f"The journal of {short(digest)}"
        journal = Journal.from_json(data, Code.JOURNAL_CORRUPT, what)
        if journal.manifest_digest != digest:
            raise AxiomError(Code.JOURNAL_CORRUPT, f"{what} is about another plan.")
        return journal

    def find(self, digest: str) -> Journal | None:
        """The journal, unless it is missing or corrupt."""
        try:
            return self.load(digest)
        except AxiomError:
            return None

    def flag(self, digest: str) -> None:
        """Make AXIOM's recovery look at this digest."""
        self._tree.make_folder(layout.PENDING)
        with suppress(FileExistsError):
            self._tree.create(layout.named(layout.PENDING, digest), b"")

    def save(self, journal: Journal, mode: int | None = None) -> None:
        path = layout.document(layout.JOURNALS, journal.manifest_digest)
        publish(self._tree, path, journal.to_json(), mode)

    def remove(self, digest: str) -> None:
        self._tree.remove(layout.document(layout.JOURNALS, digest))

    def tidy(self, digest: str) -> None:
        """Drop the staged files, and then the flag."""
        self._tree.remove_all(layout.named(layout.STAGING, digest))
        self._tree.remove_all(layout.named(layout.STAGING, digest) + ".recovery")
        self._tree.remove(layout.named(layout.PENDING, digest))

    def has_marker(self, digest: str) -> bool:
        return self._tree.exists(layout.document(layout.APPLIED, digest))

    def save_marker(self, result: ApplyResult, mode: int | None = None) -> None:
        path = layout.document(layout.APPLIED, result.manifest_digest)
        publish(self._tree, path, result.to_json(), mode)

    def remove_marker(self, digest: str) -> None:
        self._tree.remove(layout.document(layout.APPLIED, digest))

    def backups(self) -> set[str]:
        return layout.named_digests(self._tree.entries(layout.BACKUPS))

    def has_backup(self, digest: str) -> bool:
        return self._tree.exists(layout.named(layout.BACKUPS, digest))

    def remove_backup(self, digest: str) -> None:
        self._tree.remove_all(layout.named(layout.BACKUPS, digest))
