"""Our own advice to the reviewer. Unlike a finding, it never changes the verdict."""

from typing import NamedTuple


class Signal(NamedTuple):
    kind: str
    message: str
    path: str | None = None
    line: int | None = None
