"""Makes version-1.tar.gz and version-1.json with release 0.1.0.

Run it with a checkout of commit e052362 as the current folder and on PYTHONPATH, with a scratch
home, and with /srv empty and writable:

    python make_version_1.py OUTPUT_FOLDER
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from axiom_tui.model.comment import Comment
from axiom_tui.model.decision import Actor
from axiom_tui.review.checking import check, waive
from axiom_tui.review.commenting import save_comment
from axiom_tui.review.requests import request_undo
from axiom_tui.review.standing import standing_of
from axiom_tui.review.workspace import Workspace
from axiom_tui.store import runs
from tests.engine.driving import apply
from tests.engine.faults import crash_before
from tests.support.programs import git
from tests.support.projects import applied, copy_recorded, sealed, write_files

output = Path(sys.argv[1])
root = copy_recorded("busy", Path("/srv/shop"))  # it starts with AXIOM's own applies
LINES = "".join(f"line {number}\n" for number in range(12))


def cli(*arguments):
    command = [sys.executable, "-m", "axiom_tui", "--root", root, *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, (arguments, done)
    return json.loads(done.stdout)


def undo(digest, *options):
    confirmation = cli("rollback", digest, *options, "--dry-run")["confirmDigest"]
    cli("rollback", digest, *options, "--confirm", confirmation)


def change(name, files, **fields):
    return applied(root, name, files, **fields).manifest_digest


write_files(root, {"kept.txt": "old\n", "long.txt": LINES, "private.cfg": "old\n", "gone": "x\n"})
write_files(root, {"half/a": "old\n", "half/b": "old\n", "forced.txt": "0\n"})
(root / "private.cfg").chmod(0o600)
git(root, "init", "-b", "main")
kept = change("kept", {"kept.txt": "new\n", "gone": None, "made/new": "n\n"}, intent="Keep this.")
change("private", {"private.cfg": "new\n"})
undo(change("taken-back", {"taken.txt": "1\n"}))
redone = change("redone", {"redone.txt": "1\n"})
undo(redone)
undo(redone, "--redo")
merged = change("merged", {"long.txt": LINES.replace("line 0", "first")})
change("later", {"long.txt": LINES.replace("line 0", "first").replace("line 11", "last")})
undo(merged, "--merge")
first = change("range-1", {"range.txt": "1\n"})
change("range-2", {"range.txt": "2\n"})
undo(first, "--and-later")
forced = change("forced", {"forced.txt": "1\n"})
change("overwritten", {"forced.txt": "2\n"})
undo(forced, "--force")
asked = change("asked-back", {"asked.txt": "1\n"})

git(root, "add", "--all")
git(root, "commit", "-m", "Work")
run = cli("test", kept, "--command", "echo fine")["run"]
texts = "--description", "Keeps a file", "--applicability", "When it is old", "--procedure", "1. Write it anew, whole."
cli("skill", "propose", "keep-it", "--run", run, *texts)

rejected = sealed(root, "rejected", {"no.txt": "no\n"}, agent="codex", run="one").manifest_digest
sealed(root, "waiting", {"yes.txt": "yes\n"}, agent="codex", run="one", intent="Say yes.")
secret = {"db.py": "db_pwd = 'three plain words'\n"}
waived = sealed(root, "waived", secret)
with Workspace(root) as workspace:
    store = workspace.store
    comment = Comment("no.txt", "new", 1, 1, "no", "Say more")
    save_comment(store, standing_of(store, rejected), comment)
    (finding,) = check(workspace, waived).findings
    plan = standing_of(store, waived.manifest_digest)
    waive(store, plan, finding, Actor("Ada", "tui"), "A sample", True)
    request_undo(store, asked, "codex", "two")
    runs.announce(store.tree, "one", "codex", "hook")
cli("steer", "-m", "Mind the tests")
cli("reject", rejected, "-m", "Too curt")
crash_before("Writing", 1, apply, root, sealed(root, "cut-off", {"half/a": "new\n", "half/b": "new\n"}))
(root / ".axiom/lock").unlink()
shutil.rmtree(root / ".axiom/intents")
cli("freeze", "-m", "Checkout is down")

plans = cli("list")["plans"]
answers = {
    "list": plans,
    "log": cli("log"),
    "status": cli("status"),
    "skill": cli("skill", "show", "keep-it"),
    "show": {plan["name"]: cli("show", plan["manifestDigest"]) for plan in plans},
}
(output / "version-1.json").write_text(json.dumps(answers, indent=1) + "\n")
shutil.rmtree(root / ".git")


def anonymous(entry):
    entry.uname = entry.gname = ""
    return entry


with tarfile.open(output / "version-1.tar.gz", "w:gz") as archive:
    for name in sorted(os.listdir(root)):
        archive.add(root / name, name, filter=anonymous)
