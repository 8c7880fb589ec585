"""Letting another program have the terminal for a while."""

import os
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from textual.app import App

from axiom_tui.agents.signals import handling_signals


@contextmanager
def terminal_lent(app: App[Any]) -> Iterator[None]:
    """Ctrl-C is then for that program. Raise nothing inside, or the app is not resumed."""
    if app.is_headless:
        yield
        return
    with app.suspend(), handling_signals([signal.SIGINT], lambda *_: None), _unheard_by_the_loop():
        yield


@contextmanager
def _unheard_by_the_loop() -> Iterator[None]:
    """asyncio hears of a signal through a socket, whatever the handler. It gets all but SIGINT."""
    reader, writer = socket.socketpair()
    with reader, writer:
        reader.setblocking(False)
        writer.setblocking(False)
        of_the_loop = signal.set_wakeup_fd(writer.fileno())
        try:
            yield
        finally:
            signal.set_wakeup_fd(of_the_loop)
            with suppress(OSError):  # there was no signal
                os.write(of_the_loop, reader.recv(4096).replace(bytes([signal.SIGINT]), b""))
