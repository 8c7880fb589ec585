"""Which files the scanner follows, and what it says when it cannot."""

import os
import shutil

import pytest

from axiom_tui.model.limits import MAX_FILE_BYTES, MAX_IGNORED_FILE_BYTES
from axiom_tui.review.record import comparison
from axiom_tui.review.state.project import Project
from axiom_tui.store import layout
from axiom_tui.store.db.connection import SCAN_PROBLEM
from axiom_tui.worktree import status
from tests.support.permissions import permissions_count
from tests.support.projects import write_files
from tests.support.scripted_agent import Agent, Person, sh, tree_of
from tests.support.writes import damage


def header_problem(person):
    return person.store.database.recall(SCAN_PROBLEM) or ""


@pytest.mark.parametrize(
    "command",
    [
        "chmod 600 a.txt; chmod -x run.sh",
        "ln -s a.txt new; ln -s /nowhere dead; ln -s src folder; ln -s . loop",
        "ln -sf long.txt link",
        "rm link; echo file > link",
        "rm a.txt; ln -s long.txt a.txt",
        "mv src lib; ln -s lib src",
        "rm -r src; ln -s src src",
        "rm a.txt; mkdir -p a.txt/in; echo x > a.txt/in/x",
        "rm a.txt; mkdir -p a.txt/empty",
        "rm -r src; echo x > src",
        "mv a.txt A.txt",
        "ln a.txt hard; echo more >> a.txt",
        ": > a.txt; : > empty",
        "echo x > 'two\nlines'; echo x > ' *?\\'; echo x > ./-rf; echo x > aux.c; echo x > a:b",
        "echo x > \"$(printf 'caf\\351')\"; mkdir \"$(printf '\\377')\"; cp a.txt ?/",
        "echo x > U\u0308; echo y > \u00dc",
    ],
)
def test_links_modes_and_odd_names_are_shown_and_undone(command, shop, agent, person):
    sh(shop, "ln -s a.txt link")
    start = tree_of(shop)
    agent.turn(command)
    end = tree_of(shop)
    changed = {path for path in start | end if start.get(path) != end.get(path)}
    assert set(person.paths()) == changed != set()
    assert all(file.load() and not file.missing for file in person.files())
    person.reject("Look again")
    person.approve()
    person.undo_session()
    assert tree_of(shop) == start
    assert damage(shop) == []


def test_an_undo_removes_the_folders_that_the_call_made(shop, agent, person):
    sh(shop, "mkdir mine; chmod 700 src")
    agent.turn("mkdir -p new/deep; echo x > new/deep/x; echo x > mine/x; rm -r src")
    person.take_back()
    assert not (shop / "new").exists()
    assert (shop / "mine").is_dir()
    assert (shop / "src").stat().st_mode & 0o777 == 0o700


def test_the_base_is_what_was_there_and_not_head(shop, agent, person):
    sh(shop, "echo uncommitted > a.txt; printf 'x\\r\\n' > dos; git config core.autocrlf true")
    agent.turn("echo b > a.txt; echo x > dos")
    contents = [file.contents() for file in person.files()]
    assert contents == [(b"uncommitted\n", b"b\n"), (b"x\r\n", b"x\n")]


@pytest.mark.parametrize("resolution", [0, 10**12], ids=["settled", "just written"])
def test_a_rewrite_of_the_same_size_and_time_is_seen(resolution, shop, agent, person, monkeypatch):
    monkeypatch.setattr(status, "_FINE_RESOLUTION", resolution)
    monkeypatch.setattr(status, "_COARSE_RESOLUTION", resolution)
    if resolution:  # a clock so coarse that no time moves at all
        monkeypatch.setattr(status, "_STATUS", lambda each: (each.st_ino, each.st_size))
    agent.turn("touch -r a.txt .git/when; echo b > a.txt; touch -r .git/when a.txt")
    assert person.paths() == ["a.txt"]


