"""From standard input to exactly one answer, by the deadline and whatever goes wrong.

Most agents let an edit through if their hook crashes or runs out of time, so it does neither.
"""

from __future__ import annotations

import json
import os
import sys
import threading
import time

from axiom_tui.agents.hooks.client import ask_server, on_interrupt
from axiom_tui.agents.hooks.decision import HookDecision, text_for_model
from axiom_tui.agents.hooks.dialects import DIALECTS, dialect_of
from axiom_tui.agents.hooks.dialects.base import Dialect, HookOutput
from axiom_tui.agents.hooks.edits import paths_in
from axiom_tui.agents.hooks.options import Options
from axiom_tui.agents.hooks.payload import HookEvent, MalformedEventError
from axiom_tui.agents.hooks.projects import project_of, project_of_files
from axiom_tui.agents.hooks.request import Request
from axiom_tui.agents.hooks.session import is_first_entry, needs_handling
from axiom_tui.store.workspace_marker import Marker, workspace_around, workspace_of_this_run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

# With a reason on standard error, every agent takes this exit code for a denial.
_DENIED = 2
# The wait for a person ends this long before the deadline, so that it ends in good order.
_WINDING_UP_SECONDS = 0.5

_OUT_OF_TIME = (
    "The hook ran out of time. Repeat the same call once. "
    "If this happens again, ask your user to run `axiom-tui status`."
)


def serve(options: Options) -> NoReturn:
    exchange = _Exchange(options)
    watchdog = threading.Timer(options.deadline, exchange.fail, [_OUT_OF_TIME])
    try:
        watchdog.start()
        decision = exchange.rule()
    except MalformedEventError as error:
        exchange.fail(
            f"The hook cannot read this tool call: {error}. "
            "If the call is right, ask your user to run `axiom-tui doctor`."
        )
    except BaseException as error:
        exchange.fail(
            f"The hook failed with {type(error).__name__}: {error}. "
            "Stop, and ask your user to run `axiom-tui doctor`."
        )
    exchange.end(decision)


class _Exchange:
    """Knows as much of the call as has been read, so that it can answer at any moment."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._wait_until = time.monotonic() + options.deadline - _WINDING_UP_SECONDS
        self._dialect = DIALECTS[options.agent] if options.agent else None
        self._call: HookEvent | None = None
        self._is_concerned = options.scope == "project"
        """The user's own entry must stop nothing in other projects, whatever goes wrong."""
        self._answering = threading.Lock()

    def rule(self) -> HookDecision:
        options = self._options
        marker = workspace_of_this_run() if options.scope == "workspace" else workspace_around(".")
        is_concerned = self._is_concerned or bool(project_of(".", ".", options))
        self._is_concerned = is_concerned and not marker and options.scope != "workspace"
        self._call = call = HookEvent(sys.stdin.buffer.read())
        if (marker := marker or workspace_around(call.cwd)) or options.scope == "workspace":
            return self._tell_the_supervisor(call, marker)
        root = project_of(call.cwd, call.cwd, options)
        self._is_concerned = not options.is_users or root is not None
        self._dialect = dialect = dialect_of(call, options.agent)
        session, entry = call.session or dialect.name, options.agent or dialect.name
        entry += " user" if options.is_users else ""
        if edits := dialect.edits(call):
            root = project_of_files(paths_in(edits), call.cwd, options)
            if (root is None and options.is_users) or (root and workspace_around(root)):
                return HookDecision("abstain")
            self._is_concerned = True
            is_wanted = call.is_before or not root or is_first_entry(call, root, session, entry)
        else:
            is_wanted = needs_handling(call, root, session, entry)
        if not is_wanted:
            return HookDecision("abstain")
        seconds = self._wait_until - time.monotonic()
        request = Request(
            call, dialect.name, root, entry, options.profile, os.getpid(), seconds, options.guards
        )
        return ask_server(request) or _handle_here(request)

    def _tell_the_supervisor(self, call: HookEvent, marker: Marker | None) -> HookDecision:
        """In a workspace no call is held, and only the project's `gate` section stops one."""
        options, self._is_concerned = self._options, False
        self._dialect = dialect = dialect_of(call, options.agent)
        if marker is None or call.kind == "other":
            return HookDecision("abstain")
        if call.is_before and call.only_looks:
            return HookDecision("abstain")
        entry, seconds = f"{options.agent} {options.scope}", self._wait_until - time.monotonic()
        request = Request(call, dialect.name, marker.project, entry, None, os.getpid(), seconds)
        return ask_server(request, marker.address) or HookDecision("abstain")

    def fail(self, error: str) -> NoReturn:
        kind = self._call.kind if self._call else "before"
        if not self._is_concerned:
            self.end(HookDecision("abstain"))
        if kind == "before":
            self.end(HookDecision("deny", f"The call was stopped. {error}"))
        if kind == "after":
            self.end(
                HookDecision("abstain", f"What the tool did may not be journaled yet. {error}")
            )
        print(f"axiom-tui: {error}", file=sys.stderr, flush=True)
        self.end(HookDecision("abstain"))

    def end(self, decision: HookDecision) -> NoReturn:
        """Leaves at once: another thread may be stuck, and the agent waits for the exit."""
        self._answering.acquire()
        code = _DENIED
        try:
            text = text_for_model(decision)
            if self._dialect is None:
                print(text, file=sys.stderr, flush=True)
                code = _DENIED if decision.verdict == "deny" else 0
            else:
                if (reply := self._reply(self._dialect, decision, text)) is not None:
                    print(json.dumps(reply), flush=True)
                code = 0
        except Exception as error:
            print(f"axiom-tui: The hook could not answer: {error!r}", file=sys.stderr, flush=True)
        finally:
            os._exit(code)

    def _reply(self, dialect: Dialect, decision: HookDecision, text: str) -> HookOutput:
        if self._call and self._call.kind in ("after", "prompt") and text:
            return dialect.add_to_result(self._call.event, text)
        if self._call and self._call.kind == "stop" and text:
            return dialect.continue_turn(text)
        if decision.verdict == "deny":
            return dialect.deny(text)
        if decision.verdict == "ask":
            return dialect.ask(text)
        return dialect.allow() if decision.verdict == "allow" else dialect.abstain()


def _handle_here(request: Request) -> HookDecision:
    on_interrupt(request.interrupted.set)
    # Looking for pydantic's plugins reads the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    from axiom_tui.agents.hooks.handler import handle

    return handle(request)
