"""Kill a process, fail a call and swap a folder for a link, at each step of each kind of write."""

import errno
import os
import re
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pytest

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.review.maintenance.fsck import verify
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.undo import recover as recovery
from axiom_tui.store import layout
from tests.support.faults import (
    at_step,
    crash_before,
    disk_full_from_step,
    fail,
    killed_at_step,
    needs_fork,
    watching_steps,
)
from tests.support.projects import CHECKOUT, applied, data_dir, files_of, sealed, write_files
from tests.support.writes import apply, opened, recover, rewind, take_back, write_context

pytestmark = needs_fork

STORAGE_PAGE = CHECKOUT / "docs/internals/storage.md"
FAULTS_A_STEP = 6
OLD = {"d/a": b"old a", "d/b": b"old b"}
NEW = {"d/a": b"new a", "d/e/c": b"new c"}
EDIT = b"edited after the crash"
ENDINGS = {
    "apply": {("old",), ("old", "rolled-back"), ("new", "committed")},
    "rollback": {("new", "committed"), ("old", "committed", "rolled-back")},
    "rewind": {("new", "committed"), ("old", "committed", "rolled-back")},
    "recovery": {("old", "rolled-back")},
}


class Scene(NamedTuple):
    kind: str
    template: Path
    digest: str
    write: Callable[[Path], object]
    steps: list[str]

    def roots(self):
        """Each step's number, with a fresh copy of the project."""
        for number in range(len(self.steps)):
            root = self.template.with_name(f"{number}-{self.steps[number]}")
            yield number, shutil.copytree(self.template, root)
            shutil.rmtree(root)

    def attempt(self, root):
        """Write, and return the tree that the answer promises: None if it asks for recovery."""
        start, goal = (OLD, NEW) if self.kind == "apply" else (NEW, OLD)
        try:
            error = getattr(self.write(root), "error", None)
        except AxiomError as raised:
            error = raised
        except OSError:
            return None if self.kind == "recovery" else start
        if error is None:
            return goal
        return None if self.kind == "recovery" or error.code == Code.ROLLBACK else start


@pytest.fixture
def scratch():
    """In memory where there is such a place: SQLite's own syncs cannot be stubbed out."""
    memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    with tempfile.TemporaryDirectory(dir=memory) as folder:
        yield Path(folder)


@pytest.fixture(params=ENDINGS)
def scene(request, scratch):
    template = scratch / "template"
    write_files(template, OLD)
    applied(template, "earlier", {"absent": None})
    bundle = sealed(template, "sample", {"d/b": None} | NEW)
    write = partial(apply, bundle=bundle)
    if request.param == "rollback":
        write(template)
        write = partial(take_back, digest=bundle.manifest_digest)
    elif request.param == "rewind":
        write(template)
        applied(template, "later", {"also-absent": None})
        write = partial(rewind, digest=bundle.manifest_digest)
    elif request.param == "recovery":
        crash_before("Writing", 2, apply, template, bundle)
        remove_lock(template)
        write_files(template, {"d/a": EDIT})
        write = recover
    dry_run_result, steps = shutil.copytree(template, scratch / "rehearsal"), []
    with watching_steps(steps.append):
        write(dry_run_result)
    return Scene(request.param, template, bundle.manifest_digest, write, steps)


def remove_lock(root):
    """The dead writer's process id could be given out again while the copies are in use."""
    (root / layout.LOCK).unlink()


def contents(root):
    return {path: content for path, (content, _) in files_of(root).items()}


def concerned(store, decision):
    inverse = store.decisions.inverse(decision)
    return {decision.digest, *(inverse.phases if inverse else ())}


