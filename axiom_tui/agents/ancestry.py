"""Which processes are a wired agent's, so that it cannot decide about its own work."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from axiom_tui.agents.wired_projects import folders_from, wired_projects
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store import sessions
from axiom_tui.store.axiom.leases import CLOCK_SLACK_SECONDS
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.data_path import data_path
from axiom_tui.store.open_calls import is_in_shell_call
from axiom_tui.store.session_files import SESSIONS
from axiom_tui.store.sessions import Session
from axiom_tui.store.workspace_marker import workspace_around, workspace_of_this_run

_SHELLS = {"sh", "bash", "dash", "ash", "zsh", "ksh", "fish", "cmd", "powershell", "pwsh"}
_COMMAND_FLAGS = {"-c", "-lc", "/c", "-command"}
# An agent's shell carries these even into a sandbox, or after its parent has gone.
_SESSION_VARIABLES = (
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_SESSION_ID",
    "CODEX_THREAD_ID",
    "COPILOT_AGENT_SESSION_ID",
    "AXIOM_TUI_SESSION_ID",
)
_SHELL_VARIABLES = {"gemini": "GEMINI_CLI_IN_SHELL", "cursor": "CURSOR_AGENT"}
"""For the agents whose shells name no session."""
# A person's own terminals descend from these too.
_EDITORS = ("vscode", "cursor")


class _Process(NamedTuple):
    pid: int
    started_at: float
    command: list[str]
    environment: dict[str, str]
    folder: str | None


def agent_pid(hook: int) -> int:
    """The process that ran the hook, past the shells that only read its command line."""
    import psutil

    pid = hook
    with suppress(psutil.Error):
        while pid := psutil.Process(pid).ppid():
            words = [word.lower() for word in psutil.Process(pid).cmdline()]
            if not words or Path(words[0]).stem not in _SHELLS or _COMMAND_FLAGS.isdisjoint(words):
                break
    return pid


def require_no_agent(root: Path, as_server: bool = False, anywhere: bool = False) -> None:
    """Refuse if a wired agent started this process, however indirectly.

    An agent is left alone in a folder that nobody wired, such as its tests' scratch project,
    unless `anywhere`. `as_server` admits what the agent started outside a shell call.
    """
    if marker := workspace_around(str(root)):
        if as_server:
            return
        raise _in_a_workspace(marker.project)
    if (marker := workspace_of_this_run()) and (anywhere or root.is_relative_to(marker.project)):
        raise _in_a_workspace(marker.project)
    is_wired = anywhere or bool(wired_projects(str(root)))
    if not is_wired and not any(map(sessions.recent_sessions, _projects([str(root)]))):
        return
    ancestors = list(_ancestors())
    # The session is on record around the root, or around the folder in which the agent stands.
    places = [str(root), os.getcwd(), *(each.folder for each in ancestors if each.folder)]
    environments = [dict(os.environ), *(each.environment for each in ancestors)]
    for data in _projects(places if is_wired else places[:1]):
        for session in sessions.recent_sessions(data):
            agent = next((each for each in ancestors if _is_agent_of(session, each)), None)
            if agent and is_in_shell_call(data, session.id):
                raise _refusal(session)
            if agent and as_server:
                return
            if (agent and _is_cli(agent, session)) or _is_marked(environments, session):
                raise _refusal(session)


def _projects(places: list[str]) -> list[DataDir]:
    folders = dict.fromkeys(folder for place in places for folder in folders_from(place))
    recorded = (each for each in filter(os.path.isdir, folders) if _has_sessions(each))
    return [DataDir(Path(folder)) for folder in recorded]


def _has_sessions(folder: str) -> bool:
    return os.access(data_path(folder, SESSIONS), os.R_OK)


def _is_agent_of(session: Session, process: _Process) -> bool:
    """A process that began after the session's last event only has its number."""
    in_time = process.started_at <= session.active_at + CLOCK_SLACK_SECONDS
    return process.pid == session.pid and in_time


def _is_cli(process: _Process, session: Session) -> bool:
    """Any other program that runs the hook, such as a harness, may also act for the reviewer."""
    if session.through == "workspace":  # all that its supervisor starts is the agent's
        return True
    programs = (Path(word).stem.lower() for word in process.command[:2])
    return session.agent not in _EDITORS and session.agent in programs


def _is_marked(environments: list[dict[str, str]], session: Session) -> bool:
    ids = {each.get(name) for each in environments for name in _SESSION_VARIABLES}
    variable = _SHELL_VARIABLES.get(session.agent)
    return session.id in ids or any(variable in each for each in environments)


def _in_a_workspace(project: str) -> AxiomError:
    message = (
        "Nothing was done. This is an agent's workspace, and only a person outside it can decide "
        f"about its work, in {project}. If you are the agent, stop, and ask your user."
    )
    return AxiomError(Code.ROOT_NOT_ALLOWED, message, reason="agent")


def _refusal(session: Session) -> AxiomError:
    message = (
        f"Nothing was done. This is for the reviewer to decide, and the agent {session.agent} "
        "started this command. Stop, and ask your user."
    )
    return AxiomError(Code.ROOT_NOT_ALLOWED, message, reason="agent")


def _ancestors() -> Iterator[_Process]:
    """Nearest first. Of another user's process, little can be read."""
    import psutil  # slow to load, and most projects have no agent to look for

    for process in psutil.Process().parents():
        with suppress(psutil.NoSuchProcess):
            facts = process.as_dict(["create_time", "cmdline", "environ", "cwd"])
            yield _Process(
                process.pid,
                facts["create_time"] or 0.0,
                facts["cmdline"] or [],
                facts["environ"] or {},
                facts["cwd"],
            )
