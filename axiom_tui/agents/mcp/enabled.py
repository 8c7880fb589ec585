"""The tools that have joined the core list of this server process."""

import threading


class EnabledTools:
    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._names: set[str] = set()
        self._announced = 0

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def add(self, names: list[str]) -> None:
        with self._guard:
            self._names.update(names)

    def take_change(self) -> bool:
        """Whether the set has grown since this was last asked."""
        with self._guard:
            before, self._announced = self._announced, len(self._names)
            return before != self._announced
