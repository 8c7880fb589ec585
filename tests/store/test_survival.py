"""What people do to a work tree loses no history, and a lost database stops the gate."""

import shutil
import sqlite3

import pytest

from axiom_tui.model.errors import Code
from axiom_tui.store import layout
from tests.support.cli import apply, roll_back, states
from tests.support.programs import git
from tests.support.projects import applied, data_dir, sealed, write_files
from tests.support.writes import contents, damage, make_repository


@pytest.fixture
def plans(cli, root):
    """One applied, one rejected and one waiting, in a repository."""
    make_repository(root)
    write_files(root, {"a.txt": "old\n"})
    git(root, "add", "--all")
    git(root, "commit", "-m", "Start")
    bundles = [
        applied(root, "done", {"a.txt": "new\n"}),
        sealed(root, "refused", {"b.txt": "b\n"}),
        sealed(root, "waiting", {"c.txt": "c\n", "large.txt": "large " * 60_000}),
    ]
    digests = {bundle.manifest.name: bundle.manifest_digest for bundle in bundles}
    assert cli(root, "reject", digests["refused"], "-m", "No").code == 0
    return digests


@pytest.mark.parametrize("how", ["git clean", "delete"])
def test_losing_the_axiom_folder_loses_nothing(cli, root, plans, how):
    log = cli(root, "log", "--json").json["entries"]
    if how == "git clean":
        git(root, "clean", "-xfd")
    else:
        shutil.rmtree(root / layout.AXIOM)
    assert not (root / layout.MANIFESTS).exists()
    assert cli(root, "log", "--json").json["entries"] == log
    assert states(cli, root) == {"done": "applied", "refused": "rejected", "waiting": "pending"}
    assert apply(cli, root, plans["refused"]).code == 1
    assert apply(cli, root, plans["waiting"]).code == 0
    assert roll_back(cli, root, plans["done"]).code == 0
    assert contents(root) == {"a.txt": b"old\n", "c.txt": b"c\n", "large.txt": b"large " * 60_000}
    assert cli(root, "verify", "--json").json["chain"]["entries"] == 3
    assert damage(root) == []


def test_a_stash_of_everything_comes_back_over_a_later_edit(cli, root, plans):
    git(root, "stash", "--all")
    later = sealed(root, "later", {"d.txt": "d\n"}).manifest_digest
    assert apply(cli, root, later).code == 0
    git(root, "stash", "pop")
    entries = cli(root, "log", "--json").json["entries"]
    assert [(entry["name"], bool(entry["decision"])) for entry in entries] == [
        ("later", True),
        ("refused", True),
        ("done", True),
    ]
    assert states(cli, root)["waiting"] == "pending"
    for digest in (later, plans["done"]):
        assert roll_back(cli, root, digest).code == 0
    assert contents(root) == {"a.txt": b"old\n"}
    assert damage(root) == []


@pytest.mark.parametrize("loss", ["emptied", "deleted", "deleted with its folder"])
def test_a_lost_database_stops_every_write_until_a_person_says_so(cli, root, plans, loss):
    assert cli(root, "freeze", "-m", "Incident").code == 0
    database = data_dir(root) / layout.DATABASE
    if loss == "emptied":
        database.write_bytes(b"")
    elif loss == "deleted":
        database.unlink()
    else:
        shutil.rmtree(database.parent)
    for name in ("refused", "waiting"):
        answer = apply(cli, root, plans[name])
        assert answer.json["error"]["code"] == Code.JOURNAL_CORRUPT
        assert "recover --new-database" in answer.json["error"]["message"]
    assert contents(root) == {"a.txt": b"new\n"}
    assert cli(root, "recover", "--new-database").code == 0
    assert apply(cli, root, plans["waiting"]).code == 0
    assert roll_back(cli, root, plans["done"]).code == 0


def test_a_sound_database_is_never_replaced(cli, root, plans):
    assert cli(root, "recover", "--new-database", "--json").refusal == (1, Code.CONFLICT)
    assert states(cli, root)["refused"] == "rejected"


def test_each_work_tree_has_a_history_of_its_own(cli, root, plans, tmp_path):
    other = tmp_path / "other"
    git(root, "worktree", "add", other)
    applied(other, "elsewhere", {"e.txt": "e\n"})
    git(other, "clean", "-xfd")
    assert states(cli, other) == {"elsewhere": "applied"}
    assert "elsewhere" not in states(cli, root)


def test_the_history_follows_a_project_that_gets_a_repository_and_moves(cli, root, tmp_path):
    digest = applied(root, "early", {"a.txt": "a\n"}).manifest_digest
    make_repository(root)
    assert states(cli, root) == {"early": "applied"}
    moved = root.rename(tmp_path / "moved")
    shutil.rmtree(moved / layout.AXIOM)
    assert roll_back(cli, moved, digest).code == 0


def test_the_history_follows_a_renamed_subfolder_but_not_a_copy(cli, root):
    make_repository(root)
    write_files(root, {"package/a.txt": "old\n"})
    digest = applied(root / "package", "edit", {"a.txt": "new\n"}).manifest_digest
    copy = shutil.copytree(root / "package", root / "copy")
    assert cli(copy, "log", "--json").refusal == (1, Code.JOURNAL_CORRUPT)

    renamed = (root / "package").rename(root / "renamed")
    assert cli(renamed, "log", "--json").json["entries"][0]["decision"]
    assert roll_back(cli, renamed, digest).code == 0
    assert (renamed / "a.txt").read_text() == "old\n"


def test_the_loss_of_a_freeze_is_noticed_in_a_project_without_plans(cli, root):
    make_repository(root)
    assert cli(root, "freeze", "-m", "Incident").code == 0
    shutil.rmtree(data_dir(root))
    assert cli(root, "log", "--json").refusal == (1, Code.JOURNAL_CORRUPT)


def test_an_old_sqlite_is_named(cli, root, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    assert "needs 3.35" in cli(root, "list", "--json").json["error"]["message"]
