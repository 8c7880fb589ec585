import json
import os
import shutil

import pytest

from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store import layout
from axiom_tui.store.fs.tree import Tree
from tests.support.faults import crash_before, die, killed, needs_fork
from tests.support.projects import applied, files_of, recorded_plans, sealed, write_files
from tests.support.writes import (
    NEW,
    OLD,
    apply,
    chain_states,
    copies,
    damage,
    document,
    loose_ends,
    opened,
    recover,
    sample,
    state,
    take_back,
)

pytestmark = needs_fork

HALF_DONE = recorded_plans("crashed")["half-done"]["manifestDigest"]
UNKNOWN = "sha256:" + "1" * 64


def plant(root, digest, steps, phase="committing"):
    journal = {
        "manifestDigest": digest,
        "phase": phase,
        "steps": steps,
        "startedAt": "2026-01-31T09:00:00.000Z",
        "pid": 1,
    }
    files = {
        layout.document(layout.JOURNALS, digest): json.dumps(journal),
        layout.named(layout.PENDING, digest): "",
    }
    write_files(root, files)


def test_axioms_crashed_commit_recovers_all_three_files(crashed):
    steps = document(crashed, layout.JOURNALS, HALF_DONE)["steps"]
    (recovered,) = recover(crashed)
    assert recovered.restored == ["README.md", "config.toml"]
    assert recovered.rescued == {}
    hashes = [sha256_hex((crashed / step["path"]).read_bytes()) for step in steps]
    assert hashes == [step["preImage"] for step in steps]
    assert len(hashes) == 3
    assert state(crashed, HALF_DONE) == "rolled-back"
    assert chain_states(crashed) == ["rolled-back"]
    assert damage(crashed) == []
    assert loose_ends(crashed) == []
    assert recover(crashed) == []


def test_a_foreign_interruption_blocks_writes_until_recovery(crashed):
    bundle = sealed(crashed, "next", {"next.txt": "next\n"})
    before = files_of(crashed)
    error = apply(crashed, bundle).error
    assert error.code == Code.ROLLBACK
    assert error.details == {"interrupted": [HALF_DONE]}
    assert files_of(crashed) == before
    recover(crashed)
    assert apply(crashed, bundle).status == "applied"


def test_our_own_interruption_is_undone_before_the_next_write(root):
    crash_before("Writing", 2, apply, root, sample(root))
    applied(root, "next", {"next.txt": "next\n"})
    assert files_of(root) == OLD | {"next.txt": (b"next\n", 0o644)}
    assert chain_states(root) == ["rolled-back", "committed"]
    assert damage(root) == []


def test_an_edit_to_a_written_file_is_rescued_privately(root):
    crash_before("Writing", 2, apply, root, sample(root))
    (root / "a.txt").write_text("mine\n")
    (recovered,) = recover(root)
    assert files_of(root) == OLD
    assert files_of(root, skip=())[recovered.rescued["a.txt"]] == (b"mine\n", 0o600)
    assert b"mine\n" in copies(root)


def test_an_edit_to_a_file_that_the_apply_never_reached_stays(root):
    crash_before("Writing", 1, apply, root, sample(root))
    (root / "b.txt").write_text("mine\n")
    recover(root)
    assert files_of(root) == OLD | {"b.txt": (b"mine\n", 0o644)}
    assert b"old b\n" in copies(root)


def test_an_edit_to_a_file_caught_half_created_is_rescued(root):
    bundle = sample(root)

    def die_between_link_and_unlink():
        remove = Tree.remove
        Tree.remove = lambda tree, path: die() if path.endswith("c/run") else remove(tree, path)
        apply(root, bundle)

    assert killed(die_between_link_and_unlink)
    (root / "c/run").write_text("mine\n")
    (recovered,) = recover(root)
    assert files_of(root) == OLD
    assert (root / recovered.rescued["c/run"]).read_text() == "mine\n"


@pytest.mark.parametrize("step", range(3))
def test_finishing_a_rollback_keeps_a_chmod_made_since_the_apply(root, step):
    write_files(root, dict.fromkeys("abc", "old"))
    digest = applied(root, "edit", dict.fromkeys("abc", "new")).manifest_digest
    (root / "b").chmod(0o600)
    crash_before("Restoring", step, take_back, root, digest)
    recover(root)
    assert files_of(root) == {"a": (b"old", 0o644), "b": (b"old", 0o600), "c": (b"old", 0o644)}


def test_recovery_needs_no_backups_of_axioms(root):
    crash_before("Writing", 2, apply, root, sample(root))
    shutil.rmtree(root / layout.BACKUPS)
    recover(root)
    assert files_of(root) == OLD


