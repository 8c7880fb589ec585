"""A process for work on a file's content that could stall or crash, and would hold the GIL."""

import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

# Where it can, the child ends itself much sooner: see `renew_cpu_allowance`.
_SILENT_SECONDS = 15.0

if sys.platform == "win32":
    _CREATION_FLAGS = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.BELOW_NORMAL_PRIORITY_CLASS
else:
    _CREATION_FLAGS = 0


class ChildProcess:
    """Runs a module that answers pickled requests. Only `kill` may come from a second thread."""

    def __init__(self, module: str) -> None:
        # -P keeps the repository under review, which is the working directory, off the import path.
        self._command = (sys.executable, "-P", "-m", module)
        self._child: subprocess.Popen[bytes] | None = None

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    def ask(self, request: object, extra_seconds: float = 0) -> Any:
        """The reply, or None if the child died or stalled. The next request starts another."""
        if not self.running:
            self.stop()
        try:
            return self._exchange(request, _SILENT_SECONDS + extra_seconds)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.stop()
            return None

    def kill(self) -> None:
        """Make an `ask` that is under way return."""
        if child := self._child:
            child.kill()

    def stop(self) -> None:
        child, self._child = self._child, None
        if child is not None:
            # Leaving the block closes the pipes, which may be broken, and reaps the child.
            with suppress(OSError), child:
                child.kill()

    def _exchange(self, request: object, seconds: float) -> Any:
        child = self._child = self._child or self._start()
        assert child.stdin is not None and child.stdout is not None
        watchdog = threading.Timer(seconds, child.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            pickle.dump(request, child.stdin)
            child.stdin.flush()
            return pickle.load(child.stdout)
        finally:
            watchdog.cancel()

    def _start(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=_CREATION_FLAGS,
        )


def renew_cpu_allowance(seconds: float) -> None:
    """Have the kernel end a stuck child, even if the app is gone. A busy machine uses none up."""
    if sys.platform != "win32":
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, seconds)


def limit_memory(most_bytes: int) -> None:
    """Also has a crash leave no core file."""
    if sys.platform == "win32":
        return
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    hard = resource.getrlimit(resource.RLIMIT_AS)[1]
    # macOS does not enforce this limit, and may refuse it.
    if sys.platform == "linux" and not 0 <= hard <= most_bytes:
        resource.setrlimit(resource.RLIMIT_AS, (most_bytes, hard))
