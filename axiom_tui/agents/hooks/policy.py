"""Holding a tool call to the `gate` section of `axiom.json`, in a project or in a workspace."""

import glob
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from axiom_tui.agents import refusals
from axiom_tui.agents.hooks.context import HookContext
from axiom_tui.agents.hooks.decision import HookDecision
from axiom_tui.agents.hooks.edits import ToolEdit, paths_in
from axiom_tui.agents.hooks.predict.contents import contents_after
from axiom_tui.agents.hooks.predict.targets import gate_file_error
from axiom_tui.engine.checks.layers.gate import GatePolicy
from axiom_tui.engine.checks.layers.stack import gate_of, load_layers
from axiom_tui.engine.checks.rules.breach import Breach
from axiom_tui.engine.checks.rules.commands import command_breaches
from axiom_tui.engine.checks.rules.files import (
    change_breaches,
    content_breaches,
    outside_breaches,
    path_breaches,
    too_large,
)
from axiom_tui.engine.checks.rules.shell import commands_in, files_written_by
from axiom_tui.model.change import Change, ReadContent
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.model.limits import MAX_FILE_BYTES
from axiom_tui.store.data_path import checkout_around, git_folders
from axiom_tui.store.sessions import set_outbox_flag
from axiom_tui.store.store import Store

_MOST_GLOB_MATCHES = 1000


class Place(NamedTuple):
    """Where the agent's files are."""

    folder: Path
    seen_as: Path
    """Another path only for a workspace that is mounted over its project."""

    def on_disk(self, path: Path) -> Path:
        is_inside = path.is_relative_to(self.seen_as)
        return self.folder / path.relative_to(self.seen_as) if is_inside else path

    def names_of(self, path: Path) -> tuple[list[str], list[Path]]:
        """Its paths in the project, as given and with links followed, or else its place outside."""
        path = self.on_disk(Path(os.path.normpath(path)))
        readings = Path(os.path.realpath(path.parent), path.name), Path(os.path.realpath(path))
        link, real = map(self.on_disk, readings)
        inside = [each for each in (path, link, real) if self.folder in each.parents]
        names = dict.fromkeys(each.relative_to(self.folder).as_posix() for each in inside)
        return list(names), [] if real.is_relative_to(self.folder) else [real]


def judge_call(context: HookContext, edits: list[ToolEdit], place: Place) -> HookDecision | None:
    """Before a tool runs. None leaves the call to the review."""
    if not edits and context.call.command is None:
        return None
    try:
        found = _breaches(context, edits, place)
        if denied := [each for each in found if each.outcome == "deny"]:
            return HookDecision("deny", refusals.about_breaches(denied))
        # A path that is asked about waits in the inbox. A command has no place there.
        asked = [each for each in found if each.outcome == "ask" and not each.path]
        if asked and (edits or not context.dialect.can_ask):
            return HookDecision("deny", refusals.about_asked_command(asked))
        if warned := [each for each in found if each.outcome == "warn"]:
            context.store.database.require_on_disk()
            tell_later(context.store, context.session, refusals.about_warnings(warned))
    except (AxiomError, OSError) as error:
        return HookDecision("deny", f"Nothing was written. {coded(error)} Tell your user.")
    return HookDecision("ask", refusals.question_about(asked)) if asked else None


def tell_later(store: Store, session: str, text: str, resumes: bool = False) -> None:
    """Before a tool runs, the model reads nothing but a denial."""
    store.messages.add(session, text, resumes=resumes)
    set_outbox_flag(store.data, session)


def written_breaches(store: Store, changes: list[Change], read: ReadContent) -> list[Breach]:
    gate = gate_of(store.root)
    found = change_breaches(gate, changes, read) if gate else []
    return [each for each in found if each.outcome != "ask"]


def _breaches(context: HookContext, edits: list[ToolEdit], place: Place) -> list[Breach]:
    root, cwd, script = context.store.root, Path(context.call.cwd), context.call.command
    layers = load_layers(root)
    gate, found = layers.gate, list[Breach]()
    edited = [cwd / path for path in paths_in(edits) if path and "\0" not in path]
    named: list[Path] = []
    if gate and script:
        commands = list(commands_in(script))
        found += command_breaches(gate, script, commands)
        names = (name for each in commands for name in files_written_by(each))
        named = [path for name in names for path in _expanded(cwd, name, place)]
    for path in (*edited, *named) if layers.in_force else ():
        inside, outside = place.names_of(path)
        if not {*outside, *(root / name for name in inside)}.isdisjoint(layers.files):
            raise gate_file_error(inside[-1] if inside else str(path))
        if gate:
            elsewhere = [str(each) for each in outside if not _is_in_a_sibling(each, root)]
            breaches = [*path_breaches(gate, inside), *outside_breaches(gate, elsewhere)]
            found += breaches if path in edited else _of_a_command(breaches, place.folder == root)
    if gate:
        found += _about_contents(gate, edits, cwd, place)
    return list(dict.fromkeys(found))


def _of_a_command(breaches: list[Breach], lands_at_once: bool) -> Iterator[Breach]:
    """For a path that a command names. The scan afterwards warns of what was really written."""
    for breach in breaches:
        if breach.outcome == "deny" or breach.path is None:
            yield breach
        elif breach.outcome == "ask" and lands_at_once:
            message = f"{breach.message} An edit tool's change to it would wait for the reviewer."
            yield breach._replace(message=message, path=None)


def _expanded(cwd: Path, name: str, place: Place) -> list[Path]:
    pattern = place.on_disk(Path(os.path.normpath(Path(glob.escape(str(cwd)), name))))
    matches = islice(glob.iglob(str(pattern)), _MOST_GLOB_MATCHES)
    return list(map(Path, matches)) or [cwd / name]


def _is_in_a_sibling(path: Path, root: Path) -> bool:
    """Another worktree of the same repository is not outside."""
    own, other = git_folders(str(root)), checkout_around(str(path))
    return bool(own and other and other[2] == own[1] and other[1] != own[0])


def _about_contents(
    gate: GatePolicy, edits: list[ToolEdit], cwd: Path, place: Place
) -> Iterator[Breach]:
    def read(given: str) -> bytes:
        with suppress(OSError, ValueError):
            file = place.on_disk(Path(os.path.normpath(cwd / given)))
            if file.is_file() and file.stat().st_size <= MAX_FILE_BYTES:
                return file.read_bytes()
        return b""

    for given, (old, new, supplied) in contents_after(edits, read).items():
        for name in place.names_of(cwd / given)[0][-1:] if "\0" not in given else ():
            yield from content_breaches(gate, name, new, old)
            if gate.max_bytes and gate.max_bytes < min(supplied, len(old)):
                yield too_large(gate, name, supplied)