def ending_after_recovery(scene, root):
    """Which side the tree is wholly on, and the plan's chain lines, given that all agrees."""
    with opened(root) as store:
        recovery.recover(store, write_context())
        files, journal = contents(root), store.journals.load(scene.digest)
        assert files in (OLD, NEW), root.name
        is_new = files == NEW
        done = [each for each in store.decisions.all() if each.outcome == "done"]
        last = next(
            (each for each in reversed(done) if scene.digest in concerned(store, each)), None
        )
        witnesses = {
            "journal": bool(journal and journal.phase == "committed"),
            "marker": store.journals.has_marker(scene.digest),
            "database": bool(last and last.applies and last.digest == scene.digest),
            "state": plan_state_of(store, scene.digest).state == "applied",
        }
        assert witnesses == dict.fromkeys(witnesses, is_new), root.name
        assert verify(store).damage == [], root.name
        assert not [*store.journals.in_flight(), *store.decisions.without_outcome()], root.name
        kept = {store.copies.read(sha256) for sha256 in store.copies.hashes()}
        assert not journal or kept >= {*OLD.values(), *NEW.values()}, root.name
        own = [line for line in store.chain.read().entries if line.manifest_digest == scene.digest]
        lines = [line.state for line in own if line.state != "failed"]
    if scene.kind == "recovery":
        assert {file.read_bytes() for file in (data_dir(root) / layout.RESCUED).glob("*/d/a")} == {
            EDIT
        }
    return "new" if is_new else "old", *lines


def test_the_docs_count_the_steps(scene):
    page = STORAGE_PAGE.read_text()
    rows = re.findall(r"^\| (Apply|Rollback|Rewind|Recovery) \| (\d+) \|$", page, re.MULTILINE)
    documented = {kind.lower(): int(steps) for kind, steps in rows}
    assert {"fsync", "commit", "replace"} <= set(scene.steps)
    assert documented[scene.kind] == len(scene.steps)
    assert f"{FAULTS_A_STEP * sum(documented.values()):,} fault points" in page


def test_killed_at_any_step(scene):
    endings = set()
    for number, root in scene.roots():
        assert killed_at_step(number, partial(scene.write, root))
        endings.add(ending_after_recovery(scene, root))
        assert (root / "d/e").exists() == (root / "d/e/c").exists()
    assert endings == ENDINGS[scene.kind]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EACCES, errno.EIO], ids=errno.errorcode.get)
def test_an_error_at_any_step(scene, code):
    endings = set()
    for number, root in scene.roots():
        once = at_step(number, partial(fail, code))
        with disk_full_from_step(number) if code == errno.ENOSPC else once:
            promised = scene.attempt(root)
        assert promised in (None, contents(root)), root.name
        assert not (root / layout.LOCK).exists(), root.name
        endings.add(ending_after_recovery(scene, root))
        assert promised in (None, contents(root)), root.name
    assert endings == ENDINGS[scene.kind]


def swap_for_link(folder, outside):
    folder.rename(folder.with_name("moved"))
    folder.symlink_to(outside)


def fingerprint(folder):
    """Differs after any write, link or rename below the folder, even one that was taken back."""
    statuses = {path: path.lstat() for path in [folder, *folder.rglob("*")]}
    return {path: (status.st_ino, status.st_ctime_ns) for path, status in statuses.items()}


@pytest.mark.parametrize("parent", ["d", layout.AXIOM])
def test_a_parent_turns_into_a_link_at_any_step(scene, scratch, parent):
    # A twin of the folder, so that a call which followed the link would find what it expects.
    outside = shutil.copytree(scene.template / parent, scratch / "outside")
    untouched = fingerprint(outside)
    for number, root in scene.roots():
        with at_step(number, partial(swap_for_link, root / parent, outside)):
            promised = scene.attempt(root)
        with suppress(AxiomError):
            recover(root)
        assert fingerprint(outside) == untouched, root.name
        (root / parent).unlink()
        (root / "moved").rename(root / parent)
        (root / layout.LOCK).unlink(missing_ok=True)
        (root / layout.INTENTS / ".mutex").unlink(missing_ok=True)
        assert promised in (None, contents(root)), root.name
        assert ending_after_recovery(scene, root) in ENDINGS[scene.kind]
