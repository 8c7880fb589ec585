"""The last lines that a command printed, as a terminal would have left them."""

import codecs
import re
import threading
from collections import deque

MOST_LINES = 2000
_LONGEST_LINE = 1000
_COLOURS_AND_MOVES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


class Transcript:
    """One thread feeds it while another reads."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._guard = threading.Lock()
        self._lines: deque[str] = deque(maxlen=MOST_LINES)
        self._count = 0
        self._unfinished = ""

    def feed(self, chunk: bytes) -> list[str]:
        """Returns the lines that the chunk completes."""
        with self._guard:
            *finished, rest = (self._unfinished + self._decoder.decode(chunk)).split("\n")
            # What a carriage return has overwritten is dropped now, or a progress bar would grow.
            start = rest.rstrip("\r").rfind("\r") + 1
            self._unfinished = rest[start : start + 2 * _LONGEST_LINE]
            lines = [_as_left(line) for line in finished]
            self._lines.extend(lines)
            self._count += len(lines)
        return lines

    @property
    def unfinished(self) -> list[str]:
        return [_as_left(self._unfinished)] if self._unfinished else []

    def lines(self) -> list[str]:
        with self._guard:
            dropped = self._count - len(self._lines)
            notice = [f"[{dropped:,} earlier lines are not kept]"] if dropped else []
            return [*notice, *self._lines, *self.unfinished]


def _as_left(line: str) -> str:
    text = _COLOURS_AND_MOVES.sub("", line.rstrip("\r").rpartition("\r")[2])
    return text if len(text) <= _LONGEST_LINE else text[:_LONGEST_LINE] + "…"