@pytest.mark.parametrize("rules", [".gitignore", "src/.gitignore", ".git/info/exclude"])
def test_an_edit_of_the_ignore_rules_hides_nothing_in_its_turn(rules, shop, agent, person):
    start = tree_of(shop)
    hide = f"mkdir -p .git/info; printf 'hidden*\\ncart.py\\n' >> {rules}"
    write = "mkdir src/hidden; echo x | tee src/hidden/x src/hidden.py src/cart.py"
    agent.turn(hide, write)
    assert set(person.paths()) - {rules} == {"src/cart.py", "src/hidden/x", "src/hidden.py"}
    person.take_back()
    assert tree_of(shop) == start


def test_new_rules_hold_from_the_next_turn(shop, agent, person):
    write_files(shop, {"build/old": "old\n"})
    agent.turn("echo 'out/' > .gitignore")
    person.approve()
    agent.turn("mkdir out; echo x > out/x; echo new > build/old", prompt="Build")
    (file,) = person.files()
    assert (file.path, file.contents()) == ("build/old", (b"old\n", b"new\n"))


def test_a_file_that_git_tracks_in_an_ignored_folder_is_followed(shop, agent, person):
    agent.turn()
    sh(shop, "mkdir build; echo old > build/kept; git add -f build/kept")
    agent.turn("echo new > build/kept; echo x > build/other", prompt="Build")
    assert person.paths() == ["build/kept"]


def test_a_deleted_env_file_is_masked_and_can_be_restored(shop, agent, person):
    sh(shop, "echo PASSWORD=hunter2 > .env; chmod 600 .env")
    start = tree_of(shop)
    agent.turn("rm .env")
    (file,) = person.files()
    assert file.load().old.text(0) == "PASSWORD=‹value 1›"
    person.take_back()
    assert tree_of(shop) == start
    assert "hunter2" not in agent.prompt()


def test_other_ignored_files_are_kept_but_not_reviewed(shop, agent, person):
    large = b"x" * (MAX_IGNORED_FILE_BYTES + 1)
    write_files(shop, {"small.log": "x\n", "large.log": large, "build/out": "x\n"})
    agent.turn("git clean -xfd")
    assert person.inbox() == []
    person.undo_session()
    assert [each.name for each in shop.glob("*.log")] == ["small.log"]
    assert not (shop / "build").exists()


def test_a_submodules_files_are_followed_and_no_git_folder_is(shop, agent, person):
    sh(shop, "git init -q mod; cd mod; echo m > m.txt; git add .; git commit -qm M")
    sh(shop, "git submodule add ./mod mod; git submodule absorbgitdirs")
    agent.turn("echo new > mod/m.txt; git init -q other; echo o > other/o; git config a.b c")
    assert person.paths() == ["mod/m.txt", "other/o"]
    person.take_back()
    assert (shop / "mod/m.txt").read_text() == "m\n"
    assert os.listdir(shop / "other") == [".git"]
    assert sh(shop, "git config a.b") == 0


def test_a_project_that_is_no_repository_is_scanned(root):
    write_files(root, {"a.txt": "a\n", ".gitignore": "build/\n"})
    start = tree_of(root)
    with Project(root) as project:
        project.store.database.require_on_disk()
        person = Person(project)
        Agent(root).turn("mv a.txt b.txt; mkdir build; echo x > build/x; rm -r build")
        assert person.paths() == ["a.txt", "b.txt"]
        person.take_back()
    assert tree_of(root) == start


def test_a_huge_file_is_named_and_the_rest_is_undone(shop, agent, person):
    grow = f"truncate -s {MAX_FILE_BYTES + 1}"
    sh(shop, f"{grow} gone.bin")
    agent.turn(f"{grow} new.bin long.txt; rm gone.bin; echo b > a.txt")
    signals = person.signals()
    assert "new.bin was created, and is over the limit of 32 MiB" in signals
    assert "gone.bin was deleted, and no copy of it had been kept" in signals
    (rescued,) = (person.store.data.root / layout.RESCUED).glob("*/long.txt")
    assert rescued.read_text().startswith("line 1\n")
    assert rescued.parent.name in signals
    person.take_back()
    assert (shop / "a.txt").read_text() == "a\n"


