"""The replay benchmark counts honestly."""

import pygit2
import pytest
from pygit2.enums import FileMode

from benchmarks import replay

HISTORY = [
    {"a": (b"1", FileMode.BLOB), "d/b": (b"1", FileMode.BLOB)},
    {"a": (b"2", FileMode.BLOB_EXECUTABLE), "d/b": None},
    {},
    {"link": (b"a", FileMode.LINK), "a": (b"3", FileMode.BLOB)},
    {"key": (b"AKIA" + b"A" * 16, FileMode.BLOB)},
    {"key": None, "e/f/g": (b"\0\xff", FileMode.BLOB)},
]


@pytest.fixture
def bare(tmp_path):
    repository, index = pygit2.init_repository(tmp_path / "bare", bare=True), pygit2.Index()
    author, parents = pygit2.Signature("A", "a@example.invalid"), []
    for files in HISTORY:
        for path, file in files.items():
            if file:
                index.add(pygit2.IndexEntry(path, repository.create_blob(file[0]), file[1]))
            else:
                index.remove(path)
        tree = index.write_tree(repository)
        parents = [repository.create_commit("HEAD", author, author, "Edit", tree, parents)]
    return tmp_path / "bare"


def test_each_kind_of_commit_is_counted_apart(bare, tmp_path):
    tally = replay.replay(bare, 120, tmp_path)
    assert tally.applied == 2
    assert tally.rejected == 1
    assert tally.empty == 1
    assert tally.inexpressible == 1
    assert tally.rules == {"content.noSecrets": 1}
    assert tally.different == []


def test_a_gate_that_writes_nothing_is_found_out(bare, tmp_path, monkeypatch):
    monkeypatch.setattr(replay, "write_through", lambda gate, edits: None)
    assert len(replay.replay(bare, 1, tmp_path).different) == 1


def test_p95_needs_twenty_samples():
    assert replay.percentiles(list(range(1, 20))) == "p50 10.00 ms"
    assert replay.percentiles(list(range(1, 21))) == "p50 10.50 ms, p95 19.00 ms"
