"""The tools that have joined the core list of this server process."""

import threading

_MOST_ENABLED = 32


class EnabledTools:
    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._names: list[str] = []
        self._announced: frozenset[str] = frozenset()

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def add(self, names: list[str]) -> None:
        """At the limit, those that were asked for longest ago leave."""
        with self._guard:
            others = [name for name in self._names if name not in names]
            self._names = [*others, *names][-_MOST_ENABLED:]

    def take_change(self) -> bool:
        """Whether the set has changed since this was last asked."""
        with self._guard:
            before, self._announced = self._announced, frozenset(self._names)
            return before != self._announced
