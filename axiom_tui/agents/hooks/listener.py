"""Answering the hook on a socket, each event on a thread of its own."""

import json
import os
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from axiom_tui.agents.hooks.client import INTERRUPT
from axiom_tui.agents.hooks.decision import HookDecision
from axiom_tui.agents.hooks.payload import HookEvent
from axiom_tui.agents.hooks.request import Request
from axiom_tui.store.policy_files import ORGANISATION_VARIABLE


class Listener:
    def __init__(
        self, address: Path, root: Path, handle: Callable[[Request], HookDecision]
    ) -> None:
        self.closing = threading.Event()
        """Once it is set, no event is answered."""
        self._root = str(root)
        self._handle = handle
        self._answering: set[threading.Thread] = set()
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.bind(os.fsencode(address))
        self._socket.listen()
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        self.closing.set()
        for thread in list(self._answering):
            thread.join()

    def _accept(self) -> None:
        while True:
            connection, _ = self._socket.accept()
            thread = threading.Thread(target=self._answer, args=[connection], daemon=True)
            thread.start()

    def _answer(self, connection: socket.socket) -> None:
        """Whatever fails here is met again by the hook's own process, or by the next seal."""
        self._answering.add(threading.current_thread())
        with suppress(Exception), connection, connection.makefile("rb") as incoming:
            fields, cwd, length, named_policy = json.loads(incoming.readline())
            request = Request(HookEvent(incoming.read(length), cwd), **fields)
            request.handed_back = self.closing
            # An agent that was started under another policy than the app is held to its own.
            has_our_policy = not named_policy or named_policy == os.environ.get(
                ORGANISATION_VARIABLE
            )
            if request.root == self._root and has_our_policy and not request.is_unheard:
                threading.Thread(target=_follow, args=[incoming, request], daemon=True).start()
                try:
                    decision = self._handle(request)
                    answer = json.dumps([decision.verdict, decision.message])
                    if not request.is_unheard:
                        connection.sendall(answer.encode())
                finally:
                    connection.shutdown(socket.SHUT_RDWR)
        self._answering.discard(threading.current_thread())


def _follow(incoming: BinaryIO, request: Request) -> None:
    with suppress(OSError, ValueError):
        while incoming.read(1) == INTERRUPT:
            request.interrupted.set()
    request.killed.set()
