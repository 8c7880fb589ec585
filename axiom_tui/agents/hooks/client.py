"""Handing an event to the app's server or a supervisor, so that the hook loads no engine."""

import _signal  # type: ignore[import-not-found]  # `signal` and `socket` take 6 ms to load
import _socket
import json
import os
import time

from axiom_tui.agents.hooks.decision import HookDecision
from axiom_tui.agents.hooks.request import Request
from axiom_tui.store.data_path import HOOK_SERVER, data_path
from axiom_tui.store.policy_files import ORGANISATION_VARIABLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

INTERRUPT = b"!"

_CHUNK_BYTES = 65536


def ask_server(request: Request, address: str | None = None) -> HookDecision | None:
    """The app's, unless another's address is given. None if there is no server, or no answer."""
    if not request.root or not hasattr(_socket, "AF_UNIX"):
        return None
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        named_policy = None if address else os.environ.get(ORGANISATION_VARIABLE)
        if address is None:
            with open(data_path(request.root, HOOK_SERVER), "rb") as file:
                address = os.fsdecode(file.read())
        connection.connect(address)
        connection.sendall(_heading(request, named_policy) + b"\n" + request.call.data)
        on_interrupt(lambda: _pass_on_interrupt(request, connection))
        verdict, message = json.loads(b"".join(iter(lambda: connection.recv(_CHUNK_BYTES), b"")))
    except (OSError, ValueError):
        return None
    finally:
        on_interrupt(request.interrupted.set)
        connection.close()
    return HookDecision(verdict, message)


def on_interrupt(callback: "Callable[[], None]") -> None:
    _signal.signal(_signal.SIGTERM, lambda *_: callback())


def _pass_on_interrupt(request: Request, connection: _socket.socket) -> None:
    request.interrupted.set()
    connection.sendall(INTERRUPT)


def _heading(request: Request, named_policy: str | None) -> bytes:
    fields = {
        "agent": request.agent,
        "root": os.path.realpath(request.root or ""),
        "entry": request.entry,
        "profile": request.profile,
        "pid": request.pid,
        "seconds": request.until - time.monotonic(),
        "guards": request.guards,
    }
    return json.dumps([fields, request.call.cwd, len(request.call.data), named_policy]).encode()
