"""One run, from taking a workspace to sealing what the command has left in it."""

import os
import socket
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Protocol

from axiom_tui.agents.hooks.listener import Listener
from axiom_tui.agents.run.daemons import NO_DAEMON_VARIABLES
from axiom_tui.agents.run.events import Events
from axiom_tui.agents.run.launch_hooks import agent_name, keep_settings, with_hooks
from axiom_tui.agents.run.mount import mount_arguments, mount_problem
from axiom_tui.agents.run.process import Process
from axiom_tui.agents.run.supervisor import Supervisor
from axiom_tui.engine.checks.layers.stack import gate_of
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.model.wording import some, storable
from axiom_tui.model.workspace import Workspace
from axiom_tui.review.record.scan import ScanRequest, scan
from axiom_tui.review.state.project import Project
from axiom_tui.review.workspace.lifecycle import make_workspace, relocate_workspace, take_workspace
from axiom_tui.review.workspace.update import catch_up_workspaces
from axiom_tui.store import layout, sessions
from axiom_tui.store.fs.atomic import publish
from axiom_tui.store.fs.tree import Tree, folder_of
from axiom_tui.store.git.run import git_environment
from axiom_tui.store.policy_files import has_layers
from axiom_tui.store.workspace_marker import MARKER_FILE, MARKER_VARIABLE, Marker
from axiom_tui.worktree.mirror.config import install_push_refusal
from axiom_tui.worktree.relocate import variables_for
from axiom_tui.worktree.workspace.home import is_complete

_LONGEST_TEMPORARY_PATH = 80
_FIRST_PAUSE_SECONDS = 0.2
_PAUSE_AFTER_AN_ERROR_SECONDS = 2.0


class Reporter(Protocol):
    """It is called only before the command starts."""

    def say(self, text: str) -> None: ...

    def progress(self, text: str) -> None: ...


class RunResult(NamedTuple):
    workspace: Workspace
    exit_code: int
    was_told_to_end: bool
    left_out: list[str]
    problem: AxiomError | None
    """Why the last changes could not be sealed."""


def run_in_workspace(
    project: Project, name: str | None, command: list[str], reporter: Reporter
) -> RunResult:
    store, is_mounted = project.store, mount_problem() is None
    catch_up_workspaces(store, stale=())
    workspace = take_workspace(store, name, storable(agent_name(command)))
    try:
        is_new = not is_complete(workspace.folder, store.root)
        if is_new:
            workspace = _make(project, workspace, is_mounted, reporter)
        elif not is_mounted:
            relocate_workspace(store, workspace)
        if not is_mounted and not store.data.stat_key(layout.SCAN_DATABASE):
            _scan_for_the_first_time(project, reporter)
        reporter.say(_about_the_place(workspace, is_mounted))
        _warn_of_the_policy(project, reporter)
        supervisor = Supervisor(store, workspace, is_mounted)
        if conflicts := supervisor.start(is_new):
            reporter.say(f"Your changes to {some(conflicts)} conflict with those in the workspace.")
        return _supervise(project, supervisor, command, is_mounted)
    finally:
        sessions.end(store.data, workspace.session)
        with suppress(AxiomError):  # then it passes for a crash, and is tidied as one
            store.workspaces.update(workspace.name, pid=None, is_working=False)


def _make(
    project: Project, workspace: Workspace, is_mounted: bool, reporter: Reporter
) -> Workspace:
    def show(files: int) -> None:
        reporter.progress(f"Copying the project: {files:,} files")

    workspace, unreadable = make_workspace(project.store, workspace, not is_mounted, show)
    if unreadable:
        reporter.say(f"{some(unreadable)} cannot be read, so the workspace lacks that.")
    return workspace


def _scan_for_the_first_time(project: Project, reporter: Reporter) -> None:
    def show(_activity: str, done: int, total: int) -> None:
        reporter.progress(f"Scanning the project: {done:,} of {total:,} files")

    scan(project.store, ScanRequest(lambda: False, progress=show))


def _warn_of_the_policy(project: Project, reporter: Reporter) -> None:
    if has_layers(str(project.root)):
        from axiom_tui.agents.setup.policy import why_nothing_can_pass  # few projects need it

        for cause in why_nothing_can_pass(project)[:1]:
            reporter.say(f"No plan can be approved as things are. {cause}")


