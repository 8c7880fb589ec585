"""No plan is in the tree while its counter is free, and no counter is used by a failure."""

import errno
import itertools
import json
import shutil
import stat
import time
from types import SimpleNamespace

import pytest

from axiom_tui.engine.write.context import WriteContext
from axiom_tui.review.batch.approve import approve_batch
from axiom_tui.review.batch.combine import combine
from axiom_tui.review.gate import handoff
from axiom_tui.review.state.project import Project
from axiom_tui.store import layout
from axiom_tui.store.presence import Presence, Waiter
from tests.support import writes
from tests.support.cli import apply, roll_back
from tests.support.faults import fail, killed_at_step
from tests.support.hook_payloads import creation, payload
from tests.support.person import PERSON, sees
from tests.support.projects import files_of, write_files
from tests.support.signing import counter_of, require_signed, use_key, waits_signed
from tests.support.workspaces import committed, shell

CHECKS_FAILED = 1, "ERR_CHECKS_FAILED"


@pytest.fixture(autouse=True)
def _required(root):
    require_signed(root, antiRollback=True)


def test_it_rises_with_an_apply_and_neither_an_undo_nor_a_deletion_lowers_it(root, cli):
    old, new = (waits_signed(root, counter).manifest_digest for counter in (6, 7))
    assert cli(root, "apply", new, "--dry-run").code == 0
    assert counter_of(root) is None

    assert apply(cli, root, new).code == 0
    state = json.loads((root / layout.TRUST_STATE).read_text())
    assert list(state) == ["version", "lastCounter", "manifestDigest", "mac"]
    assert (state["lastCounter"], state["manifestDigest"]) == (7, new)
    assert stat.S_IMODE((root / layout.TRUST_STATE_KEY).stat().st_mode) == 0o600
    assert apply(cli, root, new).json["status"] == "noop"

    assert roll_back(cli, root, new).code == 0
    (root / layout.TRUST_STATE).unlink()
    (root / layout.TRUST_STATE_KEY).unlink()
    assert apply(cli, root, old).refusal == CHECKS_FAILED
    assert apply(cli, root, new).refusal == CHECKS_FAILED
    assert files_of(root) == {}


def test_it_stays_without_anti_rollback(root):
    require_signed(root)
    assert writes.apply(root, waits_signed(root, 7)).status == "applied"
    assert counter_of(root) is None


def test_a_failed_write_leaves_its_counter_free(root):
    bundle = waits_signed(root, 7)
    failing = writes.before_step("Writing", 0, lambda: fail(errno.EIO))
    assert writes.apply(root, bundle, failing).error
    assert counter_of(root) is None
    assert writes.apply(root, waits_signed(root, 6)).status == "applied"


def test_a_counter_that_axiom_raised_is_remembered_once_seen(root):
    bundle = waits_signed(root, 7)
    write_files(root, {layout.TRUST_STATE: '{"version": 1, "lastCounter": 9}'})
    assert writes.apply(root, bundle).error
    (root / layout.TRUST_STATE).unlink()
    assert writes.apply(root, bundle).error


def test_only_a_person_sets_it_back_and_that_mends_a_damaged_state(root, cli, monkeypatch):
    writes.apply(root, waits_signed(root, 7))
    write_files(root, {layout.TRUST_STATE_KEY: "damaged"})
    assert cli(root, "trust", "counter", "--reset", "--json").refusal[1] == "ERR_ROOT_NOT_ALLOWED"
    monkeypatch.setattr(Project, "actor", lambda *_: PERSON)
    assert cli(root, "trust", "counter", "--set", 3).json == {"lastCounter": 3}
    assert writes.apply(root, waits_signed(root, 4)).status == "applied"
    assert cli(root, "trust", "counter", "--reset").json == {"lastCounter": None}
    assert writes.apply(root, waits_signed(root, 1)).status == "applied"


