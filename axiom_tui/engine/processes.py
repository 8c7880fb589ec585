"""Running someone else's command, and ending everything that it started."""

import os
import queue
import signal
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import IO, Literal, NamedTuple

import psutil

from axiom_tui.model.errors import AxiomError, Code

# Every descendant inherits this variable, so one that has left its parent can still be found.
_MARK = "AXIOM_TUI_PROCESS_TREE"
_TICK_SECONDS = 0.05
_LAST_WORDS_SECONDS = 1.0
_MOST_SWEEPS = 20
_CHUNK_BYTES = 65536
_MOST_UNREAD_CHUNKS = 16

Cause = Literal["exit", "timeout", "cancelled"]


class Ending(NamedTuple):
    cause: Cause
    exit_code: int | None
    """None unless the command ended by itself."""
    elapsed_ms: int


def run_to_its_end(
    command: str | Sequence[str],
    folder: Path,
    seconds: float,
    on_output: Callable[[bytes], None],
    cancelled: threading.Event,
    environment: Mapping[str, str] = os.environ,
    errors: int | IO[bytes] = subprocess.STDOUT,
    stdin: int | IO[bytes] = subprocess.DEVNULL,
) -> Ending:
    """A string goes to the shell. However this ends, no process of the command outlives it."""
    mark, started = uuid.uuid4().hex, time.monotonic()
    variables = {**environment, _MARK: f"{environment.get(_MARK, '')} {mark}"}
    if "PWD" in variables:
        variables["PWD"] = str(folder)
    try:
        process = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=folder,
            env=variables,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=errors,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        message = f"The command cannot be started: {error}. Check its first word."
        raise AxiomError(Code.INVALID_INPUT, message) from error
    chunks: queue.Queue[bytes] = queue.Queue(_MOST_UNREAD_CHUNKS)
    threading.Thread(target=_read, args=(process.stdout, chunks), daemon=True).start()
    output = _Output(chunks, on_output)
    with ThreadPoolExecutor(1) as waiter:
        ended = waiter.submit(_time_of_its_end, process)
        try:
            cause = _follow(ended, output, started + seconds, cancelled)
        finally:
            _end_the_tree(process, mark)
    output.pass_on_the_rest()
    elapsed_ms = round((ended.result() - started) * 1000)
    return Ending(cause, process.returncode if cause == "exit" else None, elapsed_ms)


class _Output:
    def __init__(self, chunks: "queue.Queue[bytes]", listener: Callable[[bytes], None]) -> None:
        self._chunks = chunks
        self._listener = listener
        self.has_ended = False

    def pass_on_a_chunk(self, patience: float) -> bool:
        """False if none came."""
        try:
            chunk = self._chunks.get(timeout=patience)
        except queue.Empty:
            return False
        self.has_ended = not chunk
        if chunk:
            self._listener(chunk)
        return bool(chunk)

    def pass_on_the_rest(self) -> None:
        """However slow the listener is. The bound is for a process that escaped, and talks on."""
        for _ in range(4 * _MOST_UNREAD_CHUNKS):
            if self.has_ended or not self.pass_on_a_chunk(_LAST_WORDS_SECONDS):
                return


def _read(pipe: IO[bytes], chunks: "queue.Queue[bytes]") -> None:
    with pipe:
        while chunk := os.read(pipe.fileno(), _CHUNK_BYTES):
            chunks.put(chunk)
    chunks.put(b"")


def _time_of_its_end(process: "subprocess.Popen[bytes]") -> float:
    process.wait()
    return time.monotonic()


def _follow(
    ended: Future[float], output: _Output, deadline: float, cancelled: threading.Event
) -> Cause:
    while not ended.done():
        if cancelled.is_set():
            return "cancelled"
        if time.monotonic() >= deadline:
            return "timeout"
        if output.has_ended:
            wait([ended], _TICK_SECONDS)
        else:
            output.pass_on_a_chunk(_TICK_SECONDS)
    return "exit"


def _end_the_tree(process: "subprocess.Popen[bytes]", mark: str) -> None:
    descendants = []
    if process.poll() is None:
        with suppress(psutil.Error):
            descendants = psutil.Process(process.pid).children(recursive=True)
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
    for _ in range(_MOST_SWEEPS):  # one may fork while the others are being ended
        left, descendants = [*descendants, *_marked(mark)], []
        if not left:
            return
        for each in left:
            with suppress(psutil.Error):
                each.kill()


def _marked(mark: str) -> list[psutil.Process]:
    found = []
    for each in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if mark in each.environ().get(_MARK, ""):
                found.append(each)
    return found
