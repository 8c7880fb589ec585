"""The command as a process. It has our terminal, and gets the signals that are sent to us."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from axiom_tui.agents.signals import handling_signals

_START = Path(__file__).with_name("start.py")
_FROM_KEYS = ("SIGINT", "SIGQUIT")
_ENDING = ("SIGTERM", "SIGHUP")
_PASSED_ON = [
    getattr(signal, name)
    for name in (*_FROM_KEYS, *_ENDING, "SIGUSR1", "SIGUSR2")
    if hasattr(signal, name)
]
_KILLED_BY = 128


class Process:
    def __init__(self) -> None:
        self.ended = threading.Event()
        self.exit_code = 0
        """As a shell gives it."""
        self.was_told_to_end = False
        self._pid: int | None = None

    @contextmanager
    def taking_signals(self) -> Iterator[None]:
        with handling_signals(_PASSED_ON, self._pass_on):
            yield

    def start(
        self, command: list[str], folder: Path, variables: dict[str, str], mount: list[str] | None
    ) -> None:
        """`mount` has the arguments for bubblewrap."""
        if sys.platform == "win32":
            program = shutil.which(command[0]) or command[0]
            child = subprocess.Popen([program, *command[1:]], cwd=folder, env=variables)
            self._pid = child.pid
        else:
            unblocked = signal.pthread_sigmask(signal.SIG_BLOCK, _PASSED_ON)
            try:
                start = [sys.executable, "-I", "-S", str(_START), *command]
                child = self._spawn(start, folder, variables, mount)
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, unblocked)
        threading.Thread(target=self._wait, args=[child], daemon=True).start()

    def follow_into_the_background(self) -> None:
        """A program that reads Ctrl-Z itself may stop only itself, and the shell waits for us."""
        with suppress(psutil.Error):
            if _has_the_terminal() and psutil.Process(self._pid).status() == psutil.STATUS_STOPPED:
                os.killpg(0, signal.SIGTSTP)

    def _spawn(
        self, command: list[str], folder: Path, variables: dict[str, str], mount: list[str] | None
    ) -> subprocess.Popen[bytes]:
        # Only the descriptors that we inherited can be inherited, and those are the command's.
        if mount is None:
            child = subprocess.Popen(command, cwd=folder, env=variables, close_fds=False)
            self._pid = child.pid
            return child
        reading, writing = os.pipe()
        os.set_inheritable(writing, True)
        with open(reading, "rb") as report:
            with open(writing, "wb"):
                bubblewrap = [shutil.which("bwrap") or "bwrap", "--info-fd", str(writing), *mount]
                child = subprocess.Popen(
                    [*bubblewrap, "--", *command], env=variables, close_fds=False
                )
            # bubblewrap passes no signal on. It reports nothing if it cannot start.
            self._pid = json.loads(report.read() or "{}").get("child-pid", child.pid)
        return child

    def _wait(self, child: subprocess.Popen[bytes]) -> None:
        code = child.wait()
        self.exit_code = _KILLED_BY - code if code < 0 else code
        self.ended.set()

    def _pass_on(self, number: int, _frame: object) -> None:
        name = signal.Signals(number).name
        self.was_told_to_end = self.was_told_to_end or name in _ENDING
        has_it_too = name in _FROM_KEYS and (sys.platform == "win32" or _has_the_terminal())
        if self._pid and not self.ended.is_set() and not has_it_too:
            with suppress(ProcessLookupError):
                os.kill(self._pid, number)


def _has_the_terminal() -> bool:
    """Whether our process group is the one to which a terminal sends its keys' signals."""
    if sys.platform == "win32":
        return False
    with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False
