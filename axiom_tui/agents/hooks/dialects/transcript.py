"""The end of an agent's own record of a session, which has one JSON value to a line."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress

_TAIL_BYTES = 1 << 20


def latest_events(transcript: str) -> Iterator[object]:
    """Oldest first. There are none if it cannot be read."""
    with suppress(OSError, ValueError), open(transcript, "rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
        for line in file:
            with suppress(ValueError):  # the first line and the last may be cut
                yield json.loads(line)
