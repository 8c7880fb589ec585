"""File events for a few folders. They only say when to look; polling finds the same, later."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

# Each step wakes a thread, so a shorter one costs more at rest than it saves on an arrival.
_STEP_MS = 15
_LONGEST_BURST_MS = 50


class FolderEvents:
    """Tells `on_event`, from its own thread, to which paths something happened."""

    def __init__(self, on_event: Callable[[set[Path]], None]) -> None:
        self._on_event = on_event
        self._folders: dict[Path, int] = {}
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None

    def follow(self, folders: dict[Path, int]) -> None:
        """Watch just these folders from now on. A folder made anew has another inode."""
        if folders == self._folders:
            return
        self.close()
        self._folders, self._stop = folders, threading.Event()
        self._thread = threading.Thread(target=self._watch, name="file events", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stop.set()
        if self._thread:
            self._thread.join()

    def _watch(self) -> None:
        import watchfiles

        # If a folder goes, or the system has no watches left, polling carries on alone.
        with suppress(OSError, RuntimeError):
            for events in watchfiles.watch(
                *self._folders,
                watch_filter=None,
                recursive=False,
                step=_STEP_MS,
                debounce=_LONGEST_BURST_MS,
                stop_event=self._stop,
                raise_interrupt=False,
            ):
                self._on_event({Path(path) for _, path in events})
