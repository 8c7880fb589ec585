"""The lexing process. It answers requests until its standard input closes."""

import os
import pickle
import sys
import time
from array import array
from typing import BinaryIO

from axiom_tui.engine.child_process import renew_cpu_allowance
from axiom_tui.ui.syntax.lexer import spans_by_line
from axiom_tui.ui.syntax.protocol import Chunk, LexRequest, LexSource

# A reply this often lets the app turn to a file that it needs sooner.
_CHUNK_SECONDS = 0.05
_STUCK_CPU_SECONDS = 2.0
_NICENESS = 10


class _OpenFile:
    def __init__(self, source: LexSource) -> None:
        self._lines = spans_by_line(source)
        self._position = 0

    def read(self, start: int, stop: int) -> Chunk:
        numbers, counts = array("H"), array("H")
        deadline = None
        for line in self._lines:
            if self._position >= start:
                numbers.extend(line)
                counts.append(len(line))
            self._position += 1
            # The first line also pays for loading the lexer, so the clock starts after it.
            deadline = deadline or time.monotonic() + _CHUNK_SECONDS
            if self._position >= stop or time.monotonic() > deadline:
                return Chunk(numbers, counts, last=False)
        return Chunk(numbers, counts, last=True)


def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    files: dict[int, _OpenFile] = {}
    while True:
        try:
            request: LexRequest = pickle.load(requests)
        except EOFError:
            return
        renew_cpu_allowance(_STUCK_CPU_SECONDS)
        files = {key: file for key, file in files.items() if key in request.keep}
        if request.source is not None:
            files[request.key] = _OpenFile(request.source)
        # A lexer that raises ends this process, which the app takes as it does a stuck one.
        chunk = files[request.key].read(request.start, request.stop)
        if chunk.last:
            del files[request.key]
        pickle.dump(chunk, replies)
        replies.flush()


def main() -> None:
    if sys.platform != "win32":
        os.nice(_NICENESS)
    replies = sys.stdout.buffer
    # A pygments plug-in that prints must not garble a reply.
    sys.stdout = sys.stderr
    serve(sys.stdin.buffer, replies)


if __name__ == "__main__":
    main()
