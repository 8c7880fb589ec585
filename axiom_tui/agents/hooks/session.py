"""Every event that is no edit. Most only touch the session's files, and load nothing."""

import json
import os
import zlib

from axiom_tui.agents.hooks.decision import HookDecision
from axiom_tui.agents.hooks.dialects.base import Dialect
from axiom_tui.agents.hooks.payload import HookEvent
from axiom_tui.agents.wired_projects import wired_projects
from axiom_tui.store.data_path import data_path
from axiom_tui.store.session_files import calls_flag, outbox_flag, session_file, shell_calls


def follow_session(
    call: HookEvent, dialect: Dialect, root: str | None, until: float
) -> HookDecision:
    """`until` is when to stop waiting, by the monotonic clock."""
    session = call.session
    if not root or not session or call.kind == "other":
        return HookDecision("abstain")
    data = data_path(root)
    if not os.path.isdir(data) and root not in wired_projects(root):
        return HookDecision("abstain")
    message = ""
    if not _touch(data, session) or _has_work(call, data, session):
        from axiom_tui.agents.hooks.turns import handle_event

        message = handle_event(call, dialect, root, session, until)
    _note_shell_calls(call, data_path(root, shell_calls(session)))
    return HookDecision("abstain", message)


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


def _has_work(call: HookEvent, data: str, session: str) -> bool:
    flags = {
        "after": [outbox_flag(session)],
        "prompt": [calls_flag(session)],
        "stop": [outbox_flag(session), calls_flag(session)],
    }
    is_raised = (os.path.lexists(os.path.join(data, flag)) for flag in flags.get(call.kind, []))
    return call.kind in ("start", "end") or any(is_raised)


def _note_shell_calls(call: HookEvent, folder: str) -> None:
    """A call that was denied has no after event, so the end of a turn closes them all."""
    try:
        if call.kind == "stop":
            for name in os.listdir(folder):
                os.unlink(os.path.join(folder, name))
        elif call.command is not None:
            marker = os.path.join(folder, str(zlib.crc32(call.command.encode(errors="replace"))))
            if call.is_after:
                os.unlink(marker)
            elif os.path.isdir(os.path.dirname(folder)):
                os.makedirs(folder, exist_ok=True)
                os.close(os.open(marker, os.O_WRONLY | os.O_CREAT, 0o600))
    except OSError:  # the other entry was quicker, or the checkout is read-only
        return
