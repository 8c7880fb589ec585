"""Claims on paths, by which an apply learns at once that another is about to write them."""

import os
import secrets
import socket
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from axiom_tui.model import clock
from axiom_tui.model.digests import hex_of, short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.json_text import compact_json
from axiom_tui.model.paths import parents_of
from axiom_tui.model.wording import some
from axiom_tui.store import layout
from axiom_tui.store.axiom import leases
from axiom_tui.store.axiom.leases import Lease
from axiom_tui.store.fs.atomic import publish
from axiom_tui.store.fs.tree import Tree

_MUTEX = f"{layout.INTENTS}/.mutex"
_MUTEX_SECONDS = 10.0
_POLL_SECONDS = 0.005


def live_intents(tree: Tree, sweep: bool = False) -> list[Lease]:
    return leases.live_leases(tree, layout.INTENTS, ".json", sweep)


@contextmanager
def claim(tree: Tree, digest: str, paths: Sequence[str]) -> Iterator[str]:
    """Hold an intent on the paths, or raise ERR_CONFLICT. Yields the intent's file."""
    seq = leases.next_id()
    path = f"{layout.INTENTS}/{hex_of(digest)}-{seq}.json"
    fields = {
        "manifestDigest": digest,
        "paths": sorted(paths),
        "pid": os.getpid(),
        "host": socket.gethostname(),
        "since": clock.now(),
        "seq": seq,
    }
    tree.make_folder(layout.INTENTS)
    with _mutex(tree):
        for other in live_intents(tree, sweep=True):
            _require_apart(digest, paths, other)
        publish(tree, path, compact_json(fields))
    try:
        yield path
    finally:
        leases.give_up(tree, path)


@contextmanager
def _mutex(tree: Tree) -> Iterator[None]:
    token = secrets.token_hex(8)
    fields = {"pid": os.getpid(), "hostname": socket.gethostname(), "token": token}
    deadline = time.monotonic() + _MUTEX_SECONDS
    while not leases.take(tree, _MUTEX, fields | {"since": clock.now()}):
        lease = leases.read_lease(tree, _MUTEX)
        if lease and (lease.dead or lease.silent_for(_MUTEX_SECONDS)):
            leases.reclaim(tree, lease)
        elif time.monotonic() > deadline:
            raise AxiomError(Code.LOCKED, f"Another process holds {_MUTEX}. Try again.")
        else:
            time.sleep(_POLL_SECONDS)
    try:
        yield
    finally:
        leases.give_up(tree, _MUTEX, token)


def _require_apart(digest: str, paths: Sequence[str], other: Lease) -> None:
    other_digest = other.fields.get("manifestDigest")
    if other_digest == digest:
        return
    theirs = {_folded(path) for path in other.paths}
    their_folders = {parent for path in theirs for parent in parents_of(path)}
    shared = [
        path
        for path in paths
        if _folded(path) in their_folders or not theirs.isdisjoint(parents_of(_folded(path) + "/"))
    ]
    if shared:
        message = (
            f"Plan {short(str(other_digest))} is being applied to {some(shared)} right now. "
            "Wait for it, then review again."
        )
        raise AxiomError(Code.CONFLICT, message, otherDigest=other_digest, paths=shared)


def _folded(path: str) -> str:
    return path.lower() if sys.platform in ("win32", "darwin") else path
