"""The signals that end a verb."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event

ENDING_SIGNALS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT")
    if hasattr(signal, name)
]


@contextmanager
def cancelling(cancelled: Event) -> Iterator[list[int]]:
    """Set the event at such a signal, instead of ending. Gives the signals that have come."""
    received: list[int] = []

    def cancel(number: int, _frame: object) -> None:
        received.append(number)
        cancelled.set()

    handlers = {number: signal.getsignal(number) for number in ENDING_SIGNALS}
    for number, handler in handlers.items():
        if handler != signal.SIG_IGN:  # as under nohup
            signal.signal(number, cancel)
    try:
        yield received
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
