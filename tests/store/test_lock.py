import json
import multiprocessing
import os
import re
import socket
import time

import pytest

from axiom_tui.model import clock
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store import layout
from axiom_tui.store.axiom import leases
from axiom_tui.store.axiom.lock import live_tickets, lock_holder, locked
from axiom_tui.store.fs.tree import Tree
from tests.support.faults import die, killed, needs_fork
from tests.support.projects import files_of, write_files

OURS, THEIRS = "sha256:" + "a" * 64, "sha256:" + "b" * 64
NO_SUCH_PID = 2**31 - 1
ELSEWHERE = "another-machine"


def leave(tree, path, fields, silent_for=0):
    write_files(tree.root, {path: fields if isinstance(fields, str) else json.dumps(fields)})
    then = time.time() - silent_for
    os.utime(tree.root / path, (then, then))


def lock_of(held_for=0, **fields):
    started = clock.timestamp(time.time() - held_for)
    identity = {"pid": os.getpid(), "hostname": socket.gethostname()}
    return identity | {"startedAt": started, "manifestDigest": "gc"} | fields


def refusal(tree, purpose=OURS, paths=()):
    """Why the lock cannot be had at once; None if it can."""
    try:
        with locked(tree, purpose, paths, timeout=0):
            return None
    except AxiomError as error:
        return error


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def started(action, *arguments):
    process = multiprocessing.get_context("fork").Process(target=action, args=arguments)
    process.start()
    return process


def exit_codes(processes):
    for process in processes:
        process.join()
    return {process.exitcode for process in processes}


def count_under_the_lock(root):
    for _ in range(5):
        with locked(Tree(root), "count"):
            (root / "inside").mkdir()
            (root / "count").write_text(str(int((root / "count").read_text()) + 1))
            (root / "inside").rmdir()


def sign_under_the_lock(root, name):
    with locked(Tree(root), name), (root / "order").open("a") as order:
        order.write(name)


@needs_fork
def test_processes_that_race_for_a_stale_lock_exclude_each_other(tree):
    leave(tree, layout.LOCK, lock_of(pid=NO_SUCH_PID))
    write_files(tree.root, {"count": "0"})
    assert exit_codes([started(count_under_the_lock, tree.root) for _ in range(4)]) == {0}
    assert (tree.root / "count").read_text() == "20"
    assert files_of(tree.root / layout.AXIOM) == {}


@needs_fork
def test_waiters_are_served_in_order(tree):
    leave(tree, layout.LOCK, lock_of())
    waiters = []
    for name in "abc":
        waiters.append(started(sign_under_the_lock, tree.root, name))
        wait_until(lambda: len(live_tickets(tree)) == len(waiters))
    tree.remove(layout.LOCK)
    assert exit_codes(waiters) == {0}
    assert (tree.root / "order").read_text() == "abc"


@needs_fork
def test_a_killed_holder_blocks_nobody(tree):
    def hold_and_die():
        with locked(tree, THEIRS, ["f"]):
            die()

    assert killed(hold_and_die)
    assert tree.exists(layout.LOCK)
    assert refusal(tree, paths=["f"]) is None


@pytest.mark.parametrize(
    ("fields", "silent_for", "stale"),
    [
        pytest.param({}, 600, False, id="3.0 has no heartbeat"),
        pytest.param({"held_for": 3700}, 0, True, id="3.0 after an hour"),
        pytest.param({"pid": NO_SUCH_PID}, 0, True, id="3.0 dead"),
        pytest.param({"pid": NO_SUCH_PID, "hostname": ELSEWHERE}, 600, False, id="3.0 elsewhere"),
        pytest.param({"token": "t", "held_for": 3700}, 5, False, id="4.0 beating"),
        pytest.param({"token": "t"}, 70, True, id="4.0 silent"),
        pytest.param({"token": "t", "pid": NO_SUCH_PID}, 0, True, id="4.0 dead"),
        pytest.param(None, 0, False, id="still being written"),
        pytest.param(None, 70, True, id="left empty"),
    ],
)
def test_each_release_goes_stale_by_its_own_rule(tree, fields, silent_for, stale):
    leave(tree, layout.LOCK, "" if fields is None else lock_of(**fields), silent_for)
    assert (lock_holder(tree) is None) == stale
    assert (refusal(tree) is None) == stale


def test_our_records_have_axioms_keys(tree):
    with locked(tree, OURS, ["b", "a"]):
        lock = json.loads(tree.read(layout.LOCK))
        (file,) = (tree.root / layout.INTENTS).iterdir()
        intent = json.loads(file.read_bytes())
    assert re.fullmatch("[0-9a-f]{32}", lock.pop("token"))
    assert lock == lock_of(manifestDigest=OURS, startedAt=lock["startedAt"])
    assert set(intent) == {"manifestDigest", "paths", "pid", "host", "since", "seq"}
    assert intent["paths"] == ["a", "b"]
    assert re.fullmatch(r"a{64}-\d{21}[0-9a-f]{6}\.json", file.name)


def test_a_timeout_names_the_holder_and_leaves_nothing_behind(tree):
    leave(tree, layout.LOCK, lock_of(hostname=ELSEWHERE))
    error = refusal(tree, paths=["f"])
    assert error.code == Code.LOCKED
    assert error.details["queuePosition"] == 1
    assert error.details["holder"]["host"] == ELSEWHERE
    assert list(files_of(tree.root / layout.AXIOM)) == ["lock"]


def test_a_lock_that_was_taken_over_is_not_released(tree):
    with locked(tree, OURS):
        leave(tree, layout.LOCK, lock_of(token="theirs"))
    assert lock_holder(tree).fields["token"] == "theirs"


def test_the_lock_and_the_intent_are_kept_fresh(tree, monkeypatch):
    monkeypatch.setattr(leases, "HEARTBEAT_SECONDS", 0.005)
    with locked(tree, OURS, ["f"]):
        records = [tree.root / layout.LOCK, *(tree.root / layout.INTENTS).iterdir()]
        for record in records:
            os.utime(record, (0, 0))
        wait_until(lambda: all(record.stat().st_mtime for record in records))
        assert lock_holder(tree)


@pytest.mark.parametrize(
    ("digest", "claimed", "silent_for", "conflicts"),
    [
        (THEIRS, "src/a", 0, True),
        (THEIRS, "src", 0, True),
        (THEIRS, "src/a/b", 0, True),
        (THEIRS, "src/ab", 0, False),
        (THEIRS, "src/a", 70, False),
        (OURS, "src/a", 0, False),
    ],
)
def test_a_live_claim_on_the_same_paths_conflicts(tree, digest, claimed, silent_for, conflicts):
    intent = {"manifestDigest": digest, "paths": [claimed], "pid": 1, "host": ELSEWHERE}
    leave(tree, f"{layout.INTENTS}/theirs.json", intent, silent_for)
    error = refusal(tree, paths=["other", "src/a"])
    expected = (Code.CONFLICT, {"otherDigest": THEIRS, "paths": ["src/a"]}) if conflicts else None
    assert (error and (error.code, error.details)) == expected
