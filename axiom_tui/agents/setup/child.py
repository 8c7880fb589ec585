"""Running a configured command: only if it is this installation, and never through a shell."""

import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from axiom_tui.agents.setup.program import Invocation, is_this_installation

PATIENCE_SECONDS = 30


class ProbeError(Exception):
    """What a command did in place of what it should have done."""


class Child:
    def __init__(self, process: "subprocess.Popen[bytes]", errors: IO[bytes]) -> None:
        assert process.stdin is not None and process.stdout is not None
        self._process, self._errors = process, errors
        self._input, self._output = process.stdin, process.stdout

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def send(self, message: bytes, last: bool = False) -> None:
        with suppress(BrokenPipeError):  # reading its answer tells why it has gone
            self._input.write(message + b"\n")
            self._input.flush()
            if last:
                self._input.close()

    def next_line(self) -> bytes:
        line = self._output.readline()
        if not line:
            raise self._ending()
        return line

    def whole_output(self) -> bytes:
        output = self._output.read()
        if self._process.wait() != 0:
            raise self._ending()
        return output

    def _ending(self) -> ProbeError:
        code = self._process.wait()
        self._errors.seek(0)
        lines = self._errors.read().decode(errors="replace").strip().splitlines()
        if code < 0:
            return ProbeError(f"It was killed, or gave no answer in {PATIENCE_SECONDS} s.")
        return ProbeError(f"It ended with exit code {code}" + (f": {lines[-1]}" if lines else "."))


@contextmanager
def started(invocation: Invocation, folder: Path) -> Iterator[Child]:
    if not is_this_installation(invocation.program):
        raise ProbeError(f"{invocation.program[0]} is not this installation, so it was not run.")
    with tempfile.TemporaryFile() as errors:
        pipe = subprocess.PIPE
        try:
            process = subprocess.Popen(
                invocation.direct_words(), cwd=folder, stdin=pipe, stdout=pipe, stderr=errors
            )
        except (OSError, ValueError) as error:
            raise ProbeError(f"It cannot be started: {error}.") from error
        watchdog = threading.Timer(PATIENCE_SECONDS, process.kill)
        watchdog.start()
        with suppress(BrokenPipeError), process:
            try:
                yield Child(process, errors)
            finally:
                watchdog.cancel()
                process.kill()
