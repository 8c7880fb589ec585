"""The agents that are running: one file for each MCP server, hook session and supervisor."""

import os
import socket
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from axiom_tui.model.errors import AxiomError
from axiom_tui.model.json_text import compact_json
from axiom_tui.store import layout
from axiom_tui.store.axiom import leases
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.fs.atomic import publish
from axiom_tui.store.session_files import SESSIONS, outbox_flag, session_file

Through = Literal["mcp", "hook", "workspace"]

ANNOUNCE_SECONDS = 0.2
"""How often a server looks for the database of a project that had none."""

_RUNNING, _ENDED = ".run", ".ended"
# For a session that has ended, and for one whose process cannot be seen from here.
_KEPT_SECONDS = 7 * 24 * 3600


class Session(NamedTuple):
    id: str
    agent: str
    through: str
    active_at: float
    pid: int | None
    """The server's process, or the agent's for a hook. None if it cannot be seen from here."""


def announce(data: DataDir, session: str, agent: str, through: Through, pid: int) -> None:
    """Say that the session is active now. Does nothing where there is no database, or no access."""
    with suppress(OSError, AxiomError):
        known = leases.read_lease(data, session_file(session))
        if known and known.fields.get("pid") == pid:
            data.touch(session_file(session))
        elif data.stat_key(layout.DATABASE):
            fields = {"run": session, "agent": agent, "through": through, "pid": pid}
            record = compact_json(fields | {"hostname": _pid_scope()})
            publish(data, session_file(session), record, data.make())


def end(data: DataDir, session: str) -> None:
    """A session's record is kept aside, since its background processes can outlive it."""
    with suppress(OSError, AxiomError):
        record = leases.read_lease(data, session_file(session))
        if record and record.fields.get("through") != "mcp":
            ended = session_file(session).removesuffix(_RUNNING) + _ENDED
            publish(data, ended, compact_json(record.fields), data.make())
    for path in (session_file(session), outbox_flag(session)):
        leases.give_up(data, path)


def live_sessions(data: DataDir) -> list[Session]:
    """The most recently active first. Those whose process has gone are ended."""
    found = []
    for record, session in _records(data, _RUNNING):
        is_gone = (
            not leases.is_running(session.pid) if session.pid else record.silent_for(_KEPT_SECONDS)
        )
        if is_gone:
            end(data, session.id)
        else:
            found.append(session)
    return sorted(found, key=lambda each: -each.active_at)


def recent_sessions(data: DataDir) -> list[Session]:
    """The agents' own sessions, running or ended. It writes nothing."""
    return [session for _, session in _records(data, _RUNNING, _ENDED) if session.through != "mcp"]


def sweep(data: DataDir) -> None:
    for record, _ in _records(data, _ENDED):
        if record.silent_for(_KEPT_SECONDS):
            leases.give_up(data, record.path)
    if not live_sessions(data):
        data.remove_if_empty(SESSIONS)


def set_outbox_flag(data: DataDir, session: str | None) -> None:
    """If this fails, the outbox waits for the session's next edit."""
    with suppress(OSError, AxiomError):
        if session and data.stat_key(session_file(session)):
            publish(data, outbox_flag(session), b"", data.make())


def clear_outbox_flag(data: DataDir, session: str) -> None:
    if data.stat_key(outbox_flag(session)):
        data.remove(outbox_flag(session))


def _records(data: DataDir, *endings: str) -> Iterator[tuple[leases.Lease, Session]]:
    for name in data.entries(SESSIONS):
        record = leases.read_lease(data, f"{SESSIONS}/{name}") if name.endswith(endings) else None
        match record and record.fields:
            case {"run": str(session), "agent": str(agent), "through": str(through)} if record:
                pid = record.fields.get("pid") if record.host == _pid_scope() else None
                yield record, Session(session, agent, through, record.touched, pid)


def _pid_scope() -> str:
    """Where a process id has its meaning. An agent's sandbox has ids of its own."""
    namespace = "/proc/self/ns/pid"
    return socket.gethostname() + (os.readlink(namespace) if os.path.islink(namespace) else "")
