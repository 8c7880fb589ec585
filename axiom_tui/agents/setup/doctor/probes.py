"""Playing the agent against the configured hook and server. Each raises `ProbeError`."""

import json
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from axiom_tui.agents.setup.doctor import samples
from axiom_tui.agents.setup.program import Invocation, is_this_installation
from axiom_tui.engine.checks.layers.stack import ORGANISATION, USER, load_layers
from axiom_tui.engine.checks.rules.files import path_breaches
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.model.errors import AxiomError
from axiom_tui.review.gate.approve import approve
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.project import Project
from axiom_tui.store import sessions
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.presence import Presence, waiters

PATIENCE_SECONDS = 30


class ProbeError(Exception):
    """What a command did in place of what it should have done."""


class Child:
    def __init__(self, process: "subprocess.Popen[bytes]", errors: IO[bytes]) -> None:
        assert process.stdin is not None and process.stdout is not None
        self._process, self._errors = process, errors
        self._input, self._output = process.stdin, process.stdout

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def send(self, message: bytes, last: bool = False) -> None:
        with suppress(BrokenPipeError):  # reading its answer tells why it has gone
            self._input.write(message + b"\n")
            self._input.flush()
            if last:
                self._input.close()

    def next_line(self) -> bytes:
        line = self._output.readline()
        if not line:
            raise self._ending()
        return line

    def whole_output(self) -> bytes:
        output = self._output.read()
        if self._process.wait() != 0:
            raise self._ending()
        return output

    def _ending(self) -> ProbeError:
        code = self._process.wait()
        self._errors.seek(0)
        lines = self._errors.read().decode(errors="replace").strip().splitlines()
        if code < 0:
            return ProbeError(f"It was killed, or gave no answer in {PATIENCE_SECONDS} s.")
        return ProbeError(f"It ended with exit code {code}" + (f": {lines[-1]}" if lines else "."))


@contextmanager
def started(invocation: Invocation, folder: Path) -> Iterator[Child]:
    if not is_this_installation(invocation.program):
        raise ProbeError(f"{invocation.program[0]} is not this installation, so it was not run.")
    with tempfile.TemporaryFile() as errors:
        pipe = subprocess.PIPE
        try:
            process = subprocess.Popen(
                invocation.direct_words(), cwd=folder, stdin=pipe, stdout=pipe, stderr=errors
            )
        except (OSError, ValueError) as error:
            raise ProbeError(f"It cannot be started: {error}.") from error
        watchdog = threading.Timer(PATIENCE_SECONDS, process.kill)
        watchdog.start()
        with suppress(BrokenPipeError), process:
            try:
                yield Child(process, errors)
            finally:
                watchdog.cancel()
                process.kill()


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

    def expect(self, child: Child, verdict: samples.HookVerdict, what: str) -> None:
        output = child.whole_output()
        if samples.verdict_in(self.agent, output) != verdict:
            raise ProbeError(f"It did not {verdict} {what}. {_it_said(output)}")


def try_hooks(hooks: list[ConfiguredHook], holds_an_edit: bool) -> None:
    """In a scratch project, each must deny a faulty call. The first may also hold an edit."""
    with tempfile.TemporaryDirectory() as folder, Project(Path(folder)) as project:
        for hook in hooks:
            with hook.called(project.root, line=None) as child:
                hook.expect(child, "deny", "a call without arguments")
        if holds_an_edit:
            _hold_an_edit(hooks[0], project)


def sample_edit_can_pass() -> bool:
    """The user's and the organisation's layers hold in a scratch project too."""
    try:
        layers = load_layers(None)
    except AxiomError:
        return False
    is_refused = layers.gate and any(path_breaches(layers.gate, [_FILE]))
    return not (is_refused or layers.checks_of(USER, ORGANISATION).checks)


def _hold_an_edit(hook: ConfiguredHook, project: Project) -> None:
    store, root = project.store, project.root
    store.database.require_on_disk()
    with Presence(store.data) as app:
        with hook.called(root, _LINE) as child:
            digest = _held_plan(project, child, app)
            _approve(project, digest)
            hook.expect(child, "allow", "an approved edit")
        store.tree.create(_FILE, f"{_LINE}\n".encode())
        with hook.called(root, _LINE, done=True) as child:
            output = child.whole_output()
    if plan_state_of(store, digest).state != "applied":
        raise ProbeError(f"It did not journal the written edit. {_it_said(output)}")


def _held_plan(project: Project, child: Child, app: Presence) -> str:
    store = project.store
    while child.running:
        # A hook says that it waits a moment before its plan is stored.
        for waiter in waiters(store.data):
            if store.bundles.find(waiter.digest):
                return waiter.digest
        app.renew()
        time.sleep(_POLL_SECONDS)
    raise ProbeError(f"It did not hold an edit. {_it_said(child.whole_output())}")


def _approve(project: Project, digest: str) -> None:
    bundle = plan_state_of(project.store, digest).require_bundle()
    result = approve(project, bundle, digest, WriteContext(project.actor("script")))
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
    sessions.sweep(DataDir(root))  # the server, now killed, had offered itself for notes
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
