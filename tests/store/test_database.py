import os
import shutil
import sqlite3
import stat
from contextlib import closing

import pytest

from axiom_tui.engine.write.context import WriteContext
from axiom_tui.model.decision import Actor
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store import layout
from axiom_tui.store.db import migrations
from axiom_tui.store.db.migrations import MIGRATIONS
from axiom_tui.store.store import Store
from tests.support.projects import data_dir, write_files

DIGEST = "sha256:" + "a" * 64


def decide(store, reason="because"):
    store.database.require_on_disk()
    return WriteContext(Actor("Ana", "cli"), reason).record(store, "reject", DIGEST)


def reasons_on_disk(root):
    with closing(Store(root)) as store:
        return [decision.reason for decision in store.decisions.all()]


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_looking_creates_nothing(store, root):
    assert store.decisions.all() == []
    assert list(root.iterdir()) == []


def test_the_folder_is_private_and_ignored_by_git(store, root):
    decide(store)
    assert mode_of(root / layout.REVIEW) == 0o700
    assert {mode_of(file) for file in (root / layout.REVIEW).glob("review.db*")} == {0o600}
    assert (root / layout.REVIEW / ".gitignore").read_text() == "*\n"


def test_a_folder_opened_to_a_group_stays_so(store, root):
    (root / layout.REVIEW).mkdir(parents=True)
    (root / layout.REVIEW).chmod(0o770)
    decide(store)
    assert mode_of(root / layout.REVIEW) == 0o770
    assert mode_of(data_dir(root) / layout.DATABASE) == 0o660


def test_a_decision_comes_back_as_recorded(store):
    decision = decide(store, "not UTF-8: \udcff")
    assert store.decisions.all() == [decision]
    assert store.decisions.first_bad() is None


@pytest.mark.parametrize(
    "column", ["review", "digest", "action", "actor", "via", "at", "reason", "details", "hash"]
)
def test_an_edited_decision_is_found(store, column):
    for _ in range(3):
        decide(store)
    store.database.query(f"UPDATE decisions SET {column} = 'forged' WHERE seq = 2")
    assert store.decisions.first_bad() == 2


@pytest.mark.parametrize("seq", [1, 2, 3])
def test_a_removed_decision_is_found(store, seq):
    for _ in range(3):
        decide(store)
    store.database.query("DELETE FROM decisions WHERE seq = ?", seq)
    assert store.decisions.first_bad() == seq


def test_a_decision_on_a_closed_review_is_refused(store):
    store.database.require_on_disk()
    review = store.reviews.open(DIGEST)
    store.reviews.close(review.id, "rejected")
    with pytest.raises(AxiomError) as raised:
        WriteContext(Actor("Ana", "cli"), review=review.id).record(store, "reject", DIGEST)
    assert raised.value.code == Code.CONFLICT
    assert store.decisions.all() == []


def test_a_transaction_that_fails_leaves_nothing(store):
    store.database.require_on_disk()
    with pytest.raises(KeyError), store.database.transaction():
        store.viewed.set_viewed("mark", True)
        raise KeyError
    assert store.viewed.viewed_among(["mark"]) == set()


def test_another_connections_change_is_noticed(store, root):
    decide(store)
    before = store.database.revision()
    with closing(Store(root)) as other:
        decide(other)
    assert store.database.revision() != before


def test_a_new_migration_keeps_the_data(store, root, monkeypatch):
    decide(store)
    monkeypatch.setattr(migrations, "MIGRATIONS", [*MIGRATIONS, ["CREATE TABLE later (x)"]])
    assert reasons_on_disk(root) == ["because"]
    assert store.database.query("PRAGMA user_version") == [(len(MIGRATIONS) + 1,)]
    assert store.database.query("SELECT * FROM later") == []


def test_a_newer_database_is_refused(store, root):
    decide(store)
    with closing(sqlite3.connect(data_dir(root) / layout.DATABASE)) as connection:
        connection.execute("PRAGMA user_version = 999")
    with pytest.raises(AxiomError, match="newer axiom-tui"):
        reasons_on_disk(root)


def test_a_damaged_database_is_reported_and_kept_for_its_owner(store, root):
    garbage = b"not a database" * 100
    write_files(data_dir(root), {layout.DATABASE: garbage})
    with pytest.raises(AxiomError, match="recover --new-database") as raised:
        decide(store)
    assert raised.value.code == Code.JOURNAL_CORRUPT
    store.database.start_anew()
    assert decide(store).seq == 1
    assert [file.read_bytes() for file in data_dir(root).glob("damaged-*.db")] == [garbage]


@pytest.mark.parametrize("path", [layout.REVIEW, layout.AXIOM])
def test_decisions_reach_the_disk_after_it_was_deleted_while_open(store, root, path):
    decide(store, "before")
    shutil.rmtree(root / path)
    decide(store, "after")
    assert reasons_on_disk(root) == ["after"]
    assert mode_of(root / layout.REVIEW) == 0o700


def test_a_store_that_cannot_be_written_is_read_but_decides_nothing(store, root, monkeypatch):
    decide(store)
    store.close()
    # Permission bits would not stop a test that runs as root.
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    assert reasons_on_disk(root) == ["because"]
    with pytest.raises(AxiomError) as raised:
        decide(store)
    assert raised.value.code == Code.ROOT_NOT_ALLOWED
