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
from axiom_tui.review.feedback.wait import amended_plan_state
from axiom_tui.review.maintenance.fsck import verify
from axiom_tui.review.state.inbox import Inbox
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.project import Project
from axiom_tui.review.undo import recover as recovery
from axiom_tui.store import layout
from tests.support.decisions import approving_together, batch_of
from tests.support.faults import (
    at_step,
    crash_before,
    disk_full_from_step,
    fail,
    killed_at_step,
    needs_fork,
    watching_steps,
)
from tests.support.projects import CHECKOUT, applied, data_dir, sealed, write_files
from tests.support.writes import (
    Link,
    apply,
    change_set_for,
    contents,
    lay_out,
    loose_ends,
    make_repository,
    opened,
    recover,
    rewind,
    take_back,
    write_changes,
    write_context,
)

pytestmark = [needs_fork, pytest.mark.faults]

STORAGE_PAGE = CHECKOUT / "docs/internals/storage.md"
FAULTS_A_STEP = 7
OLD = {"d/a": b"old a", "d/b": b"old b"}
NEW = {"d/a": b"new a", "d/e/c": b"new c"}
# Both plans of the batch change d/a.
OLD_OF_A_BATCH = OLD | {"d/a": b"old a\n"}
NEW_OF_A_BATCH = NEW | {"d/a": b"second\nold a\nfirst\n"}
# A file turns into a folder and a folder into a link; a name changes its case.
OLD_SHAPE = {"d/e": b"file", "d/f/g": b"inner", "d/n": b"named"}
NEW_SHAPE = {"d/e/c": b"inner", "d/f": Link("e"), "d/N": b"named"}
EDIT = b"edited after the crash"
UNDONE = {("new", "committed"), ("old", "committed", "rolled-back")}
ENDINGS = {
    "apply": {("old",), ("old", "rolled-back"), ("new", "committed")},
    "apply in place": {("old",), ("old", "rolled-back"), ("new", "committed")},
    "batch": {("old",), ("new", "committed")},
    "rollback": UNDONE,
    "rewind": UNDONE,
    "recovery": {("old", "rolled-back")},
    "reshape": {("old",), ("new",)},
    "rollback of a reshape": {("old",), ("new",)},
}


class Scene(NamedTuple):
    kind: str
    template: Path
    digest: str
    write: Callable[[Path], object]
    steps: list[str]
    merged: str | None = None
    """For a batch: its second plan, which is merged onto the first."""

    @property
    def sides(self):
        if self.kind == "batch":
            return OLD_OF_A_BATCH, NEW_OF_A_BATCH
        return (OLD_SHAPE, NEW_SHAPE) if "reshape" in self.kind else (OLD, NEW)

    def roots(self):
        """Each step's number, with a fresh copy of the project."""
        for number in range(len(self.steps)):
            root = self.template.with_name(f"{number}-{self.steps[number]}")
            yield number, copy_of(self.template, root, self.kind)
            shutil.rmtree(root)

    def attempt(self, root):
        """Write, and return the tree that the answer promises: None if it asks for recovery."""
        is_forward = self.kind in ("apply", "apply in place", "batch", "reshape")
        start, goal = self.sides if is_forward else reversed(self.sides)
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
    make_repository(template)
    lay_out(template, OLD_SHAPE if "reshape" in request.param else OLD)
    applied(template, "earlier", {"absent": None})
    merged = None
    if "reshape" in request.param:
        files = dict.fromkeys(OLD_SHAPE) | NEW_SHAPE
        with opened(template) as store:
            digest = change_set_for(store, files).digest
        write = partial(write_changes, files=files)
    elif request.param == "batch":
        lay_out(template, OLD_OF_A_BATCH)
        first = sealed(template, "first", {"d/a": b"old a\nfirst\n", "d/b": None})
        second = sealed(template, "second", {"d/a": b"second\nold a\n", "d/e/c": b"new c"})
        digest, merged = first.manifest_digest, second.manifest_digest
        write = partial(apply_together, bundles=[first, second])
    else:
        bundle = sealed(template, "sample", {"d/b": None} | NEW)
        digest, write = bundle.manifest_digest, partial(apply, bundle=bundle)
    if request.param.startswith("rollback"):
        write(template)
        write = partial(take_back, digest=digest)
    elif request.param == "rewind":
        write(template)
        applied(template, "later", {"also-absent": None})
        write = partial(rewind, digest=digest)
    elif request.param == "recovery":
        crash_before("Writing", 2, apply, template, bundle)
        remove_lock(template)
        write_files(template, {"d/a": EDIT})
        write = recover
    rehearsal, steps = copy_of(template, scratch / "rehearsal", request.param), []
    with watching_steps(steps.append):
        write(rehearsal)
    return Scene(request.param, template, digest, write, steps, merged)


