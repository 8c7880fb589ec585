"""The agents that are running: one file for each MCP server process and each hook session."""

import os
import socket
from contextlib import suppress
from typing import Literal, NamedTuple

from axiom_tui.model.errors import AxiomError
from axiom_tui.model.json_text import compact_json
from axiom_tui.store import holders, layout
from axiom_tui.store.durable import publish
from axiom_tui.store.private import make_review_folder
from axiom_tui.store.run_files import RUNS, mail_flag, run_file
from axiom_tui.store.tree import Tree

# A hook is never told that its agent has ended.
_LAPSE_SECONDS = 4 * 3600


class Run(NamedTuple):
    id: str
    agent: str
    through: str
    active_at: float


def announce(tree: Tree, run: str, agent: str, through: Literal["mcp", "hook"]) -> None:
    """Say that the run is active now. Does nothing where there is no database, or no access."""
    with suppress(OSError, AxiomError):
        if tree.signature(run_file(run)):
            tree.touch(run_file(run))
        elif tree.signature(layout.DATABASE):
            process = {"pid": os.getpid(), "hostname": socket.gethostname()}
            fields = {"run": run, "agent": agent, "through": through}
            record = compact_json(fields | (process if through == "mcp" else {}))
            publish(tree, run_file(run), record, make_review_folder(tree))


def end(tree: Tree, run: str) -> None:
    for path in (run_file(run), mail_flag(run)):
        holders.give_up(tree, path)


def live_runs(tree: Tree) -> list[Run]:
    """The most recently active first. The files of the others are removed."""
    runs = []
    for name in tree.entries(RUNS):
        holder = holders.read_holder(tree, f"{RUNS}/{name}") if name.endswith(".run") else None
        match holder and holder.fields:
            case {"run": str(run), "agent": str(agent), "through": str(through)} if holder:
                if holder.dead or (through == "hook" and holder.silent_for(_LAPSE_SECONDS)):
                    end(tree, run)
                else:
                    runs.append(Run(run, agent, through, holder.touched))
    return sorted(runs, key=lambda each: -each.active_at)


def sweep(tree: Tree) -> None:
    if not live_runs(tree):
        tree.remove_if_empty(RUNS)


def raise_flag(tree: Tree, run: str | None) -> None:
    """If this fails, the mail waits for the run's next edit."""
    with suppress(OSError, AxiomError):
        if run and tree.signature(run_file(run)):
            publish(tree, mail_flag(run), b"", make_review_folder(tree))


def lower_flag(tree: Tree, run: str) -> None:
    if tree.signature(mail_flag(run)):
        tree.remove(mail_flag(run))
