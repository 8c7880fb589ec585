"""Textual's terminal driver, made to survive the terminal being closed."""

import io
import os
import sys
from collections.abc import Callable
from typing import Any

from textual.drivers.linux_driver import LinuxDriver


class ClosableDriver(LinuxDriver):
    """Textual's output thread dies at its first error, and the app then waits for it for ever."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        output = _Output(lambda: self._app.call_later(self._app.action_quit))
        self._file = io.TextIOWrapper(io.BufferedWriter(output), "utf-8", "backslashreplace")


class _Output(io.RawIOBase):
    """Standard output, until it fails. From then on, what is written goes nowhere."""

    def __init__(self, on_closed: Callable[[], object]) -> None:
        self._on_closed = on_closed
        self._descriptor = (sys.__stdout__ or sys.stdout).fileno()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        try:
            return os.write(self._descriptor, data)
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._descriptor)
            self._on_closed()
            return len(data)
