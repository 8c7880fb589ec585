"""The tool calls that are running, as one file each beside their session's record."""

import json
from contextlib import suppress
from typing import NamedTuple

from axiom_tui.model.errors import AxiomError
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.fs.atomic import publish
from axiom_tui.store.session_files import SESSIONS, TOOLS_ENDING, tools_folder
from axiom_tui.store.sessions import live_sessions

_ENDING = ".call"


class OpenCall(NamedTuple):
    session: str
    key: str
    """The same in the events before and after the call."""
    turn: int
    command: str
    """A shell call's command, or the name of a tool that is neither a shell nor for edits."""
    is_shell: bool = False
    paths: list[str] | None = None
    """The only files that it writes. None if it can write anything."""
    holds: bool = False
    """Whether what it writes must be approved once it is written."""
    started_at: float = 0.0
    was_announced: bool = True
    """False if only its end was seen, so that no scan came just before it."""
    request: str = ""
    """For an edit: its fingerprint, as the paths resolved before it ran."""

    @property
    def is_for_the_gate(self) -> bool:
        """A call of our own MCP server writes nothing by itself."""
        return self.paths == []


def open_call(data: DataDir, call: OpenCall) -> None:
    publish(data, _file_of(call.session, call.key), json.dumps(call).encode(), data.make())


def find_call(data: DataDir, session: str, key: str) -> OpenCall | None:
    return _read(data, _file_of(session, key))


def close_call(data: DataDir, call: OpenCall) -> None:
    data.remove(_file_of(call.session, call.key))


def open_calls(data: DataDir, session: str | None = None) -> list[OpenCall]:
    """Of one session or of all, newest first. A denied call stays open until its turn ends."""
    if session is None:
        folders = [f"{SESSIONS}/{name}" for name in data.entries(SESSIONS)]
    else:
        folders = [tools_folder(session)]
    calls = [
        _read(data, f"{folder}/{name}")
        for folder in folders
        if folder.endswith(TOOLS_ENDING)
        for name in data.entries(folder)
        if name.endswith(_ENDING)
    ]
    return sorted(filter(None, calls), key=lambda call: -call.started_at)


def is_in_shell_call(data: DataDir, session: str) -> bool:
    return any(call.is_shell for call in open_calls(data, session))


def running_shell_call(data: DataDir) -> OpenCall | None:
    """The latest of any agent that is still there."""
    calls = [call for call in open_calls(data) if call.is_shell]
    live = {session.id for session in live_sessions(data)} if calls else set()
    return next((call for call in calls if call.session in live), None)


def _file_of(session: str, key: str) -> str:
    return f"{tools_folder(session)}/{key}{_ENDING}"


def _read(data: DataDir, path: str) -> OpenCall | None:
    with suppress(AxiomError, ValueError, TypeError):  # a power cut can leave it empty
        return OpenCall(*json.loads(data.read(path) or b""))
    return None
