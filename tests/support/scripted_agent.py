"""An agent whose events the hook handles in this process, and the person who reviews its work."""

import json
import os
import stat
import subprocess
import threading
import time
import uuid
from concurrent.futures import Future
from contextlib import contextmanager

from axiom_tui.agents.hooks.decision import HookDecision
from axiom_tui.agents.hooks.dialects import DIALECTS
from axiom_tui.agents.hooks.handler import handle
from axiom_tui.agents.hooks.payload import HookEvent
from axiom_tui.agents.hooks.request import Request
from axiom_tui.agents.hooks.session import needs_handling
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.review import decide
from axiom_tui.review.policy.freeze import freeze
from axiom_tui.review.preview.preview import preview_of
from axiom_tui.review.signals.collect import signals_of
from axiom_tui.review.signals.work import work_signals
from axiom_tui.review.state.inbox import every_plan
from axiom_tui.review.state.project import Project
from axiom_tui.review.undo.apply import UndoRequest, carry_out, undo_plan_for
from axiom_tui.store.presence import Presence, waiters
from tests.support.hook_payloads import PATIENCE_SECONDS
from tests.support.person import PERSON

_GIT_IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "Ada"), ("EMAIL", "ada@example.invalid"))
}


def sh(root, command, check=True):
    environment = os.environ | _GIT_IDENTITY
    done = subprocess.run(command, shell=True, cwd=root, env=environment, capture_output=True)
    assert done.returncode == 0 or not check, done.stderr
    return done.returncode


def tree_of(root):
    """By path: a link's target, or a file's bytes and permission bits."""
    found = {}
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name not in (".git", ".axiom")]
        for path in (os.path.join(folder, name) for name in [*folders, *files]):
            if os.path.islink(path):
                found[os.path.relpath(path, root)] = os.readlink(path)
            elif os.path.isfile(path):
                with open(path, "rb") as file:
                    mode = stat.S_IMODE(os.fstat(file.fileno()).st_mode)
                    found[os.path.relpath(path, root)] = file.read(), mode
    return found


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


class Agent:
    """It speaks as Claude Code does. Each step gives what the hook told the model."""

    def __init__(self, root, session="run-1", dialect="claude"):
        self.root = root
        self.session = session
        self.dialect = dialect
        self.seconds = PATIENCE_SECONDS
        self.request = None
        """The latest one."""

    def payload(self, event, **fields):
        place = {"cwd": str(self.root), "session_id": self.session}
        return place | {"hook_event_name": event} | fields

    def send(self, event, **fields):
        call = HookEvent(json.dumps(self.payload(event, **fields)).encode())
        root, name = str(self.root), self.dialect
        if not (DIALECTS[name].edits(call) or needs_handling(call, root, self.session, name)):
            return HookDecision("abstain")
        self.request = Request(call, name, root, name, None, os.getpid(), self.seconds)
        return handle(self.request)

    def prompt(self, text="Do the work"):
        return self.send("UserPromptSubmit", prompt=text).message

    def stop(self, closing="Done."):
        return self.send("Stop", last_assistant_message=closing).message

    def begin(self, tool, arguments, **fields):
        """Gives the call, and the hook's answer before it."""
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": uuid.uuid4().hex}
        return call | fields, self.send("PreToolUse", **call | fields)

    def finish(self, call, failed=False):
        return self.send("PostToolUseFailure" if failed else "PostToolUse", **call).message

    def use(self, tool, arguments, effect, **fields):
        """`effect` is a shell command that does what the tool would, unless the hook denies it."""
        call, answer = self.begin(tool, arguments, **fields)
        if answer.verdict == "deny":
            return answer.message
        return self.finish(call, failed=bool(sh(self.root, effect, check=False)))

    def shell(self, command, **fields):
        return self.use("Bash", {"command": command}, command, **fields)

    def turn(self, *commands, prompt="Do the work"):
        self.prompt(prompt)
        for command in commands:
            told = self.shell(command)
            assert told == "", told
        return self.stop()

    @contextmanager
    def waiting(self, step, *arguments):
        """Take a step that the hook holds. Gives a function that awaits the step's result."""
        outcome = Future()

        def run():
            try:
                outcome.set_result(step(*arguments))
            except BaseException as error:
                outcome.set_exception(error)

        thread = threading.Thread(target=run)
        thread.start()
        try:
            with Project(self.root) as project:
                wait_until(lambda: outcome.done() or waiters(project.store.data))
            assert not outcome.done(), outcome.result()
            yield lambda: outcome.result(PATIENCE_SECONDS)
        finally:
            if not outcome.done():
                self.request.killed.set()
            thread.join()


class Person:
    """Decides through the functions that the app calls."""

    def __init__(self, project):
        self.project = project
        self.store = project.store

    def app(self):
        return Presence(self.store.data)

    def inbox(self):
        return [plan for plan in every_plan(self.store) if plan.in_inbox]

    def entry(self):
        (plan,) = self.inbox()
        return plan

    def paths(self):
        return [change.path for change in self.entry().work.changes]

    def files(self):
        return preview_of(self.store, self.entry()).files

    def signals(self):
        plan = self.entry()
        found = [*signals_of(preview_of(self.store, plan)), *work_signals(plan.work)]
        return " ".join(f"{each.kind}: {each.message}" for each in found)

    def writes(self):
        """Oldest first."""
        return self.store.operations.writes_since(0)[::-1]

    def log(self):
        """Each write's source, command and paths."""
        return [
            (
                write.origin.source,
                write.origin.command,
                [change.path for change in self.store.changes.of(write.id)],
            )
            for write in self.writes()
        ]

    def approve(self, plan=None):
        plan = plan or wait_until(self.inbox)[0]
        result = decide.approve(self.project, plan, plan.digest, WriteContext(PERSON))
        assert result.error is None
        return plan

    def reject(self, reason):
        decide.reject(self.store, self.entry(), PERSON, reason)

    def freeze(self, reason):
        freeze(self.store, WriteContext(PERSON, reason))

    def undo(self, request):
        digest = undo_plan_for(self.store, request).change_set.digest
        return carry_out(self.store, request, digest, WriteContext(PERSON))

    def take_back(self):
        return self.undo(UndoRequest.of_work(self.entry().work))

    def undo_session(self, session="run-1"):
        latest, *_ = self.store.operations.writes_of("session", session)
        return self.undo(UndoRequest(latest, "merge", extent="session"))