def _about_the_place(workspace: Workspace, is_mounted: bool) -> str:
    start = f"{workspace.agent} works in the workspace {workspace.name}"
    if is_mounted:
        return f"{start}, a copy that is mounted at the project's path."
    return (
        f"{start}, a copy at {workspace.folder}. Without a mount, a write to the project's own "
        "path lands, and shows as unreviewed. `axiom-tui doctor` says how to get the mount."
    )


def _supervise(
    project: Project, supervisor: Supervisor, command: list[str], is_mounted: bool
) -> RunResult:
    root, workspace, process = project.root, supervisor.workspace, Process()
    copy = Tree(workspace.folder)
    top = root if is_mounted else copy.root
    folder = top / _current_subfolder(root, copy)
    with process.taking_signals():
        with _listening(project, Events(project, supervisor, is_mounted)) as address:
            marker = Marker(str(top), str(root), str(address))
            _mark(copy, marker)
            variables = _variables(marker, folder, is_mounted)
            command, variables = with_hooks(command, variables, address.parent, _has_a_gate(root))
            mount = mount_arguments(root, copy.root, folder) if is_mounted else None
            process.start(command, folder, variables, mount)
            _attend(supervisor, process, marker, command)
            keep_settings(command, address.parent, has_ended=True)
        left_out, problem = [], None
        try:
            left_out = supervisor.finish()
        except Exception as error:
            problem = coded(error)
    return RunResult(workspace, process.exit_code, process.was_told_to_end, left_out, problem)


def _has_a_gate(root: Path) -> bool:
    try:
        return has_layers(str(root)) and gate_of(root) is not None
    except AxiomError:
        return True


@contextmanager
def _listening(project: Project, events: Events) -> Iterator[Path]:
    """Gives the socket's path. Its folder is private, and lasts as long as the command."""
    with ExitStack() as stack:
        folder = tempfile.TemporaryDirectory(prefix="axiom-", dir=_temporary_folder(project.root))
        address = Path(stack.enter_context(folder), "hook")
        if hasattr(socket, "AF_UNIX"):
            listener = Listener(address, project.root, events.handle)
            stack.enter_context(closing(listener))
        yield address


def _temporary_folder(root: Path) -> str | None:
    """None is the usual one. The mount must not hide it, and a socket's path must be short."""
    usual = Path(tempfile.gettempdir()).resolve()
    is_fit = len(bytes(usual)) <= _LONGEST_TEMPORARY_PATH and not usual.is_relative_to(root)
    return None if is_fit or os.name == "nt" else "/tmp"


def _attend(supervisor: Supervisor, process: Process, marker: Marker, command: list[str]) -> None:
    """No error of ours ends the command, or is put on its screen. The last seal reports it."""
    copy, pause = Tree(supervisor.workspace.folder), _FIRST_PAUSE_SECONDS
    while not process.ended.wait(pause):
        process.follow_into_the_background()
        keep_settings(command, Path(marker.address).parent, has_ended=False)
        try:
            pause = supervisor.attend()
            if not copy.stat_key(MARKER_FILE):
                _mark(copy, marker)
        except Exception:
            pause = _PAUSE_AFTER_AN_ERROR_SECONDS


def _current_subfolder(root: Path, copy: Tree) -> str:
    here = Path.cwd()
    subfolder = here.relative_to(root).as_posix() if here.is_relative_to(root) else "."
    with suppress(AxiomError):
        copy.make_folder(subfolder)  # the agent may have removed it
        return subfolder
    return "."


def _mark(copy: Tree, marker: Marker) -> None:
    publish(copy, f"{folder_of(MARKER_FILE)}/.gitignore", b"*\n")
    publish(copy, MARKER_FILE, str(marker).encode())


def _variables(marker: Marker, folder: Path, is_mounted: bool) -> dict[str, str]:
    root, top, helpers = Path(marker.project), Path(marker.folder), Path(marker.address).parent
    variables = git_environment() if is_mounted else variables_for(root, top) | {"PWD": str(folder)}
    install_push_refusal(helpers)
    # A project with no repository must not find one above itself.
    _append(variables, "GIT_CEILING_DIRECTORIES", top.parent)
    _append(variables, "PATH", helpers)
    return variables | NO_DAEMON_VARIABLES | {MARKER_VARIABLE: str(marker)}


def _append(variables: dict[str, str], name: str, folder: Path) -> None:
    variables[name] = os.pathsep.join(filter(None, [variables.get(name), str(folder)]))
