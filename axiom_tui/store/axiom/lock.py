"""The one lock on a root, and its queue. It excludes every release of AXIOM, and they it."""

import os
import secrets
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from axiom_tui.model import clock
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.json_text import compact_json
from axiom_tui.store import layout
from axiom_tui.store.axiom import intents, leases
from axiom_tui.store.axiom.leases import Lease
from axiom_tui.store.fs.atomic import publish
from axiom_tui.store.fs.tree import Tree

TIMEOUT_SECONDS = 30.0
_POLL_SECONDS = 0.02
_OLD_RELEASE_SECONDS = 3600.0


def lock_holder(tree: Tree) -> Lease | None:
    lease = leases.read_lease(tree, layout.LOCK)
    return lease if lease and not _stale(lease) else None


def live_tickets(tree: Tree, sweep: bool = False) -> list[Lease]:
    return leases.live_leases(tree, layout.QUEUE, ".ticket", sweep)


@contextmanager
def locked(
    tree: Tree,
    purpose: str,
    paths: Sequence[str] = (),
    timeout: float = TIMEOUT_SECONDS,
    on_wait: Callable[[], None] = lambda: None,
) -> Iterator[None]:
    """Hold the lock for a digest or another purpose. An apply also claims its paths.

    `on_wait` is called again and again while another holds it, and may raise to give up.
    """
    token = secrets.token_hex(16)
    identity = {"pid": os.getpid(), "hostname": socket.gethostname(), "manifestDigest": purpose}

    def try_lock() -> bool:
        return _try_lock(tree, identity | {"startedAt": clock.now(), "token": token})

    tree.make_folder(layout.AXIOM)
    with ExitStack() as stack:
        touched = stack.enter_context(leases.heartbeat(tree))
        if paths:
            touched.append(stack.enter_context(intents.claim(tree, purpose, paths)))
        stack.callback(leases.give_up, tree, layout.LOCK, token)  # first: Ctrl-C can come any time
        if live_tickets(tree, sweep=True) or not try_lock():
            with _ticket(tree, identity) as ticket:
                touched.append(ticket)
                _wait_for_turn(tree, ticket, try_lock, timeout, on_wait)
        touched.append(layout.LOCK)
        yield


@contextmanager
def _ticket(tree: Tree, identity: dict[str, Any]) -> Iterator[str]:
    path = f"{layout.QUEUE}/{leases.next_id()}-{os.getpid()}.ticket"
    publish(tree, path, compact_json(identity | {"since": clock.now()}))
    try:
        yield path
    finally:
        leases.give_up(tree, path)


def _wait_for_turn(
    tree: Tree,
    ticket: str,
    try_lock: Callable[[], bool],
    timeout: float,
    on_wait: Callable[[], None],
) -> None:
    started = time.monotonic()
    while True:
        ahead = sum(other.path < ticket for other in live_tickets(tree, sweep=True))
        if not ahead and try_lock():
            return
        waited = time.monotonic() - started
        if waited >= timeout:
            raise _timed_out(tree, waited, position=ahead + 1)
        on_wait()
        time.sleep(_POLL_SECONDS)


def _try_lock(tree: Tree, fields: dict[str, Any]) -> bool:
    if leases.take(tree, layout.LOCK, fields):
        return True
    lease = leases.read_lease(tree, layout.LOCK)
    if lease and _stale(lease):
        leases.reclaim(tree, lease)
        return leases.take(tree, layout.LOCK, fields)
    return False


def _stale(lock: Lease) -> bool:
    if lock.dead:
        return True
    if lock.fields and "token" not in lock.fields:  # AXIOM 3.0 and earlier have no heartbeat
        return lock.older_than(_OLD_RELEASE_SECONDS)
    return lock.silent_for(leases.SILENT_SECONDS)


def _timed_out(tree: Tree, waited: float, position: int) -> AxiomError:
    details: dict[str, Any] = {"waitedMs": round(waited * 1000), "queuePosition": position}
    who = "Another process"
    if lease := leases.read_lease(tree, layout.LOCK):
        details["holder"] = lease.to_wire()
        if lease.fields:
            who = f"Process {lease.fields.get('pid')} on {lease.host}"
    message = f"{who} holds the lock. Try again when `axiom-tui status` shows it free."
    return AxiomError(Code.LOCKED, message, None, **details, lock=str(tree.root / layout.LOCK))
