"""A store that release 0.1.0 wrote. `version-1.json` holds what that release said about it."""

import errno
import json
import os
import shutil
import subprocess
import tarfile
from functools import partial

import pytest

from axiom_tui.model.errors import Code
from axiom_tui.review.history.log import whole_history
from axiom_tui.review.policy.freeze import lift_freeze
from axiom_tui.review.state.project import Project
from axiom_tui.store import layout
from tests.support.cli import COMMAND, apply, states, undo
from tests.support.decisions import ADA
from tests.support.faults import killed_at_step, needs_fork, watching_steps
from tests.support.projects import CHECKOUT, data_dir, write_files
from tests.support.scripted_agent import Person
from tests.support.writes import damage, make_repository, opened

STORES = CHECKOUT / "tests/recorded/stores"
RELEASED = json.loads((STORES / "version-1.json").read_text())
DIGESTS = {plan["name"]: plan["manifestDigest"] for plan in RELEASED["list"]}
STATES = {plan["name"]: plan["state"] for plan in RELEASED["list"]} | {"overwritten": "overwritten"}


@pytest.fixture
def released(root):
    with tarfile.open(STORES / "version-1.tar.gz") as archive:
        archive.extractall(root, filter="tar")
    make_repository(root)
    return root


def entries_of(document):
    """What the two versions must agree on."""
    fields = "seq", "event", "at", "manifestDigest", "name", "intent", "agent", "files", "decision"
    return [{field: entry[field] for field in fields} for entry in document["entries"]]


def log_of(root):
    with opened(root) as store:
        return entries_of({"entries": [entry.to_wire() for entry in whole_history(store)]})


def lift_the_freeze(root):
    with opened(root) as store:
        lift_freeze(store, ADA)


@pytest.mark.parametrize("has_git", [True, False])
def test_it_opens_whole(cli, released, has_git):
    if not has_git:
        shutil.rmtree(released / ".git")
    copies = sorted(os.listdir(released / layout.REVIEW / layout.COPIES))
    assert states(cli, released) == STATES
    assert entries_of(cli(released, "log", "--json").json) == entries_of(RELEASED["log"])
    assert (released / ".git" in data_dir(released).parents) == has_git
    assert set(os.listdir(data_dir(released) / layout.COPIES)) >= set(copies)
    assert list((data_dir(released) / layout.RESCUED).glob("*/forced.txt"))
    status = cli(released, "status", "--json").json
    for field in ("waiting", "interrupted", "chain", "freeze"):
        assert status[field] == RELEASED["status"][field]
    assert cli(released, "skill", "show", "keep-it", "--json").json == RELEASED["skill"]
    for name, before in RELEASED["show"].items():
        now = cli(released, "show", DIGESTS[name], "--json").json
        for field in ("diff", "intent", "agent", "decisions", "comments", "briefing"):
            assert now[field] == before[field], (name, field)
        assert (now["verifyRun"] is None) == (before["verifyRun"] is None)
    assert "Mind the tests" in cli(released, "steer", "--list").out
    assert damage(released) == []


def test_its_unread_automatic_approvals_become_unreviewed_work(root):
    with tarfile.open(STORES / "version-1-automatic.tar.gz") as archive:
        archive.extractall(root, filter="tar")
    with Project(root) as project:
        person = Person(project)
        entries = {plan.work.session: plan for plan in person.inbox()}
        assert {session: plan.paths for session, plan in entries.items()} == {
            "one": ["unread.txt"],
            "auto": ["nameless.txt"],
        }
        person.approve(entries["auto"])
        assert person.files()[0].contents() == (b"old\n", b"2\n")
        person.take_back()
        assert person.inbox() == []
    assert (root / "unread.txt").read_text() == "old\n"
    assert damage(root) == []


def test_the_loss_of_its_new_folder_is_noticed(cli, released):
    assert cli(released, "status").code == 0
    shutil.rmtree(data_dir(released))
    assert cli(released, "log", "--json").refusal == (1, Code.JOURNAL_CORRUPT)


def test_work_goes_on_where_it_stood(cli, released):
    assert cli(released, "recover").code == 0
    assert (released / "half/a").read_text() == "old\n"
    assert apply(cli, released, DIGESTS["waiting"]).refusal == (1, Code.LOCKED)
    lift_the_freeze(released)
    assert apply(cli, released, DIGESTS["rejected"]).code == 1
    for name in ("waiting", "waived", "undo-asked-back"):
        assert apply(cli, released, DIGESTS[name]).code == 0, name
    assert states(cli, released)["asked-back"] == "rolled-back"
    assert damage(released) == []


def test_its_changes_can_be_undone_without_axioms_files(cli, released):
    assert cli(released, "recover").code == 0
    lift_the_freeze(released)
    shutil.rmtree(released / layout.AXIOM)
    undo(cli, released, DIGESTS["kept"])
    undo(cli, released, DIGESTS["private"])
    undo(cli, released, DIGESTS["taken-back"], "--redo")
    assert [(released / name).read_text() for name in ("kept.txt", "gone", "taken.txt")] == [
        "old\n",
        "x\n",
        "1\n",
    ]
    assert not (released / "made").exists()
    assert (released / "private.cfg").stat().st_mode & 0o777 == 0o600


@pytest.fixture
def git_is_on_another_disk(monkeypatch):
    replace = os.replace

    def within_one_disk(source, target, **options):
        if str(source).endswith(layout.REVIEW):
            raise OSError(errno.EXDEV, os.strerror(errno.EXDEV))
        replace(source, target, **options)

    monkeypatch.setattr(os, "replace", within_one_disk)


@needs_fork
@pytest.mark.faults
@pytest.mark.parametrize("across_disks", [False, True])
def test_the_upgrade_can_be_killed_at_any_step(released, tmp_path, request, across_disks):
    if across_disks:
        request.getfixturevalue("git_is_on_another_disk")
    steps = []
    rehearsal = shutil.copytree(released, tmp_path / "rehearsal")
    with watching_steps(steps.append):
        log_of(rehearsal)
    assert {"replace", "commit"} <= set(steps)
    # Copying or deleting one more file is no new case.
    numbers = [n for n, step in enumerate(steps) if steps[max(n - 2, 0) : n] != [step, step]]
    for number in numbers:
        root = shutil.copytree(released, tmp_path / str(number))
        assert killed_at_step(number, partial(log_of, root))
        assert log_of(root) == entries_of(RELEASED["log"]), number
        assert damage(root) == [], number
        assert not (root / layout.REVIEW / layout.DATABASE).exists(), number
        shutil.rmtree(root)


def test_several_processes_upgrade_it_once(released):
    command = [*COMMAND, "--root", released, "log", "--json"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    for process in processes:
        assert entries_of(json.loads(process.communicate()[0])) == entries_of(RELEASED["log"])
    assert damage(released) == []


def test_a_database_that_the_old_release_made_afterwards_is_named(released):
    log_of(released)
    write_files(released, {f"{layout.REVIEW}/{layout.DATABASE}": "later decisions"})
    assert [each.path for each in damage(released)] == [".axiom/review/review.db"]