def test_a_torn_chain_line_of_an_unfinished_apply_is_written_again(root):
    bundle = sample(root)

    def die_inside_the_chain_line():
        write = os.write

        def torn(descriptor, data):
            if bytes(data).startswith(b'{"seq"'):
                write(descriptor, data[:100])
                die()
            return write(descriptor, data)

        os.write = torn
        apply(root, bundle)

    assert killed(die_inside_the_chain_line)
    recover(root)
    assert files_of(root) == NEW
    assert chain_states(root) == ["committed"]
    assert damage(root) == []


def test_deleting_a_journal_by_hand_does_not_cost_its_backups(crashed):
    originals = {content for content, _ in files_of(crashed / layout.BACKUPS).values()}
    (crashed / layout.document(layout.JOURNALS, HALF_DONE)).unlink()
    recover(crashed)
    assert len(originals) == 2
    assert copies(crashed) >= originals


def test_a_staged_journal_is_dropped(root):
    bundle = sample(root)
    steps = [{"path": a.path, "op": a.op, "done": False} for a in bundle.manifest.artifacts]
    plant(root, bundle.manifest_digest, steps, "staged")
    recover(root)
    assert files_of(root) == OLD
    assert chain_states(root) == []
    assert state(root, bundle.manifest_digest) == "pending"


@pytest.mark.parametrize("phase", ["committing", "rolling-back", "committed"])
@pytest.mark.parametrize("path", ["keep.txt", "../outside.txt", ".git/config"])
def test_a_journal_without_a_plan_moves_and_records_nothing(root, path, phase):
    write_files(root, {path: "precious\n"})
    plant(root, UNKNOWN, [{"path": path, "op": "create", "done": True}], phase)
    applied(root, "next", {"next.txt": "next\n"})
    with pytest.raises(AxiomError):
        take_back(root, UNKNOWN)
    assert (root / path).read_text() == "precious\n"
    assert chain_states(root) == ["committed"]
    assert not (root / layout.document(layout.APPLIED, UNKNOWN)).exists()


@pytest.mark.parametrize(
    "lie",
    [
        {"path": "bystander.txt"},
        {"backup": "bystander.txt"},
        {"preImage": "absent"},
        {"postImage": sha256_hex(b"old a\n")},
    ],
    ids=lambda lie: next(iter(lie)),
)
def test_a_journal_that_strays_from_its_plan_moves_nothing(root, lie):
    bundle = sample(root)
    steps = [{"path": a.path, "op": a.op, "done": True} for a in bundle.manifest.artifacts]
    steps[0] |= lie
    plant(root, bundle.manifest_digest, steps, "committed")
    with pytest.raises(AxiomError) as refusal:
        take_back(root, bundle.manifest_digest)
    assert refusal.value.code == Code.JOURNAL_CORRUPT
    plant(root, bundle.manifest_digest, steps)
    applied(root, "next", {"next.txt": "next\n"})
    assert files_of(root) == OLD | {"next.txt": (b"next\n", 0o644)}


def test_a_planted_backup_is_never_restored(crashed):
    write_files(crashed, {f"{layout.named(layout.BACKUPS, HALF_DONE)}/README.md": "planted\n"})
    before = files_of(crashed)
    with pytest.raises(AxiomError, match=r"README\.md is gone"):
        recover(crashed)
    assert files_of(crashed) == before


def test_a_rollback_finished_by_recovery_stays_the_decision_of_whoever_began_it(root):
    bundle = sample(root)
    apply(root, bundle)
    crash_before("Restoring", 1, take_back, root, bundle.manifest_digest)
    recover(root)
    with opened(root) as store:
        _, rollback, recovery = store.decisions.all()
        assert store.chain.read().entries[-1].at == rollback.at
        assert store.operations.latest(bundle.manifest_digest, "rolled-back").decision == rollback
    assert recovery.action == "recover"


def test_a_journal_planted_over_our_own_waits_for_a_person(root):
    bundle = sample(root)
    crash_before("Writing", 0, apply, root, bundle)
    write_files(root, {"c/run": "mine\n"})
    steps = [{"path": a.path, "op": a.op, "done": True} for a in bundle.manifest.artifacts]
    plant(root, bundle.manifest_digest, steps)
    before = files_of(root)
    assert apply(root, sealed(root, "next", {"next.txt": "next\n"})).error.code == Code.ROLLBACK
    assert files_of(root) == before


def test_recovery_waits_while_a_link_hides_what_the_apply_wrote(root):
    write_files(root, {"d/a": "old", "d/b": "old"})
    before = files_of(root)
    crash_before("Writing", 1, apply, root, sealed(root, "edit", {"d/a": "new", "d/b": "new"}))
    (root / "d").rename(root / "moved")
    (root / "d").symlink_to("moved")
    with pytest.raises(AxiomError, match="symbolic link"):
        recover(root)
    (root / "d").unlink()
    (root / "moved").rename(root / "d")
    recover(root)
    assert files_of(root) == before
