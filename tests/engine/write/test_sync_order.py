"""What a power cut would find: nothing is relied on before it has been synced."""

import os
from pathlib import Path

import pytest

from axiom_tui.store import layout
from tests.support.faults import crash_before, needs_fork
from tests.support.projects import applied, data_dir
from tests.support.writes import apply, recover, sample, take_back

pytestmark = needs_fork


class Disk:
    """The files and folders synced so far, noted at each rename, link and unlink."""

    def __init__(self, monkeypatch):
        self.moments = []
        self._synced = []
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
    digest, journal, disk = bundle.manifest_digest, journal_of(root, bundle), Disk(monkeypatch)
    apply(root, bundle)
    committing, committed = disk.changes_of(journal)
    (first_file,), (last_file,) = disk.changes_of(root / "a.txt"), disk.changes_of(root / "c/run")
    (flag_dropped,) = disk.changes_of(root / layout.named(layout.PENDING, digest))
    marker = root / layout.document(layout.APPLIED, digest)
    new_copies = [
        copy for copy in (data_dir(root) / layout.COPIES).iterdir() if disk.changes_of(copy)
    ]
    contents = [root / "a.txt", root / "c/run", root / layout.document(layout.MANIFESTS, digest)]
    folders = [root / folder for folder in (layout.COPIES, layout.PENDING, layout.MANIFESTS)]
    assert len(new_copies) == 2
    assert disk.synced([*contents, *new_copies, *folders, journal, marker], 0, committing)
    assert disk.synced([journal.parent], committing, first_file)
    assert disk.synced([root, root / "c"], last_file, committed)
    assert disk.synced(
        [journal.parent, root / layout.CHAIN, marker.parent], committed, flag_dropped
    )


@pytest.mark.parametrize("restored", range(3))
def test_recovery_syncs_what_the_killed_rollback_had_restored(root, monkeypatch, restored):
    paths = ["one/f", "two/f", "three/f"]
    applied(root, "old", dict.fromkeys(paths, "old"))
    bundle = applied(root, "new", dict.fromkeys(paths, "new"))
    crash_before("Restoring", restored, take_back, root, bundle.manifest_digest)
    disk = Disk(monkeypatch)
    recover(root)
    (rolled_back,) = disk.changes_of(journal_of(root, bundle))
    assert disk.synced([(root / path).parent for path in paths], 0, rolled_back)
