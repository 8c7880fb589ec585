"""The process that answers the hook while the app is open. It keeps the engine and the scan warm.

It runs apart from the app, so that an agent and the screen never wait for each other. It ends when
its standard input closes, and prints the progress of the first scan.
"""

import os
import socket
import sys
import tempfile
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

from axiom_tui.agents.hooks.handler import handle
from axiom_tui.agents.hooks.listener import Listener
from axiom_tui.model.errors import AxiomError
from axiom_tui.review.record.scan import ScanRequest, scan
from axiom_tui.review.record.turns import end_abandoned_turns
from axiom_tui.store import layout
from axiom_tui.store.data_path import HOOK_SERVER
from axiom_tui.store.fs.atomic import publish
from axiom_tui.store.store import Store

_POLL_SECONDS = 2.0
_SECONDS_BETWEEN_REPORTS = 0.25


class Server:
    def __init__(self, store: Store, address: Path) -> None:
        self._store = store
        self._address = os.fsencode(address)
        self._listener = Listener(address, store.root, handle)
        self._closing = self._listener.closing
        self._reported_at = time.monotonic()

    def serve_until_input_ends(self) -> None:
        upkeep = threading.Thread(target=self._keep_up)
        upkeep.start()
        sys.stdin.buffer.read()
        self._closing.set()
        upkeep.join()
        with suppress(OSError, AxiomError):
            if self._store.data.read(HOOK_SERVER) == self._address:
                self._store.data.remove(HOOK_SERVER)
        self._listener.close()

    def _keep_up(self) -> None:
        has_scanned = False
        while not self._closing.is_set():
            with suppress(OSError, AxiomError):  # the app reports a store that cannot be used
                if self._store.data.stat_key(layout.DATABASE):
                    self._announce()
                    if not has_scanned:
                        has_scanned = True
                        scan(self._store, ScanRequest(self._closing.is_set, progress=self._report))
                        print(flush=True)
                    end_abandoned_turns(self._store, self._closing.is_set)
            self._closing.wait(_POLL_SECONDS)

    def _announce(self) -> None:
        """Unless another app's server has, and is still there."""
        data = self._store.data
        if (known := data.read(HOOK_SERVER)) == self._address:
            return
        with socket.socket(socket.AF_UNIX) as probe:
            if not known or probe.connect_ex(known):
                publish(data, HOOK_SERVER, self._address, data.make())

    def _report(self, _activity: str, done: int, total: int) -> None:
        if time.monotonic() - self._reported_at > _SECONDS_BETWEEN_REPORTS:
            self._reported_at = time.monotonic()
            print(f"scanning {done:,} of {total:,}", flush=True)


def main() -> None:
    # Looking for pydantic's plugins reads the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # The folder is private, and its path is short enough for a socket's.
    with (
        tempfile.TemporaryDirectory(prefix="axiom-") as folder,
        closing(Store(Path(sys.argv[1]))) as store,
    ):
        Server(store, Path(folder, "hook")).serve_until_input_ends()


if __name__ == "__main__":
    main()
