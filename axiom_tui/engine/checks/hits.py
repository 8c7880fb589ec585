"""What every finder of the secret scan gives."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple


class Hit(NamedTuple):
    offset: int
    text: bytes
    """All of the secret, not only the part that gives it away: two secrets must differ in it."""


Finder = Callable[[bytes], Iterator[Hit]]


def finder_of(expression: bytes) -> Finder:
    pattern = re.compile(expression)

    def find(content: bytes) -> Iterator[Hit]:
        return (Hit(found.start(), found[0]) for found in pattern.finditer(content))

    return find
