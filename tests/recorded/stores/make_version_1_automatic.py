"""Makes version-1-automatic.tar.gz, a store with automatic approvals, with release 0.1.0.

Run it with a checkout of commit e052362 on PYTHONPATH and a scratch home, in an empty folder:

    python make_version_1_automatic.py OUTPUT_FOLDER
"""

import os
import subprocess
import sys
import tarfile
from pathlib import Path

from axiom_tui.engine.mandate import Mandate
from axiom_tui.model.decision import AUTOMATIC
from axiom_tui.review.approval import approve
from axiom_tui.review.workspace import Workspace
from tests.support.projects import applied, sealed, write_files

root = Path.cwd()


def automatic(name, files, is_read=False, **fields):
    bundle = sealed(root, name, files, **fields)
    digest = bundle.manifest_digest
    with Workspace(root) as workspace:
        assert approve(workspace, bundle, digest, Mandate(AUTOMATIC)).status == "applied"
        if is_read:  # as the app does when the entry is opened
            *_, decision = workspace.store.decisions.about(digest)
            workspace.store.marks.set_viewed(decision.hash, True)
    return digest


one = {"agent": "codex", "run": "one"}
write_files(root, {"unread.txt": "old\n"})
automatic("unread-1", {"unread.txt": "1\n"}, **one)
automatic("read", {"read.txt": "1\n"}, is_read=True, **one)
applied(root, "approved", {"approved.txt": "1\n"}, **one)
automatic("unread-2", {"unread.txt": "2\n"}, **one)
automatic("nameless", {"nameless.txt": "1\n"})
gone = automatic("taken-back", {"taken.txt": "1\n"}, **one)
command = [sys.executable, "-m", "axiom_tui", "--root", root, "rollback", gone, "--confirm", gone]
subprocess.run(command, check=True)


def anonymous(entry):
    entry.uname = entry.gname = ""
    return entry


with tarfile.open(Path(sys.argv[1], "version-1-automatic.tar.gz"), "w:gz") as archive:
    for name in sorted(os.listdir(root)):
        archive.add(root / name, name, filter=anonymous)
