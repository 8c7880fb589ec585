"""Starts the lexing process, talks to it, and replaces it when it dies or stalls."""

import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from axiom_tui.ui.syntax.protocol import NO_MORE, Chunk, LexRequest, LexSource

# -P keeps the repository under review, which is the working directory, off the import path.
_COMMAND = (sys.executable, "-P", "-m", "axiom_tui.ui.syntax.worker")
# Where it can, the process ends itself much sooner: see its CPU allowance.
_SILENT_SECONDS = 15.0
_MOST_OPEN_FILES = 8

if sys.platform == "win32":
    _CREATION_FLAGS = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.BELOW_NORMAL_PRIORITY_CLASS
else:
    _CREATION_FLAGS = 0


class LexingProcess:
    """For one thread to use. Only `kill` may be called from another."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        # The files that the child is part of the way through, the least recently read first.
        self._open_keys: list[int] = []

    def read(self, key: int, start: int, stop: int, source: Callable[[], LexSource]) -> Chunk:
        """The next chunk of a file. NO_MORE if the child failed on it."""
        if self._child is not None and self._child.poll() is not None:
            self.stop()
        others = [other for other in self._open_keys if other != key]
        keep = [*others, key][-_MOST_OPEN_FILES:]
        request = LexRequest(key, start, stop, None if key in self._open_keys else source(), keep)
        try:
            chunk = self._exchange(request)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.stop()
            return NO_MORE
        self._open_keys = keep[:-1] if chunk.last else keep
        return chunk

    def kill(self) -> None:
        """Make a `read` that is under way return."""
        if child := self._child:
            child.kill()

    def stop(self) -> None:
        child, self._child = self._child, None
        self._open_keys = []
        if child is not None:
            # Leaving the block closes the pipes, which may be broken, and reaps the child.
            with suppress(OSError), child:
                child.kill()

    def _exchange(self, request: LexRequest) -> Chunk:
        child = self._child = self._child or _start_child()
        assert child.stdin is not None and child.stdout is not None
        watchdog = threading.Timer(_SILENT_SECONDS, child.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            pickle.dump(request, child.stdin)
            child.stdin.flush()
            chunk: Chunk = pickle.load(child.stdout)
        finally:
            watchdog.cancel()
        return chunk


def _start_child() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        _COMMAND,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=_CREATION_FLAGS,
    )
