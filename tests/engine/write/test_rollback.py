import json
import os
import shutil

import pytest

from axiom_tui.model.digests import hex_of, sha256_hex
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.limits import MAX_FILE_BYTES
from axiom_tui.store import layout
from axiom_tui.store.copies import path_of
from tests.support.projects import applied, data_dir, files_of, recorded_plans, write_files
from tests.support.writes import (
    NEW,
    OLD,
    apply,
    chain_states,
    copies,
    damage,
    document,
    sample,
    take_back,
)

BUSY = {name: plan["manifestDigest"] for name, plan in recorded_plans("busy").items()}


@pytest.fixture
def digest(root):
    """The sample change, applied."""
    bundle = sample(root)
    assert apply(root, bundle).status == "applied"
    return bundle.manifest_digest


def refusal(root, digest):
    before = files_of(root)
    with pytest.raises(AxiomError) as raised:
        take_back(root, digest)
    assert files_of(root) == before
    return raised.value


def push_out_older_backups(root):
    write_files(root, {"counter": "0"})
    return [applied(root, "count", {"counter": text}).manifest_digest for text in "123"]


def test_a_rollback_restores_everything_once(root, digest):
    assert take_back(root, digest).status == "rolled-back"
    assert take_back(root, digest).status == "noop"
    assert files_of(root) == OLD
    assert not (root / "c").exists()
    assert document(root, layout.JOURNALS, digest)["phase"] == "rolled-back"
    assert files_of(root / layout.APPLIED) == files_of(root / layout.BACKUPS) == {}
    assert chain_states(root) == ["committed", "rolled-back"]
    assert damage(root) == []


@pytest.mark.parametrize("path", ["a.txt", "b.txt", "c/run"])
def test_a_later_edit_is_named_and_blocks_the_rollback(root, digest, path):
    (root / path).write_text("mine")
    error = refusal(root, digest)
    assert error.code == Code.PREIMAGE_CHANGED
    assert error.details == {"phase": "rollback", "drifted": [path]}


def test_a_rollback_touches_only_the_plans_paths(root, digest):
    others = {".gitignore": b"*.log\n", "c/ignored.log": b"log", "untracked": b"mine"}
    write_files(root, others)
    take_back(root, digest)
    assert files_of(root) == OLD | {path: (content, 0o644) for path, content in others.items()}


def test_a_later_chmod_survives_the_rollback(root, digest):
    (root / "a.txt").chmod(0o400)
    take_back(root, digest)
    assert files_of(root)["a.txt"] == (b"old a\n", 0o400)


def test_our_copies_stand_in_for_pruned_backups(root, digest):
    newest = push_out_older_backups(root)
    assert set(os.listdir(root / layout.BACKUPS)) == {hex_of(each) for each in newest}
    take_back(root, digest)
    assert files_of(root) == OLD | {"counter": (b"3", 0o644)}


def test_a_corrupt_backup_is_passed_over(root, digest):
    (root / layout.named(layout.BACKUPS, digest) / "a.txt").write_text("corrupt")
    take_back(root, digest)
    assert files_of(root) == OLD


def test_pruning_repairs_a_corrupt_copy_from_the_backup(root, digest):
    (data_dir(root) / path_of(sha256_hex(b"old a\n"))).write_text("corrupt")
    push_out_older_backups(root)
    take_back(root, digest)
    assert files_of(root)["a.txt"] == OLD["a.txt"]


def test_pruning_keeps_what_a_program_wrote_to_the_replaced_file(root):
    bundle = sample(root)
    with (root / "a.txt").open("a") as still_open:
        apply(root, bundle)
        still_open.write("late\n")
    push_out_older_backups(root)
    assert b"old a\nlate\n" in copies(root)


def test_a_backup_too_large_to_copy_is_not_pruned(root, digest):
    backup = root / layout.named(layout.BACKUPS, digest) / "a.txt"
    os.truncate(backup, MAX_FILE_BYTES + 1)
    push_out_older_backups(root)
    assert backup.exists()


def test_without_any_old_content_nothing_moves(root, digest):
    shutil.rmtree(root / layout.BACKUPS)
    (data_dir(root) / path_of(sha256_hex(b"old b\n"))).unlink()
    error = refusal(root, digest)
    assert error.code == Code.ROLLBACK
    assert error.path == "b.txt"
    assert files_of(root) == NEW


def test_an_apply_of_axioms_is_rolled_back(busy):
    steps = document(busy, layout.JOURNALS, BUSY["raise-tax"])["steps"]
    take_back(busy, BUSY["raise-tax"])
    hashes = {path: sha256_hex(content) for path, (content, _) in files_of(busy).items()}
    assert [hashes.get(step["path"], "absent") for step in steps] == [s["preImage"] for s in steps]
    assert damage(busy) == []


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("describe-project", Code.ROLLBACK),
        ("second-note", Code.PREIMAGE_CHANGED),
        ("add-discount", Code.NOT_FOUND),
    ],
)
def test_applies_of_axioms_that_cannot_be_rolled_back(busy, name, code):
    assert refusal(busy, BUSY[name]).code == code


def test_a_drifted_reapply_by_axiom_is_no_damage_once_rolled_back(busy):
    digest = BUSY["too-many-workers"]
    journal = document(busy, layout.JOURNALS, digest)
    journal["steps"][0]["preImage"] = sha256_hex(b"a hand edit")
    write_files(busy, {layout.document(layout.JOURNALS, digest): json.dumps(journal)})
    assert damage(busy) == []
