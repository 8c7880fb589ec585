"""The order of parallel calls: reads overlap, and a write runs alone, all in order of arrival."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import anyio


@dataclass(eq=False)
class _Turn:
    writes: bool
    come: anyio.Event = field(default_factory=anyio.Event)


class Turns:
    def __init__(self) -> None:
        self._line: list[_Turn] = []
        """The calls that run, then those that wait."""

    @asynccontextmanager
    async def take(self, writes: bool) -> AsyncIterator[None]:
        turn = _Turn(writes)
        self._line.append(turn)
        try:
            self._admit()
            await turn.come.wait()
            yield
        finally:
            self._line.remove(turn)
            self._admit()

    def _admit(self) -> None:
        for place, turn in enumerate(self._line):
            if place == 0 or not turn.writes:
                turn.come.set()
            if turn.writes:
                return
