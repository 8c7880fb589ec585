"""The small files by which processes hold the lock, a place in the queue or a claim on paths."""

import itertools
import math
import secrets
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from axiom_tui.model import clock
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.json_text import compact_json, parse_json
from axiom_tui.store.fs.atomic import temporary_beside
from axiom_tui.store.fs.tree import Tree, folder_of

HEARTBEAT_SECONDS = 5.0
SILENT_SECONDS = 60.0
CLOCK_SLACK_SECONDS = 2.0
"""File times and process times come from different clocks."""
_TRIES_TO_GIVE_UP = 3

_counter = itertools.count()


@dataclass(frozen=True)
class Lease:
    """One such file. `fields` is empty if it cannot be parsed."""

    path: str
    fields: dict[str, Any]
    touched: float

    @property
    def host(self) -> object:
        return self.fields.get("hostname", self.fields.get("host"))

    @property
    def since(self) -> object:
        return self.fields.get("startedAt", self.fields.get("since"))

    @property
    def paths(self) -> list[str]:
        """What an intent claims."""
        claimed = self.fields.get("paths")
        return [str(path) for path in claimed] if isinstance(claimed, list) else []

    @property
    def dead(self) -> bool:
        pid = self.fields.get("pid")
        return isinstance(pid, int) and self.host == socket.gethostname() and not is_running(pid)

    def silent_for(self, seconds: float) -> bool:
        return time.time() - self.touched > seconds

    def older_than(self, seconds: float) -> bool:
        try:
            return time.time() - clock.epoch_seconds(str(self.since)) > seconds
        except ValueError:
            return self.silent_for(SILENT_SECONDS)

    def to_wire(self) -> dict[str, Any]:
        digest = self.fields.get("manifestDigest")
        return {
            "pid": self.fields.get("pid"),
            "host": self.host,
            "digest": digest,
            "since": self.since,
        }


def read_lease(tree: Tree, path: str) -> Lease | None:
    # The time is read last: a record that replaced an old one must not get the old one's age.
    data = tree.read(path)
    status = tree.stat(path)
    if status is None or data is None:
        return None
    try:
        fields = parse_json(data, Code.LOCKED, path)
    except AxiomError:
        fields = None
    return Lease(path, fields if isinstance(fields, dict) else {}, status.st_mtime)


def live_leases(tree: Tree, folder: str, suffix: str, sweep: bool) -> list[Lease]:
    """The tickets or intents whose owners live, by name. `sweep` deletes the others."""
    live = []
    for name in sorted(tree.entries(folder)):
        if name.startswith(".") or not name.endswith(suffix):
            continue
        lease = read_lease(tree, f"{folder}/{name}")
        if lease is None:
            continue
        if lease.fields and not lease.silent_for(SILENT_SECONDS) and not lease.dead:
            live.append(lease)
        elif sweep:
            tree.remove(lease.path)
    return live


def take(tree: Tree, path: str, fields: dict[str, Any]) -> bool:
    """Create the file unless it exists. It appears whole: old AXIOMs take an empty one as stale."""
    temporary = temporary_beside(path)
    try:
        tree.create(temporary, compact_json(fields))
        if not tree.link(temporary, path):
            tree.create(path, compact_json(fields))
    except FileExistsError:
        return False
    finally:
        with suppress(OSError, AxiomError):
            tree.remove(temporary)
    return True


def give_up(tree: Tree, path: str, token: str | None = None) -> None:
    """Remove our file; with a `token`, only if it is still ours.

    A failure is tried again, since others would wait a minute for the file to go stale.
    """
    for _ in range(_TRIES_TO_GIVE_UP):
        with suppress(OSError, AxiomError):
            lease = read_lease(tree, path) if token else None
            if token is None or (lease and lease.fields.get("token") == token):
                tree.remove(path)
            return


def reclaim(tree: Tree, stale: Lease) -> None:
    """Delete a stale file, unless another process has replaced it meanwhile."""
    # Otherwise two waiters could each delete the lock that the other has just taken.
    with tree.exclusive(folder_of(stale.path)):
        if read_lease(tree, stale.path) == stale:
            tree.remove(stale.path)


@contextmanager
def heartbeat(tree: Tree) -> Iterator[list[str]]:
    """Keep touching the paths that the caller puts in the list."""
    paths: list[str] = []
    stop = threading.Event()

    def beat() -> None:
        while not stop.wait(HEARTBEAT_SECONDS):
            for path in list(paths):
                with suppress(OSError, AxiomError):
                    tree.touch(path)

    threading.Thread(target=beat, name="heartbeat", daemon=True).start()
    try:
        yield paths
    finally:
        stop.set()


def next_id() -> str:
    """Ids sort by the time at which they were made."""
    milliseconds = time.time_ns() // 1_000_000
    return f"{milliseconds:015d}{next(_counter) % 1_000_000:06d}{secrets.token_hex(3)}"


def is_running(pid: int, since: float = math.inf) -> bool:
    """A process that began after `since`, as after a restart, only has the same number."""
    import psutil  # only when two processes meet

    try:
        process = psutil.Process(pid) if pid > 0 else None
        if process is None or process.status() == psutil.STATUS_ZOMBIE:
            return False
        return process.create_time() <= since + CLOCK_SLACK_SECONDS
    except psutil.AccessDenied:
        return True
    except (psutil.NoSuchProcess, OverflowError):
        return False
