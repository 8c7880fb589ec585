"""The agents that are running: one file for each MCP server process and each hook session."""

import os
import socket
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from axiom_tui.model.errors import AxiomError
from axiom_tui.model.json_text import compact_json
from axiom_tui.store import layout
from axiom_tui.store.axiom import leases
from axiom_tui.store.data_dir import make_review_folder
from axiom_tui.store.fs.atomic import publish
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.session_files import RUNS, calls_flag, mail_flag, run_file, shell_calls

Through = Literal["mcp", "hook"]

ANNOUNCE_SECONDS = 0.2
"""How often a server looks for the database of a project that had none."""

_RUNNING, _ENDED = ".run", ".ended"
# For a session that has ended, and for one whose process cannot be seen from here.
_KEPT_SECONDS = 7 * 24 * 3600


class Run(NamedTuple):
    id: str
    agent: str
    through: str
    active_at: float
    pid: int | None
    """The server's process, or the agent's for a hook. None if it cannot be seen from here."""


def announce(tree: Tree, run: str, agent: str, through: Through, pid: int) -> None:
    """Say that the run is active now. Does nothing where there is no database, or no access."""
    with suppress(OSError, AxiomError):
        known = leases.read_holder(tree, run_file(run))
        if known and known.fields.get("pid") == pid:
            tree.touch(run_file(run))
        elif tree.signature(layout.DATABASE):
            fields = {"run": run, "agent": agent, "through": through, "pid": pid}
            record = compact_json(fields | {"hostname": _pid_scope()})
            publish(tree, run_file(run), record, make_review_folder(tree))


def end(tree: Tree, run: str) -> None:
    """A session's record is kept aside, since its background processes can outlive it."""
    with suppress(OSError, AxiomError):
        record = leases.read_holder(tree, run_file(run))
        if record and record.fields.get("through") == "hook":
            ended = run_file(run).removesuffix(_RUNNING) + _ENDED
            publish(tree, ended, compact_json(record.fields), make_review_folder(tree))
        tree.remove_all(shell_calls(run))
    for path in (run_file(run), mail_flag(run), calls_flag(run)):
        leases.give_up(tree, path)


def live_runs(tree: Tree) -> list[Run]:
    """The most recently active first. Those whose process has gone are ended."""
    runs = []
    for record, run in _records(tree, _RUNNING):
        is_gone = not leases.is_running(run.pid) if run.pid else record.silent_for(_KEPT_SECONDS)
        if is_gone:
            end(tree, run.id)
        else:
            runs.append(run)
    return sorted(runs, key=lambda each: -each.active_at)


def recent_sessions(tree: Tree) -> list[Run]:
    """The hook's sessions, running or ended. It writes nothing."""
    return [run for _, run in _records(tree, _RUNNING, _ENDED) if run.through == "hook"]


def is_in_shell_call(tree: Tree, run: str) -> bool:
    return bool(tree.entries(shell_calls(run)))


def sweep(tree: Tree) -> None:
    for record, _ in _records(tree, _ENDED):
        if record.silent_for(_KEPT_SECONDS):
            leases.give_up(tree, record.path)
    if not live_runs(tree):
        tree.remove_if_empty(RUNS)


def raise_flag(tree: Tree, run: str | None) -> None:
    """If this fails, the mail waits for the run's next edit."""
    if run:
        _put_flag(tree, run, mail_flag(run))


def flag_calls(tree: Tree, run: str) -> None:
    _put_flag(tree, run, calls_flag(run))


def lower_flag(tree: Tree, run: str) -> None:
    if tree.signature(mail_flag(run)):
        tree.remove(mail_flag(run))


def _put_flag(tree: Tree, run: str, flag: str) -> None:
    with suppress(OSError, AxiomError):
        if tree.signature(run_file(run)):
            publish(tree, flag, b"", make_review_folder(tree))


def _records(tree: Tree, *endings: str) -> Iterator[tuple[leases.Holder, Run]]:
    for name in tree.entries(RUNS):
        record = leases.read_holder(tree, f"{RUNS}/{name}") if name.endswith(endings) else None
        match record and record.fields:
            case {"run": str(run), "agent": str(agent), "through": str(through)} if record:
                pid = record.fields.get("pid") if record.host == _pid_scope() else None
                yield record, Run(run, agent, through, record.touched, pid)


def _pid_scope() -> str:
    """Where a process id has its meaning. An agent's sandbox has ids of its own."""
    namespace = "/proc/self/ns/pid"
    return socket.gethostname() + (os.readlink(namespace) if os.path.islink(namespace) else "")
