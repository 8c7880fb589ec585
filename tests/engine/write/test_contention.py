"""Several processes that write to one project."""

import json
import multiprocessing
import os
from collections import Counter

import pytest

from axiom_tui.model.errors import Code
from axiom_tui.review.maintenance.fsck import status_of
from axiom_tui.store import layout
from tests.support.faults import needs_fork
from tests.support.projects import applied, files_of, sealed, write_files
from tests.support.writes import (
    OLD,
    apply,
    before_step,
    chain_states,
    damage,
    loose_ends,
    opened,
    recover,
    sample,
)

WRITERS = [f"writer-{number}" for number in range(8)]
ROUNDS = 2


def append_to_each(root, name, paths):
    """Add a line to each file in one plan, sealing it anew whenever another writer was faster."""
    while True:
        read = {path: (root / path).read_text() for path in paths}
        bundle = sealed(root, name, {path: f"{text}{name}\n" for path, text in read.items()})
        if read != {path: (root / path).read_text() for path in paths}:
            continue  # sealed on a newer base than the one that was read
        result = apply(root, bundle)
        if result.status == "applied":
            return
        assert result.error.code in (Code.CONFLICT, Code.PREIMAGE_CHANGED), result.error


def write_rounds(root, name, start):
    start.wait()
    for _ in range(ROUNDS):
        append_to_each(root, name, [name])
        append_to_each(root, name, ["shared/one", "shared/two", name])


@needs_fork
def test_eight_processes_lose_no_update(root):
    applied(root, "start", dict.fromkeys(["shared/one", "shared/two", *WRITERS], ""))
    context = multiprocessing.get_context("fork")
    start = context.Barrier(len(WRITERS))
    processes = [context.Process(target=write_rounds, args=(root, each, start)) for each in WRITERS]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert {process.exitcode for process in processes} == {0}
    lines = {path: content.decode().split() for path, (content, _) in files_of(root).items()}
    assert lines["shared/one"] == lines["shared/two"]
    assert Counter(lines["shared/one"]) == dict.fromkeys(WRITERS, ROUNDS)
    assert all(lines[name] == [name] * 2 * ROUNDS for name in WRITERS)
    assert chain_states(root) == ["committed"] * (1 + 2 * ROUNDS * len(WRITERS))
    assert damage(root) == []
    assert loose_ends(root) == []


def take_over(root):
    """Recover as another process would, once the writer has been silent for a minute."""
    for record in [root / layout.LOCK, *(root / layout.INTENTS).iterdir()]:
        os.utime(record, (0, 0))
    recover(root)


@pytest.mark.parametrize("step", range(3))
def test_a_writer_that_slept_past_its_lock_spoils_nothing_on_waking(root, step):
    def overtake():
        take_over(root)
        applied(root, "overtaking", {"a.txt": "theirs\n"})

    result = apply(root, sample(root), before_step("Writing", step, overtake))
    assert result.status == "rolled-back"
    assert result.error.code == Code.LOCKED
    assert files_of(root) == OLD | {"a.txt": (b"theirs\n", 0o600)}
    assert chain_states(root) == ["rolled-back", "committed"]
    assert damage(root) == []
    assert loose_ends(root) == []


def test_a_writer_that_slept_after_its_last_file_does_not_claim_success(root, monkeypatch):
    write_files(root, {"f": "old"})
    bundle, replace = sealed(root, "slow", {"f": "new"}), os.replace

    def overtaken_after(source, target, **folders):
        replace(source, target, **folders)
        if target == "f":
            monkeypatch.setattr(os, "replace", replace)
            take_over(root)
            applied(root, "overtaking", {"f": "new"})

    monkeypatch.setattr(os, "replace", overtaken_after)
    assert apply(root, bundle).status == "rolled-back"
    assert (root / "f").read_text() == "new"
    assert chain_states(root) == ["rolled-back", "committed"]


def test_status_lists_the_claims_of_live_writers_only(root):
    silent = root / layout.INTENTS / "silent.json"
    seen = []

    def look():
        silent.write_text(json.dumps({"paths": ["elsewhere"], "pid": 1, "host": "another"}))
        os.utime(silent, (0, 0))
        with opened(root) as store:
            seen.extend(intent.paths for intent in status_of(store).intents)

    apply(root, sample(root), before_step("Writing", 1, look))
    assert seen == [["a.txt", "b.txt", "c/run"]]
