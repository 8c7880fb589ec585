"""Journals, their pending flags, and the markers and backups of applied plans."""

from contextlib import suppress

from axiom_tui.model.digests import short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.journal import ApplyResult, Journal
from axiom_tui.store import layout
from axiom_tui.store.fs.atomic import Batch, TempFile
from axiom_tui.store.fs.tree import Tree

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

    def flag(self, digest: str, batch: Batch) -> None:
        """Make recovery look at this digest. It must be on disk before the journal changes."""
        path = layout.named(layout.PENDING, digest)
        batch.make_folder(layout.PENDING)
        with suppress(FileExistsError):
            self._tree.create(path, b"")
        batch.changed(path)

    def save(self, journal: Journal) -> None:
        with Batch(self._tree) as batch:
            batch.put(layout.document(layout.JOURNALS, journal.manifest_digest), journal.to_json())

    def write_temp_file(self, journal: Journal, batch: Batch) -> TempFile:
        return _write_temp_files(layout.JOURNALS, journal, batch)

    def write_temp_marker(self, result: ApplyResult, batch: Batch) -> TempFile:
        return _write_temp_files(layout.APPLIED, result, batch)

    def move_in(self, ready: TempFile) -> None:
        with Batch(self._tree) as batch:
            batch.move_in(ready)

    def sync(self) -> None:
        """A writer may have been killed between renaming its last journal in and syncing that."""
        if self._tree.exists(layout.JOURNALS):
            with Batch(self._tree) as batch:
                batch.changed(f"{layout.JOURNALS}/")

    def remove(self, digest: str) -> None:
        self._tree.remove(layout.document(layout.JOURNALS, digest))

    def tidy(self, digest: str) -> None:
        """Drop the staged files, and then the flag."""
        self._tree.remove_all(layout.named(layout.STAGING, digest))
        self._tree.remove(layout.named(layout.PENDING, digest))

    def has_marker(self, digest: str) -> bool:
        return self._tree.exists(layout.document(layout.APPLIED, digest))

    def save_marker(self, result: ApplyResult) -> None:
        with Batch(self._tree) as batch:
            batch.put(layout.document(layout.APPLIED, result.manifest_digest), result.to_json())

    def remove_marker(self, digest: str) -> None:
        if self.has_marker(digest):
            with Batch(self._tree) as batch:
                self._tree.remove(layout.document(layout.APPLIED, digest))
                batch.changed(layout.document(layout.APPLIED, digest))

    def backups(self) -> set[str]:
        return layout.named_digests(self._tree.entries(layout.BACKUPS))

    def remove_backup(self, digest: str) -> None:
        self._tree.remove_all(layout.named(layout.BACKUPS, digest))


def _write_temp_files(folder: str, document: Journal | ApplyResult, batch: Batch) -> TempFile:
    """It waits among the staged files, so that whoever tidies up after the apply removes it."""
    digest = document.manifest_digest
    waiting_in = layout.named(layout.STAGING, digest)
    return batch.write_temp_file(layout.document(folder, digest), document.to_json(), waiting_in)
