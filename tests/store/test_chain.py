import os

import pytest

from axiom_tui.model.digests import digest_of
from axiom_tui.model.operation import Operation
from axiom_tui.store import layout
from axiom_tui.store.axiom.chain import ChainError
from axiom_tui.store.store import Store
from tests.support.faults import full_disk
from tests.support.projects import applied

AT = "2026-01-31T09:00:00.000Z"
DIGEST = "sha256:" + "a" * 64


def append(chain):
    chain.append(chain.read().status, [Operation(1, "applied", AT, digest=DIGEST, files=0)])


@pytest.fixture
def chain(busy):
    return Store(busy).chain


@pytest.fixture
def file(busy):
    return busy / layout.CHAIN


def test_axioms_chain_verifies_and_is_extended(chain, file):
    head = digest_of(file.read_bytes().splitlines()[-1])
    assert chain.read().status.to_wire() == {"ok": True, "entries": 6, "head": head}
    append(chain)
    view = chain.read()
    assert view.status.error is None
    assert view.entries[-1].seq == 7
    assert view.entries[-1].prev == head


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        (b'{"seq":3', b'{seq":3', ChainError(3, "parse")),
        (b'{"seq":3', b'\n{"seq":3', ChainError(3, "parse")),
        (b'{"seq":3', b'{"extra":1,"seq":3', ChainError(3, "parse")),
        (b'{"seq":3', b'{"code":"ERR_MADE_UP","seq":3', ChainError(3, "parse")),
        (b'{"seq":3', b'{"seq":4', ChainError(3, "seq-gap")),
        (b'{"seq":3', b'{ "seq":3', ChainError(4, "prev-mismatch")),
        (b"0" * 64, b"1" * 64, ChainError(1, "prev-mismatch")),
    ],
)
def test_each_fault_is_found(chain, file, old, new, error):
    assert chain.read().status.error is None
    broken = file.read_bytes().replace(old, new)
    file.write_bytes(broken)
    assert chain.read().status.error == error


def test_a_line_read_while_half_written_is_sound_once_whole(chain, file):
    whole = file.read_bytes()
    file.write_bytes(whole[:-1])
    assert chain.read().status.error == ChainError(6, "parse")
    file.write_bytes(whole)
    assert chain.read().status.error is None


def test_only_a_torn_line_about_the_given_digest_is_dropped(chain, file):
    sound = file.read_bytes()
    append(chain)
    torn = file.read_bytes()[:-20]
    file.write_bytes(torn)
    chain.drop_torn_line("sha256:" + "b" * 64)
    assert file.read_bytes() == torn
    chain.drop_torn_line(DIGEST)
    assert file.read_bytes() == sound


def test_a_failed_append_leaves_no_torn_line(chain, file, monkeypatch):
    sound, write = file.read_bytes(), os.write

    def run_out_of_space(descriptor, data):
        write(descriptor, data[:10])
        full_disk()

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "write", run_out_of_space)
        append(chain)
    assert file.read_bytes() == sound


def test_a_broken_chain_is_never_extended(busy, file):
    broken = file.read_bytes().replace(b'{"seq":3', b'{"seq":4')
    file.write_bytes(broken)
    applied(busy, "later", {"later.txt": "x"})
    assert file.read_bytes() == broken
