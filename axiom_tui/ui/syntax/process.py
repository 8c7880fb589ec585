"""Talks to the lexing process, and knows which files it has open."""

from collections.abc import Callable

from axiom_tui.engine.child_process import ChildProcess
from axiom_tui.ui.syntax.protocol import NO_MORE, Chunk, LexRequest, LexSource

_MOST_OPEN_FILES = 8


class LexingProcess(ChildProcess):
    def __init__(self) -> None:
        super().__init__("axiom_tui.ui.syntax.worker")
        # The files that the child is part of the way through, the least recently read first.
        self._open_keys: list[int] = []

    def read(self, key: int, start: int, stop: int, source: Callable[[], LexSource]) -> Chunk:
        """The next chunk of a file. NO_MORE if the child failed on it."""
        if not self.running:
            self._open_keys = []
        others = [other for other in self._open_keys if other != key]
        keep = [*others, key][-_MOST_OPEN_FILES:]
        request = LexRequest(key, start, stop, None if key in self._open_keys else source(), keep)
        chunk: Chunk = self.ask(request) or NO_MORE
        self._open_keys = keep[:-1] if chunk.last else keep
        return chunk
