"""A step that fails leaves the tree as it was."""

import errno
import itertools
import os

import pytest

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store import layout
from tests.support.faults import full_disk
from tests.support.projects import data_dir, files_of, sealed, write_files
from tests.support.writes import (
    NEW,
    OLD,
    apply,
    before_step,
    chain_states,
    damage,
    loose_ends,
    recover,
    sample,
    state,
    take_back,
)


def failing_on(monkeypatch, call, name, code, times=None):
    """Make `os.link` or `os.replace` fail when its target has this name."""
    real, tries = getattr(os, call), itertools.count()

    def failing(source, target, **options):
        if target == name and (times is None or next(tries) < times):
            raise OSError(code, os.strerror(code))
        return real(source, target, **options)

    monkeypatch.setattr(os, call, failing)


@pytest.mark.parametrize("step", range(3))
def test_a_failed_step_undoes_the_apply_and_the_plan_waits_on(root, step):
    bundle = sample(root)
    result = apply(root, bundle, before_step("Writing", step, full_disk))
    assert result.status == "rolled-back"
    assert result.files == []
    assert "No space left" in result.error.message
    assert files_of(root) == OLD
    assert state(root, bundle.manifest_digest) == "pending"
    assert apply(root, bundle).status == "applied"
    assert chain_states(root) == ["rolled-back", "committed"]
    assert damage(root) == []


def test_a_file_edited_before_its_turn_is_left_alone(root):
    bundle = sample(root)
    edit = before_step("Writing", 1, lambda: (root / "b.txt").write_text("mine\n"))
    result = apply(root, bundle, edit)
    assert result.status == "rolled-back"
    assert result.error.code == Code.PREIMAGE_CHANGED
    assert files_of(root) == OLD | {"b.txt": (b"mine\n", 0o644)}


def test_a_file_created_before_its_turn_is_left_alone(root):
    bundle = sample(root)
    create = before_step("Writing", 2, lambda: write_files(root, {"c/run": "mine\n"}))
    assert apply(root, bundle, create).error.code == Code.PREIMAGE_CHANGED
    assert files_of(root) == OLD | {"c/run": (b"mine\n", 0o644)}


def test_an_edit_that_the_automatic_undo_replaces_is_rescued(root):
    def edit_then_fail():
        (root / "a.txt").write_text("mine\n")
        full_disk()

    result = apply(root, sample(root), before_step("Writing", 2, edit_then_fail))
    assert files_of(root) == OLD
    (rescued,) = (data_dir(root) / layout.RESCUED).glob("*/a.txt")
    assert rescued.read_text() == "mine\n"
    assert rescued.relative_to(root).as_posix() in result.error.message


def test_a_folder_swapped_for_a_link_redirects_nothing(root, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    swap = before_step("Writing", 2, lambda: (root / "c").symlink_to(outside))
    result = apply(root, sample(root), swap)
    assert result.status == "rolled-back"
    assert result.error.code == Code.SYMLINK_IN_PATH
    assert list(outside.iterdir()) == []
    assert files_of(root) == OLD


def test_a_target_on_another_mount_fails_and_is_undone(root, monkeypatch):
    bundle = sample(root)
    failing_on(monkeypatch, "link", "run", errno.EXDEV)
    assert apply(root, bundle).status == "rolled-back"
    assert files_of(root) == OLD
    assert not (root / "c").exists()


@pytest.mark.parametrize(("times", "tree"), [(2, NEW), (None, OLD)])
def test_a_busy_file_is_tried_again_but_not_for_ever(root, monkeypatch, times, tree):
    bundle = sample(root)
    failing_on(monkeypatch, "replace", "a.txt", errno.EBUSY, times)
    result = apply(root, bundle)
    assert files_of(root) == tree
    assert (result.error and result.error.code) == (None if times else Code.EBUSY)


def test_a_file_system_without_hard_links_works(root, monkeypatch):
    def unsupported(*arguments, **options):
        raise OSError(errno.EPERM, "no hard links")

    bundle = sample(root)
    monkeypatch.setattr(os, "link", unsupported)
    assert apply(root, bundle).status == "applied"
    assert files_of(root) == NEW
    take_back(root, bundle.manifest_digest)
    assert files_of(root) == OLD


def test_a_failed_undo_is_recorded_and_recovery_finishes_it(root, monkeypatch):
    bundle = sample(root)
    with monkeypatch.context() as patch:

        def break_the_disk():
            failing_on(patch, "replace", "a.txt", errno.EIO)
            full_disk()

        result = apply(root, bundle, before_step("Writing", 2, break_the_disk))
    assert result.status == "failed"
    assert result.error.code == Code.ROLLBACK
    assert (root / layout.CHAIN).read_text().endswith('"code":"ERR_ROLLBACK"}\n')
    assert state(root, bundle.manifest_digest) == "interrupted"
    recover(root)
    assert files_of(root) == OLD
    assert chain_states(root) == ["failed", "rolled-back"]
    assert damage(root) == []


def test_a_long_apply_that_fails_after_a_checkpoint_is_undone(root):
    paths = [f"many/{number:02}.txt" for number in range(40)]
    write_files(root, {path: f"old {path}" for path in paths})
    before = files_of(root)
    bundle = sealed(root, "many", {path: f"new {path}" for path in paths})
    assert apply(root, bundle, before_step("Writing", 35, full_disk)).status == "rolled-back"
    assert files_of(root) == before


@pytest.mark.parametrize("step", range(3))
def test_a_failed_rollback_step_leaves_the_tree_as_before_the_rollback(root, step):
    bundle = sample(root)
    digest = bundle.manifest_digest
    apply(root, bundle)
    with pytest.raises(AxiomError, match="Nothing was rolled back"):
        take_back(root, digest, before_step("Restoring", step, full_disk))
    assert files_of(root) == NEW
    assert state(root, digest) == "applied"
    assert chain_states(root) == ["committed"]
    assert damage(root) == []
    assert loose_ends(root) == []
    take_back(root, digest)
    assert files_of(root) == OLD