def test_plans_land_together_only_with_rising_counters(root):
    digests = [waits_signed(root, counter).manifest_digest for counter in (5, 7, 6)]
    with Project(root) as project:
        batch = combine(project, [sees(root, digest) for digest in digests])
        assert [each.plan.name for each in batch.obstacles] == ["plan-6"]
        approve_batch(project, batch, batch.digest, WriteContext(PERSON))
    assert sorted(files_of(root)) == ["plan-5.txt", "plan-7.txt"]
    assert json.loads((root / layout.TRUST_STATE).read_text())["lastCounter"] == 7


@pytest.mark.processes
def test_after_a_kill_at_any_step_the_counter_is_used_just_if_the_plan_landed(root, tmp_path):
    bundle, outcomes = waits_signed(root, 7), set()
    for step in itertools.count():
        copy = shutil.copytree(root, tmp_path / str(step))
        if not killed_at_step(step, lambda copy=copy: writes.apply(copy, bundle)):
            break
        writes.recover(copy)
        outcomes.add(((copy / "plan-7.txt").exists(), counter_of(copy)))
    assert outcomes == {(False, None), (True, 7)}


@pytest.mark.processes
def test_git_takes_the_keys_but_not_the_state_and_cleaning_it_away_resets_nothing(root):
    committed(root, {"README": "text\n"})
    writes.apply(root, waits_signed(root, 7))
    shell(root, "git add -A && git ls-files .axiom/trust > listed && git clean -xdfq -e listed")
    assert (root / "listed").read_text() == f"{layout.TRUST_KEYS}\n"
    assert not (root / layout.TRUST_STATE).exists()
    assert writes.apply(root, waits_signed(root, 6)).error


@pytest.mark.processes
def test_a_commit_to_a_branch_uses_it_unless_it_fails(root, cli):
    committed(root, {"README": "text\n"})
    shell(root, "git config user.name Ana && git config user.email ana@example.invalid")
    digest = waits_signed(root, 7).manifest_digest
    refusing = root / ".git/hooks/pre-commit"
    write_files(root, {".git/hooks/pre-commit": "#!/bin/sh\nexit 1\n"})
    refusing.chmod(0o755)
    assert apply(cli, root, digest, "--pr").code == 1
    assert counter_of(root) is None
    refusing.unlink()
    assert apply(cli, root, digest, "--pr").json["status"] == "applied"
    assert json.loads((root / layout.TRUST_STATE).read_text())["lastCounter"] == 7


@pytest.mark.processes
def test_a_hooks_edit_is_refused_until_a_person_has_signed_it(watched, cli, hook, monkeypatch):
    root = watched
    sent = payload("claude", root, *creation("claude", root, "a.txt", "one"))
    assert "--counter N" in hook(sent, "--agent", "claude").denial()
    [plan] = cli(root, "list", "--json").json["plans"]
    use_key(monkeypatch)
    digest = cli(root, "sign", plan["manifestDigest"], "--counter", 7).json["manifestDigest"]
    assert apply(cli, root, digest).json["status"] == "applied"
    assert (root / "a.txt").read_text() == "one\n"
    assert counter_of(root) == 7


@pytest.mark.parametrize("is_written", [True, False])
def test_it_is_held_while_the_agents_tool_has_yet_to_write(root, monkeypatch, is_written):
    old, new = waits_signed(root, 6), waits_signed(root, 7)
    digest = new.manifest_digest
    with writes.opened(root) as store, Presence(store.data, Waiter(digest, "claude", writes=True)):

        def take(_seconds):
            assert handoff.take(store, sees(root, digest), "call")

        with monkeypatch.context() as patch:
            patch.setattr(
                handoff,
                "time",
                SimpleNamespace(monotonic=time.monotonic, time=time.time, sleep=take),
            )
            assert writes.apply(root, new).status == "approved"
        assert writes.apply(root, old).error.code == "ERR_CHECKS_FAILED"
        write_files(root, {"plan-7.txt": "text\n"} if is_written else {})
        handoff.reconcile_handoffs(store, ["plan-7.txt"], "written" if is_written else "failed")
    assert (root / layout.TRUST_STATE).exists() is is_written
    assert counter_of(root) == (7 if is_written else None)
