"""Who is there right now: an open app, or an agent that waits for a decision."""

import os
import socket
import time
from contextlib import suppress
from typing import Literal, NamedTuple, Self

from axiom_tui.model.errors import AxiomError
from axiom_tui.model.json_text import compact_json
from axiom_tui.store import layout
from axiom_tui.store.axiom import leases
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.fs.atomic import publish


class Waiter(NamedTuple):
    digest: str
    """For unreviewed work, the name of its entry."""
    agent: str
    writes: bool
    """Whether the agent's own tool will write the plan once it is approved."""


class Presence:
    """Lasts while `renew` is called now and then, and ends with the process at the latest."""

    def __init__(self, data: DataDir, waiter: Waiter | None = None) -> None:
        """Without a waiter, it is the app's."""
        self._data = data
        self._path = f"{layout.PRESENT}/{leases.next_id()}.{'waiter' if waiter else 'app'}"
        self._fields = {"pid": os.getpid(), "hostname": socket.gethostname(), "waiter": waiter}
        self._due = 0.0

    def __enter__(self) -> Self:
        self.renew()
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    def renew(self) -> None:
        """Does nothing where there is no database yet, or it cannot be written."""
        data = self._data
        with suppress(OSError, AxiomError):
            if data.stat_key(self._path):
                if time.monotonic() >= self._due:
                    data.touch(self._path)
                    self._due = time.monotonic() + leases.HEARTBEAT_SECONDS
            elif data.stat_key(layout.DATABASE):
                publish(data, self._path, compact_json(self._fields), data.make())

    def end(self) -> None:
        leases.give_up(self._data, self._path)


def app_is_open(data: DataDir) -> bool:
    return bool(_live(data, "app"))


def waiters(data: DataDir) -> list[Waiter]:
    found = []
    for lease in _live(data, "waiter"):
        match lease.fields.get("waiter"):
            case [str(digest), str(agent), bool(writes)]:
                found.append(Waiter(digest, agent, writes))
    return found


def _live(data: DataDir, kind: Literal["app", "waiter"]) -> list[leases.Lease]:
    with suppress(OSError, AxiomError):
        return leases.live_leases(data, layout.PRESENT, f".{kind}", sweep=True)
    return []
