"""Playing the agent against the configured hook and server. Each raises `ProbeError`."""

import json
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from axiom_tui.agents.setup import samples
from axiom_tui.agents.setup.child import Child, ProbeError, started
from axiom_tui.agents.setup.program import Invocation
from axiom_tui.agents.setup.runtime_data import make_store
from axiom_tui.engine.mandate import Mandate
from axiom_tui.review.approval import approve
from axiom_tui.review.standing import standing_of
from axiom_tui.review.workspace import Workspace
from axiom_tui.store import runs
from axiom_tui.store.presence import Presence, waiters
from axiom_tui.store.tree import Tree

_FILE, _LINE = "greeting.txt", "Hello."
_POLL_SECONDS = 0.01
_NEEDED_TOOLS = {"axiom_apply", "axiom_review_wait", "axiom_write"}
_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "axiom-tui doctor", "version": "1"},
}


class ConfiguredHook(NamedTuple):
    agent: str
    invocation: Invocation

    @contextmanager
    def called(self, root: Path, line: str | None, done: bool = False) -> Iterator[Child]:
        # The scratch project is not wired, and has none of the real one's profiles.
        invocation = self.invocation.with_option("--root", str(root)).without_option("--profile")
        with started(invocation, root) as child:
            child.send(samples.payload(self.agent, root, _FILE, line, done), last=True)
            yield child

    def expect(self, child: Child, verdict: samples.Verdict, what: str) -> None:
        output = child.whole_output()
        if samples.verdict_in(self.agent, output) != verdict:
            raise ProbeError(f"It did not {verdict} {what}. {_it_said(output)}")


def try_hooks(hooks: list[ConfiguredHook], holds_an_edit: bool) -> None:
    """In a scratch project, each must deny a faulty call. The first may also hold an edit."""
    with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder)) as workspace:
        for hook in hooks:
            with hook.called(workspace.root, line=None) as child:
                hook.expect(child, "deny", "a call without arguments")
        if holds_an_edit:
            _hold_an_edit(hooks[0], workspace)


def _hold_an_edit(hook: ConfiguredHook, workspace: Workspace) -> None:
    store, root = workspace.store, workspace.root
    make_store(store)
    with Presence(store.tree) as app:
        with hook.called(root, _LINE) as child:
            digest = _held_plan(workspace, child, app)
            _approve(workspace, digest)
            hook.expect(child, "allow", "an approved edit")
        store.tree.create(_FILE, f"{_LINE}\n".encode())
        with hook.called(root, _LINE, done=True) as child:
            output = child.whole_output()
    if standing_of(store, digest).state != "applied":
        raise ProbeError(f"It did not journal the written edit. {_it_said(output)}")


def _held_plan(workspace: Workspace, child: Child, app: Presence) -> str:
    store = workspace.store
    while child.running:
        # A hook says that it waits a moment before its plan is stored.
        for waiter in waiters(store.tree):
            if store.bundles.find(waiter.digest):
                return waiter.digest
        app.renew()
        time.sleep(_POLL_SECONDS)
    raise ProbeError(f"It did not hold an edit. {_it_said(child.whole_output())}")


def _approve(workspace: Workspace, digest: str) -> None:
    bundle = standing_of(workspace.store, digest).require_bundle()
    result = approve(workspace, bundle, digest, Mandate(workspace.actor("script")))
    if result.error:
        raise ProbeError(f"The held edit could not be approved: {result.error.message}")


def _it_said(output: bytes) -> str:
    text = output.decode(errors="replace").strip()
    return f"It said: {text[:300]}" if text else "It said nothing."


def list_tools(invocation: Invocation, root: Path) -> list[str]:
    """Spoken by hand, as any client would: the SDK takes over a second to import."""
    with started(invocation, root) as server:
        _request(server, "initialize", _HELLO)
        server.send(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}).encode())
        names = [tool["name"] for tool in _request(server, "tools/list", {})["tools"]]
    runs.sweep(Tree(root))  # the server, now killed, had offered itself for notes
    if missing := sorted(_NEEDED_TOOLS.difference(names)):
        raise ProbeError(f"It does not list {', '.join(missing)}.")
    return names


def _request(server: Child, method: str, parameters: dict[str, Any]) -> Any:
    request = {"jsonrpc": "2.0", "id": method, "method": method, "params": parameters}
    server.send(json.dumps(request).encode())
    while True:
        line = server.next_line()
        try:
            message = json.loads(line)
        except ValueError as error:
            raise ProbeError(f"It does not speak MCP. {_it_said(line)}") from error
        match message:
            case {"id": answered, "result": result} if answered == method:
                return result
            case {"error": _}:
                raise ProbeError(f"It refused {method}. {_it_said(line)}")
