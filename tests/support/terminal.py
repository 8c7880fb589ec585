"""The real command in a pseudo-terminal, with its output read as a terminal would."""

import os
import select
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import pyte
import pytest

termios = pytest.importorskip("termios")

COLUMNS, LINES = 80, 24
PATIENCE_SECONDS = 30
ENTER, ESCAPE, CTRL_Q = "\r", "\x1b", "\x11"

# With a controlling terminal, the command gets SIGHUP when that terminal is closed.
_TAKE_THE_TERMINAL = "import fcntl, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0)"
_MAIN = "from axiom_tui.__main__ import main; main()"


class Terminal:
    def __init__(self, arguments, prelude):
        self._ours, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (LINES, COLUMNS))
        self._screen = pyte.Screen(COLUMNS, LINES)
        self._stream = pyte.ByteStream(self._screen)
        self._children = set()
        self.output = b""
        self.screen = ""
        program = "\n".join([_TAKE_THE_TERMINAL, prelude, _MAIN])
        settings = {"COLUMNS": str(COLUMNS), "LINES": str(LINES), "TERM": "xterm-256color"}
        self.process = subprocess.Popen(
            [sys.executable, "-c", program, *map(str, arguments)],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            start_new_session=True,
            env=os.environ | settings,
        )
        os.close(theirs)

    @property
    def last_words(self):
        """The lines printed after the app gave the terminal back."""
        after = self.output.rpartition(b"\x1b[?1049l")[2]
        screen = pyte.Screen(400, LINES)
        pyte.ByteStream(screen).feed(after)
        return [line.strip() for line in screen.display if line.strip()]

    def type(self, text):
        os.write(self._ours, text.encode())

    def sees(self, text):
        self.until(lambda: text in self.screen)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            ended = self.process.poll() is not None
            self._read()
            if condition():
                return
            assert not ended, f"It ended with {self.process.returncode}:\n{self.screen}"
            assert time.monotonic() < deadline, f"It never came to pass:\n{self.screen}"

    def children(self):
        """Every process that the command has been seen to start."""
        with suppress(psutil.NoSuchProcess):
            self._children.update(psutil.Process(self.process.pid).children(recursive=True))
        return self._children

    def hang_up(self):
        if self._ours is not None:
            os.close(self._ours)
            self._ours = None

    def exit_code(self):
        """Wait for the command to end, and then for its children."""
        self.children()
        self.until(lambda: self.process.poll() is not None)
        self._read()
        deadline = time.monotonic() + PATIENCE_SECONDS
        while left := [child for child in self._children if _is_alive(child)]:
            assert time.monotonic() < deadline, f"Left behind: {left}"
            time.sleep(0.01)
        return self.process.returncode

    def _read(self):
        for chunk in self._chunks():
            self.output += chunk
            self._stream.feed(chunk)
        if self._screen.dirty:
            self._screen.dirty.clear()
            self.screen = "\n".join(self._screen.display)

    def _chunks(self):
        sources = [] if self._ours is None else [self._ours]
        while select.select(sources, [], [], 0.02)[0]:
            try:
                chunk = os.read(self._ours, 65536)
            except OSError:  # Linux's way to say that the other side is closed
                return
            if not chunk:
                return
            yield chunk


def _is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def in_a_terminal(*arguments, prelude=""):
    """`prelude` is Python that runs in the command's process, before the command."""
    terminal = Terminal(arguments, prelude)
    try:
        yield terminal
    finally:
        terminal.process.kill()
        terminal.process.wait()
        terminal.hang_up()
