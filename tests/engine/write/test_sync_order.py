"""What a power cut would find: nothing is relied on before it has been synced."""

import os
import sqlite3
from functools import partial
from pathlib import Path

import pytest

from axiom_tui.store import layout
from tests.support.faults import crash_before, needs_fork
from tests.support.projects import applied, data_dir
from tests.support.writes import apply, recover, sample, take_back

pytestmark = needs_fork

FULL = 2


class Disk:
    """The files and folders synced so far, noted at each rename, link and unlink."""

    def __init__(self, monkeypatch):
        self.moments = []
        self.durable_commits = []
        self._synced = []
        disk = self

        class Connection(sqlite3.Connection):
            def commit(self):
                super().commit()
                if self.execute("PRAGMA synchronous").fetchone() == (FULL,):
                    disk._synced.append(None)
                    disk.durable_commits.append(len(disk._synced))

        monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Connection))
        monkeypatch.setattr(os, "fsync", lambda file: self._synced.append(os.fstat(file).st_ino))
        for call, named_at in (("replace", 1), ("link", 1), ("unlink", 0)):
            monkeypatch.setattr(os, call, self._noting(getattr(os, call), named_at))

    def _noting(self, real, named_at):
        def noted(*names, **options):
            folder = options.get("dst_dir_fd", options.get("dir_fd"))
            real(*names, **options)
            self.moments.append((os.fstat(folder).st_ino, names[named_at], len(self._synced)))

        return noted

    def changes_of(self, path):
        """For each time that this name changed, how many syncs had gone before."""
        wanted = (path.parent.stat().st_ino, path.name)
        return [syncs for folder, name, syncs in self.moments if (folder, name) == wanted]

    def synced(self, paths, start, end):
        return {Path(path).stat().st_ino for path in paths} <= set(self._synced[start:end])


def journal_of(root, bundle):
    return root / layout.document(layout.JOURNALS, bundle.manifest_digest)


def test_an_apply_syncs_what_each_stage_relies_on(root, monkeypatch):
    applied(root, "earlier", {"absent": None})
    bundle = sample(root)
    journal, disk = journal_of(root, bundle), Disk(monkeypatch)
    apply(root, bundle)
    begun, finished = disk.durable_commits
    (first_file,), (last_file,) = disk.changes_of(root / "a.txt"), disk.changes_of(root / "c/run")
    copies = data_dir(root) / layout.COPIES
    new_copies = [copy for copy in copies.iterdir() if disk.changes_of(copy)]
    _, committed = disk.changes_of(journal)
    assert new_copies
    assert disk.synced([root / "a.txt", root / "c/run", copies, *new_copies], 0, begun)
    assert begun <= first_file
    assert disk.synced([root, root / "c"], last_file, committed)
    assert committed < finished
    for unawaited in (journal, journal.parent, root / layout.CHAIN):
        assert not disk.synced([unawaited], 0, None)


@pytest.mark.parametrize("restored", range(3))
def test_recovery_syncs_what_the_killed_rollback_had_restored(root, monkeypatch, restored):
    paths = ["one/f", "two/f", "three/f"]
    applied(root, "old", dict.fromkeys(paths, "old"))
    bundle = applied(root, "new", dict.fromkeys(paths, "new"))
    crash_before("Restoring", restored, take_back, root, bundle.manifest_digest)
    disk = Disk(monkeypatch)
    recover(root)
    rolled_back = disk.durable_commits[-1]
    assert disk.synced([(root / path).parent for path in paths], 0, rolled_back)
