"""What the app and the lexing process say to each other: one pickled reply for each request."""

from collections.abc import Sequence
from typing import NamedTuple

CLASSES = (
    "keyword",
    "string",
    "number",
    "comment",
    "function",
    "type",
    "constant",
    "operator",
    "tag",
    "attribute",
    "heading",
)


class LexSource(NamedTuple):
    path: str
    lines: list[bytes]


class LexRequest(NamedTuple):
    """Asks for the lines from `start` up to `stop` of the file that the app calls `key`."""

    key: int
    start: int
    stop: int
    # Sent only when the process does not hold the file yet.
    source: LexSource | None
    # The files worth holding on to. It forgets all others.
    keep: list[int]


class Chunk(NamedTuple):
    """The lines from `LexRequest.start` on: as many as there was time for, which may be none."""

    # Three numbers for each span: start, end and an index into CLASSES.
    numbers: Sequence[int]
    # How many of those numbers belong to each line.
    counts: Sequence[int]
    last: bool


NO_MORE = Chunk((), (), last=True)
