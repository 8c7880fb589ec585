"""A program in a real pseudo-terminal, timed by what it prints."""

import os
import pty
import re
import select
import subprocess
import termios
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

import psutil

COLUMNS, LINES = 160, 48
PATIENCE_SECONDS = 60
# A frame arrives in several reads. A pause this long ends it.
FRAME_GAP_SECONDS = 0.003
# Some programs ask the terminal about itself, and wait a second if it does not answer.
ANSWERS = {
    b"\x1b]10;?": b"\x1b]10;rgb:ffff/ffff/ffff\x07",
    b"\x1b]11;?": b"\x1b]11;rgb:0000/0000/0000\x07",
    b"\x1b[6n": b"\x1b[1;1R",
    b"\x1b[c": b"\x1b[?62;22c",
}
QUESTIONS = re.compile(b"|".join(map(re.escape, ANSWERS)))


class Terminal:
    def __init__(self, command: list[str], folder: Path, home: Path) -> None:
        self._outer, inner = pty.openpty()
        termios.tcsetwinsize(inner, (LINES, COLUMNS))
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "TERM": "xterm-256color",
            "COLORTERM": "truecolor",
            "LANG": "C.UTF-8",
        }
        self.started = time.perf_counter()
        self._child = subprocess.Popen(
            command, cwd=folder, env=environment, preexec_fn=lambda: os.login_tty(inner)
        )
        os.close(inner)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._child.wait()
        os.close(self._outer)

    def wait_for(self, text: str) -> float:
        """The moment at which the text was printed."""
        tail, wanted = b"", text.encode()
        deadline = time.perf_counter() + PATIENCE_SECONDS
        while wanted not in tail:
            chunk = self._read(deadline - time.perf_counter())
            if not chunk:
                raise TimeoutError(f"{text!r} was never printed; the last output: {tail[-300:]!r}")
            tail = tail[-len(wanted) :] + chunk
        return time.perf_counter()

    def settle(self, quiet_seconds: float) -> None:
        while self._read(quiet_seconds):
            pass

    def send(self, keys: str) -> None:
        os.write(self._outer, keys.encode())

    def key_to_paint(self, key: str) -> float:
        """Seconds from a key to the end of the frame that answers it."""
        pressed = time.perf_counter()
        self.send(key)
        if not self._read(PATIENCE_SECONDS):
            raise TimeoutError(f"{key!r} painted nothing")
        painted = time.perf_counter()
        while self._read(FRAME_GAP_SECONDS):
            painted = time.perf_counter()
        return painted - pressed

    def resident_megabytes(self) -> float:
        """Of the program and its children together."""
        return sum(process.memory_info().rss for process in self._processes()) / 1e6

    def cpu_share(self, seconds: float) -> float:
        def used() -> float:
            return sum(sum(process.cpu_times()[:2]) for process in self._processes())

        before, end = used(), time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            self._read(left)
        return (used() - before) / seconds

    def _processes(self) -> list[psutil.Process]:
        main = psutil.Process(self._child.pid)
        return [main, *main.children(recursive=True)]

    def _read(self, timeout: float) -> bytes:
        ready = select.select([self._outer], [], [], max(timeout, 0))[0]
        chunk = os.read(self._outer, 1 << 20) if ready else b""
        for question in QUESTIONS.findall(chunk):
            os.write(self._outer, ANSWERS[question])
        return chunk