def apply_together(root, bundles):
    with Project(root) as project:
        batch = batch_of(project, *bundles)
        for obstacle in batch.obstacles:
            raise obstacle.error
        approving_together(project, batch)


def remove_lock(root):
    """The dead writer's process id could be given out again while the copies are in use."""
    (root / layout.LOCK).unlink()


def copy_of(template, root, kind):
    shutil.copytree(template, root, symlinks=True)
    if kind == "apply in place":
        os.link(root / "d/a", root / ".git/second-name")
    return root


def ending_after_recovery(scene, root, cleaned=False):
    """Which side the tree is wholly on, and the plan's chain lines, given that all agrees."""
    with opened(root) as store:
        recovery.recover(store, write_context())
        files, (old, new) = contents(root), scene.sides
        assert files in (old, new), root.name
        is_new, latest = files == new, store.operations.latest(scene.digest)
        witnesses = {"log": bool(latest and latest.state == "applied")}
        if latest or "reshape" not in scene.kind:
            witnesses["state"] = plan_state_of(store, scene.digest).state == "applied"
        if "reshape" not in scene.kind and not cleaned:
            journal = store.journals.load(scene.digest)
            witnesses["journal"] = bool(journal and journal.phase == "committed")
            witnesses["marker"] = store.journals.has_marker(scene.digest)
        if scene.merged:
            witnesses["other member"] = amended_plan_state(store, scene.merged).state == "applied"
            witnesses["inbox"] = not Inbox(store).scan_all()
        assert witnesses == dict.fromkeys(witnesses, is_new), root.name
        assert verify(store).damage == [], root.name
        kept = {store.copies.read(sha256) for sha256 in store.copies.hashes()}
        versions = {each for each in (*old.values(), *new.values()) if isinstance(each, bytes)}
        assert not latest or kept >= versions, root.name
        own = [line for line in store.chain.read().entries if line.manifest_digest == scene.digest]
        lines = [line.state for line in own if line.state != "failed"]
    assert loose_ends(root) == [], root.name
    if scene.kind == "recovery":
        rescued = (data_dir(root) / layout.RESCUED).glob("*/d/a")
        assert {file.read_bytes() for file in rescued} == {EDIT}
    if scene.kind == "apply in place":
        assert (root / "d/a").samefile(root / ".git/second-name"), root.name
    return "new" if is_new else "old", *lines


def test_the_docs_count_the_steps(scene):
    page = STORAGE_PAGE.read_text()
    rows = re.findall(r"^\| ([A-Z][a-z ]+) \| (\d+) \|$", page, re.MULTILINE)
    documented = {kind.lower(): int(steps) for kind, steps in rows}
    assert {"fsync", "commit", "unlink"} <= set(scene.steps)
    assert documented[scene.kind] == len(scene.steps)
    assert f"{FAULTS_A_STEP * sum(documented.values()):,} fault points" in page


def test_killed_at_any_step(scene):
    endings = set()
    for number, root in scene.roots():
        assert killed_at_step(number, partial(scene.write, root))
        endings.add(ending_after_recovery(scene, root))
        assert (root / "d/e").is_dir() == (root / "d/e/c").exists()
    assert endings == ENDINGS[scene.kind]


def test_killed_at_any_step_with_axioms_files_lost(scene):
    """Nothing in `.axiom/` is synced, so a power cut can take it, as can `git clean`."""
    sides = set()
    for number, root in scene.roots():
        assert killed_at_step(number, partial(scene.write, root))
        shutil.rmtree(root / layout.AXIOM)
        sides.add(ending_after_recovery(scene, root, cleaned=True)[0])
    assert sides == {ending[0] for ending in ENDINGS[scene.kind]}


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
    outside = shutil.copytree(scene.template / parent, scratch / "outside", symlinks=True)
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
