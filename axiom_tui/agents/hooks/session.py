"""Every event that is no edit. Most only touch the session's files, and load nothing."""

import json
import os
import zlib

from axiom_tui.agents.hooks.decision import Ruling
from axiom_tui.agents.hooks.dialects.base import Dialect
from axiom_tui.agents.hooks.payload import Call
from axiom_tui.agents.wired_projects import wired_projects
from axiom_tui.store.session_files import RUNS, calls_flag, mail_flag, run_file, shell_calls


def follow_session(call: Call, dialect: Dialect, root: str | None, until: float) -> Ruling:
    """`until` is when to stop waiting, by the monotonic clock."""
    run = call.run
    if not root or not run or call.kind == "other" or not _is_reviewed(root):
        return Ruling("abstain")
    message = ""
    if not _touch(root, run) or _has_work(call, root, run):
        from axiom_tui.agents.hooks.turns import handle_event

        message = handle_event(call, dialect, root, run, until)
    _note_shell_calls(call, os.path.join(root, shell_calls(run)))
    return Ruling("abstain", message)


def _is_reviewed(root: str) -> bool:
    has_store = os.path.isdir(os.path.join(root, os.path.dirname(RUNS)))
    return has_store or root in wired_projects(root)


def _touch(root: str, run: str) -> bool:
    """Note that the session is active now. False if it is new, or resumed by another process."""
    path = os.path.join(root, run_file(run))
    try:
        with open(path, "rb") as record:
            pid = json.load(record)["pid"]
        if os.name == "posix":  # on Windows this would end the process
            os.kill(pid, 0)
        os.utime(path)
    except (OSError, ValueError, KeyError):
        return False
    return True


def _has_work(call: Call, root: str, run: str) -> bool:
    flags = {
        "after": [mail_flag(run)],
        "prompt": [calls_flag(run)],
        "stop": [mail_flag(run), calls_flag(run)],
    }
    is_raised = (os.path.lexists(os.path.join(root, flag)) for flag in flags.get(call.kind, []))
    return call.kind in ("start", "end") or any(is_raised)


def _note_shell_calls(call: Call, folder: str) -> None:
    """A call that was denied has no after event, so the end of a turn closes them all."""
    try:
        if call.kind in ("prompt", "stop"):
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
