"""Whether an event needs the engine. Most only touch the session's files, and load nothing."""

import json
import os

from axiom_tui.agents.hooks.payload import HookEvent
from axiom_tui.agents.wired_projects import wired_projects
from axiom_tui.store.data_path import data_path
from axiom_tui.store.policy_files import has_layers
from axiom_tui.store.session_files import outbox_flag, session_file, tools_folder

_TAKEN = ".taken"


def needs_handling(call: HookEvent, root: str | None, session: str, entry: str) -> bool:
    """For any event but an edit."""
    if not root or call.kind == "other":
        return False
    data = data_path(root)
    if not os.path.isdir(data) and not is_recorded(root):
        return call.is_before and call.command is not None and has_layers(root)
    is_known = _touch(data, session)
    if call.kind in ("start", "end"):
        return True
    if not call.only_looks:
        return is_first_entry(call, root, session, entry)
    return not is_known or (
        call.is_after and os.path.lexists(os.path.join(data, outbox_flag(session)))
    )


def is_recorded(root: str) -> bool:
    """Where it is not, a shell's call is only held to the policy."""
    return os.path.isdir(data_path(root)) or root in wired_projects(root)


def is_first_entry(call: HookEvent, root: str, session: str, entry: str) -> bool:
    """The project's entry and the user's are both sent each event, and one of them takes it.

    An entry that finds its own name is looking at a new event that has the same key.
    """
    data, name = data_path(root), f"{call.kind}-{call.key}{_TAKEN}"
    folder = os.path.join(data, tools_folder(session))
    try:
        if os.path.isdir(data):
            os.makedirs(folder, exist_ok=True)
        with open(os.path.join(folder, name), "x") as file:
            file.write(entry)
        for earlier in os.listdir(folder) if call.kind == "prompt" else ():
            if earlier != name and earlier.endswith(_TAKEN):
                os.unlink(os.path.join(folder, earlier))
    except FileExistsError:
        with open(os.path.join(folder, name)) as file:
            return file.read() == entry
    except OSError:  # there is no store yet, or it is read-only
        return True
    return True


def _touch(data: str, session: str) -> bool:
    """Note that the session is active now. False if it is new, or resumed by another process."""
    path = os.path.join(data, session_file(session))
    try:
        with open(path, "rb") as record:
            pid = json.load(record)["pid"]
        if os.name == "posix":  # on Windows this would end the process
            os.kill(pid, 0)
        os.utime(path)
    except (OSError, ValueError, KeyError):
        return False
    return True
