"""Processes that copy files side by side. Threads would only wait for Python's lock."""

import json
import os
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from axiom_tui.worktree.clone import copy_regular

PROCESSES = min(os.cpu_count() or 1, 4)

# Isolated, so that no module of the project in the current folder is imported.
_START = f"import sys; sys.path.append(sys.argv[1]); import {__name__} as m; m.serve(*sys.argv[2:])"


class CopyProcesses:
    """They copy what gives no trouble, and leave the rest to the caller, who can say why."""

    def __init__(self, source: str, target: str) -> None:
        """Both end in a separator."""
        packages = str(Path(__file__).parents[2])
        self._command = [sys.executable, "-I", "-S", "-c", _START, packages, source, target]
        self._threads = ThreadPoolExecutor(PROCESSES, "copy")
        self._processes: dict[int, subprocess.Popen[bytes]] = {}

    def submit(self, paths: list[str]) -> Future[list[str]]:
        """The result is the paths that are left. A part of such a file may have been written."""
        return self._threads.submit(self._ask, paths)

    def close(self) -> None:
        """Nothing is written once this returns."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in list(self._processes.values()):
            process.kill()
        self._threads.shutdown()
        for process in self._processes.values():
            with suppress(OSError), process:
                process.kill()

    def _ask(self, paths: list[str]) -> list[str]:
        try:
            process = self._process_of_this_thread()
            assert process.stdin and process.stdout
            process.stdin.write(json.dumps(paths).encode() + b"\n")
            process.stdin.flush()
            left: list[str] = json.loads(process.stdout.readline())
        except (OSError, ValueError):  # it could not start, or has died
            return paths
        return left

    def _process_of_this_thread(self) -> subprocess.Popen[bytes]:
        thread = threading.get_ident()
        if thread not in self._processes:
            pipe = subprocess.PIPE
            self._processes[thread] = subprocess.Popen(
                self._command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
            )
        return self._processes[thread]


def serve(source: str, target: str) -> None:
    for line in sys.stdin:
        left = []
        for path in json.loads(line):
            try:
                is_copied = copy_regular(source + path, target + path, None)
            except OSError:
                is_copied = False
            if not is_copied:
                left.append(path)
        print(json.dumps(left), flush=True)
