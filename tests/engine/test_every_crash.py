"""Kill a real process before each change that it makes to the file system."""

import itertools
import shutil
from functools import partial

from axiom_tui.store import layout
from tests.engine.driving import (
    NEW,
    OLD,
    apply,
    chain_states,
    copies,
    damage,
    loose_ends,
    recover,
    sample,
    state,
    take_back,
)
from tests.engine.faults import crash_before, killed_at_mutation, needs_fork
from tests.support.projects import files_of

pytestmark = needs_fork

EVERY_VERSION = {b"old a\n", b"old b\n", b"new a\n", b"new c\n"}


def recovered_after_each_kill(template, operation):
    """Yield a copy of the root for each point at which the operation can die, once recovered."""
    # Run it here first, so that no child has to import modules and build schemas.
    operation(shutil.copytree(template, template.with_name("warm-up")))
    for number in itertools.count():
        root = template.with_name(f"killed-at-{number}")
        shutil.copytree(template, root)
        if not killed_at_mutation(number, partial(operation, root)):
            assert number > 20
            return
        recover(root)
        assert damage(root) == [], root.name
        assert loose_ends(root) == [], root.name
        yield root


def side_of(root, digest):
    """Whether the tree is all old or all new, given that the records agree with it."""
    files = files_of(root)
    assert files in (OLD, NEW), root.name
    is_new = files == NEW
    assert (root / "c").exists() == is_new
    assert (root / layout.document(layout.APPLIED, digest)).exists() == is_new
    assert (state(root, digest) == "applied") == is_new
    return "new" if is_new else "old"


def test_a_killed_apply_ends_all_old_or_all_new(root):
    bundle = sample(root)
    endings = set()
    for each in recovered_after_each_kill(root, partial(apply, bundle=bundle)):
        states = chain_states(each)
        endings.add((side_of(each, bundle.manifest_digest), *states))
        assert not states or copies(each) >= EVERY_VERSION
    assert endings == {("old",), ("old", "rolled-back"), ("new", "committed")}


def test_a_killed_rollback_ends_all_old_or_all_new(root):
    bundle = sample(root)
    apply(root, bundle)
    digest, endings = bundle.manifest_digest, set()
    for each in recovered_after_each_kill(root, partial(take_back, digest=digest)):
        endings.add((side_of(each, digest), *chain_states(each)))
        assert copies(each) >= EVERY_VERSION
    assert endings == {("new", "committed"), ("old", "committed", "rolled-back")}


def test_a_killed_recovery_can_be_repeated_and_keeps_a_later_edit(root):
    bundle = sample(root)
    crash_before("Writing", 2, apply, root, bundle)
    (root / "a.txt").write_text("edited after the crash\n")
    for each in recovered_after_each_kill(root, recover):
        assert side_of(each, bundle.manifest_digest) == "old"
        assert chain_states(each) == ["rolled-back"]
        assert copies(each) >= EVERY_VERSION
        rescued = {file.read_text() for file in (each / layout.RESCUED).glob("*/a.txt")}
        assert rescued == {"edited after the crash\n"}
