"""An agent's turns as the hook records them, with real shell commands, in this process."""

import os
import subprocess
from contextlib import contextmanager

from axiom_tui.review.record.turns import Recorder
from axiom_tui.review.state.project import Project
from axiom_tui.store import sessions


@contextmanager
def recording(root, session="run-1"):
    with Project(root) as project:
        project.store.database.require_on_disk()
        sessions.announce(project.store.data, session, "claude", "mcp", os.getpid())
        yield Recorder(project.store, session, "claude", lambda: False)


@contextmanager
def shell_call(recorder, command):
    recorder.before_call(None)
    call = recorder.call("call", command, True, None)
    recorder.open(call)
    yield
    recorder.after_call(call)


def works(root, prompt, *commands, closing="Done.", session="run-1"):
    """One whole turn."""
    with recording(root, session) as recorder:
        recorder.begin_turn(prompt)
        for command in commands:
            with shell_call(recorder, command):
                subprocess.run(command, shell=True, cwd=root, check=True)
        recorder.end_turn(closing)


def hears(root, session="run-1"):
    with Project(root) as project:
        return "\n".join(project.store.messages.take(session))


def entry(cli, root):
    """The one entry of unreviewed work, as `list` gives it."""
    plans = cli(root, "list", "--json").json["plans"]
    [work] = [plan for plan in plans if plan["state"] == "unreviewed"]
    return work