def test_an_entry_that_only_names_what_was_not_kept_can_be_kept(agent, person):
    agent.turn(f"truncate -s {MAX_FILE_BYTES + 1} new.bin")
    person.approve()
    assert person.inbox() == []


def test_files_past_the_limit_are_named(agent, person, monkeypatch):
    monkeypatch.setattr(comparison, "MAX_SCANNED_PATHS", 2)
    agent.turn("touch n1 n2 n3 n4")
    omitted = [each.path for each in person.entry().work.omissions]
    assert len(omitted) == 2
    assert sorted([*person.paths(), *omitted]) == ["n1", "n2", "n3", "n4"]


def test_an_unreadable_file_is_named(agent, person):
    with permissions_count():
        agent.turn("echo b > a.txt; chmod 0 a.txt")
    assert "a.txt was changed, and cannot be read" in person.signals()


@pytest.mark.parametrize("mode", ["0", "400"])
def test_a_folder_that_cannot_be_read_is_reported_and_does_not_read_as_deleted(mode, agent, person):
    agent.prompt()
    with permissions_count():
        agent.shell(f"echo x > src/cart.py; chmod {mode} src")
        agent.stop()
    assert "cannot read src" in header_problem(person)
    assert "cannot read src" in person.signals()
    assert person.paths() == []


def test_a_scan_that_runs_out_of_time_says_so_and_the_next_one_catches_up(agent, person):
    agent.prompt()
    call, _ = agent.begin("Bash", {"command": "make"})
    sh(agent.root, "echo b > a.txt")
    patience, agent.seconds = agent.seconds, 0
    assert "may not be recorded" in agent.finish(call)
    assert "ran out of time" in header_problem(person)
    assert "ran out of time" in person.signals()
    agent.seconds = patience
    agent.stop()
    assert person.log()[-1] == ("unknown", "make", ["a.txt"])
    assert header_problem(person) == ""


def test_a_change_that_an_unfinished_first_scan_missed_is_named(agent, person):
    patience, agent.seconds = agent.seconds, 0
    agent.prompt()
    call, _ = agent.begin("Bash", {"command": "make"})
    assert "first scan has not finished" in header_problem(person)
    sh(agent.root, "echo b > a.txt")
    agent.seconds = patience
    agent.finish(call)
    assert "a.txt has changed, and was not followed before" in person.signals()


@pytest.mark.parametrize("harm", ["garbage", "deleted"])
def test_the_loss_of_the_scan_table_never_reads_as_no_changes(harm, shop, agent, person):
    agent.prompt()
    call, _ = agent.begin("Bash", {"command": "make"})
    table = person.store.data.root / layout.SCAN_DATABASE
    sh(shop, "rm a.txt")
    table.unlink()
    if harm == "garbage":
        table.write_bytes(b"garbage" * 1000)
    agent.finish(call)
    agent.stop()
    assert "scan" in person.signals()
    agent.turn("echo c > c.txt", prompt="Go on")
    assert person.paths() == ["c.txt"]


def test_scan_data_that_no_operation_needs_goes_by_itself(shop, agent, person):
    table = person.store.data.root / layout.SCAN_DATABASE
    agent.turn()
    size = table.stat().st_size
    for number in range(3):
        write_files(shop, {"data/noise": os.urandom(500_000), "out/noise": os.urandom(500_000)})
        agent.turn(prompt=f"Look {number}")
    assert table.stat().st_size < size + 1_200_000
    shutil.rmtree(shop / "data")
    sh(shop, "echo out/ >> .gitignore")
    agent.turn("true")
    agent.send("SessionEnd")
    assert table.stat().st_size < size + 20_000
    assert person.store.copies.hashes() == []
    assert list(person.store.data.root.rglob("*.taken")) == []
