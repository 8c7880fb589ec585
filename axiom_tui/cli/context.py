"""What every command has: a project, an actor, two ways to answer, and signals that end it."""

import json
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, wraps
from threading import Event
from typing import Any

import click

from axiom_tui.agents.ancestry import require_no_agent
from axiom_tui.agents.signals import handling_signals
from axiom_tui.cli.launch import root_from
from axiom_tui.cli.options import (
    guard_flags,
    guard_options,
    json_option,
    outer_option,
    outer_root,
    root_option,
)
from axiom_tui.diff.visible import visible
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.model.decision import Actor
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.guards import GuardOptions
from axiom_tui.review.record.turns import end_abandoned_turns
from axiom_tui.review.state.lifecycle import WAITING_FOR_THE_LOCK
from axiom_tui.review.state.project import Project
from axiom_tui.store.store import Store

_READING = ("list", "show", "diff", "check", "log", "status", "verify", "path")
_CHECKING = ("list", "show", "check", "approve", "reject")
_SECONDS_FOR_ADVICE = 5.0
ENDING_SIGNALS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT")
    if hasattr(signal, name)
]


@contextmanager
def cancelling(cancelled: Event) -> Iterator[list[int]]:
    """Set the event at such a signal, instead of ending. Gives the signals that have come."""
    received: list[int] = []

    def cancel(number: int, _frame: object) -> None:
        received.append(number)
        cancelled.set()

    with handling_signals(ENDING_SIGNALS, cancel):
        yield received


@dataclass(frozen=True)
class CommandContext:
    project: Project
    as_json: bool

    @property
    def store(self) -> Store:
        return self.project.store

    @property
    def actor(self) -> Actor:
        return self.project.actor("cli" if sys.stdin and sys.stdin.isatty() else "script")

    def require_reviewer(self) -> None:
        """For a command that decides. It comes first, so an agent gets no advice on its options."""
        require_no_agent(self.project.root)

    def record_abandoned_turns(self) -> None:
        """So that a killed agent's work shows. Looking goes on if the store cannot be written."""
        if self.store.database.is_disk_full:
            return
        with suppress(OSError, AxiomError):
            end_abandoned_turns(self.store)
            if self.store.workspaces.all():
                from axiom_tui.review.workspace.update import catch_up_workspaces  # slow to load

                catch_up_workspaces(self.store)

    def answer(self, document: Any) -> None:
        if self.as_json:
            print(json.dumps(document))

    def say(self, text: str = "", colour: str | None = None) -> None:
        self.write(paint(visible(text), colour))

    def write(self, line: str) -> None:
        """Print a line whose parts have been made visible already."""
        if not self.as_json:
            print(line)


def paint(text: str, colour: str | None) -> str:
    if colour is None or not (sys.stdout and sys.stdout.isatty()) or os.environ.get("NO_COLOR"):
        return text
    return click.style(text, bold=True) if colour == "bold" else click.style(text, fg=colour)


def project_command(name: str) -> Callable[[Callable[..., int]], click.Command]:
    """Make a command of a function that takes a CommandContext and returns the exit code."""

    def decorate(function: Callable[..., int]) -> click.Command:
        @wraps(function)
        def invoke(root: str | None, as_json: bool, **options: Any) -> int:
            profile = options.pop("profile", None) or outer_option("profile")
            # The paths in a plan or a bundle file start at the nearest checkout.
            has_paths = name in ("compile", "init") or os.path.isfile(options.get("ref") or "")
            folder = root_from(outer_root() if root is None else root, not has_paths)
            with Project(folder, profile, guards=_guards_for(name)) as project:
                project.guard_runs.on_start = cache(_announce_guards)
                if name in _READING:
                    _prepare_to_read(project.store)
                return function(CommandContext(project, as_json), **options)

        command = guard_options(invoke) if name in _CHECKING else invoke
        return click.command(name)(root_option(json_option(command)))

    return decorate


def _guards_for(command: str) -> GuardOptions:
    if command == "reject":  # the agent gets a quick guard's findings, and waits for no other
        return guard_flags()._replace(patience=_SECONDS_FOR_ADVICE, is_advisory=True)
    return guard_flags()


def _announce_guards() -> None:
    if sys.stderr and sys.stderr.isatty():
        print("Running the project's guards…", file=sys.stderr)


def _prepare_to_read(store: Store) -> None:
    store.database.read_even_if_full()
    if store.database.is_disk_full:
        notice = "The disk is full. You can read, but nothing can be decided or recorded."
        print(f"axiom-tui: {notice}", file=sys.stderr)


@contextmanager
def write_context(call: CommandContext, reason: str) -> Iterator[WriteContext]:
    """Once the write has begun, Ctrl-C and a closed terminal no longer cut it short."""
    handlers = {number: signal.getsignal(number) for number in ENDING_SIGNALS}

    @cache
    def say_once(activity: str) -> None:
        print(f"{activity}…", file=sys.stderr)

    def progress(activity: str, done: int, total: int) -> None:
        if activity == WAITING_FOR_THE_LOCK:
            say_once(activity)
        elif done == 0:
            for number in handlers:
                signal.signal(number, signal.SIG_IGN)

    try:
        yield WriteContext(call.actor, reason, progress=progress)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
