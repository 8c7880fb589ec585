"""The first look at a root, taken in a child process while the parent is still loading Textual."""

import io
import os
import pickle
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, BinaryIO, Self

from axiom_tui.review.preview.preview import Preview, preview_of
from axiom_tui.review.state.inbox import Inbox
from axiom_tui.review.state.plan_state import Standing
from axiom_tui.store.store import Store


class HeadStart:
    """Where there is no child, or it fails, the answers are None and the app looks for itself."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._child: int | None = None
        self._answers: _Receiver | None = None
        self._first_plan: Standing | None = None

    def take(self) -> None:
        """Call it before the process has a thread or an open database: neither survives a fork."""
        if not hasattr(os, "fork"):
            return
        with suppress(OSError):
            from_child, to_parent = os.pipe()
            self._child = os.fork()
            if self._child == 0:
                os.close(from_child)
                _look_and_exit(self._store, to_parent)
            os.close(to_parent)
            self._answers = _Receiver(os.fdopen(from_child, "rb"), self._store)

    def scanned_inbox(self) -> tuple[Inbox, list[Standing]] | None:
        answer: tuple[Inbox, list[Standing]] | None = self._next_answer()
        if answer and answer[1]:
            self._first_plan = answer[1][0]
        else:
            self.close()
        return answer

    def preview_of(self, plan: Standing) -> Preview | None:
        """Only for the inbox's first plan, and only once."""
        if plan is not self._first_plan:
            return None
        self._first_plan = None
        preview: Preview | None = self._next_answer()
        self.close()
        return preview

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)

    def _next_answer(self) -> Any:
        try:
            return self._answers.load() if self._answers else None
        except (EOFError, pickle.UnpicklingError):
            return None


def _look_and_exit(store: Store, pipe: int) -> None:
    try:
        with os.fdopen(pipe, "wb") as output, _Sender(output) as sender:
            inbox = Inbox(store)
            plans = inbox.scan()
            sender.send((inbox, plans))
            if plans:
                preview = preview_of(store, plans[0])
                preview.load_first_screen()
                sender.send(preview)
    finally:
        os._exit(0)


class _Sender(pickle.Pickler):
    """A full pipe blocks until the parent reads, so a thread writes while the work goes on."""

    def __init__(self, pipe: BinaryIO) -> None:
        self._buffer = io.BytesIO()
        super().__init__(self._buffer)
        self._pipe = pipe
        self._writer = ThreadPoolExecutor(max_workers=1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._writer.shutdown()

    def send(self, answer: object) -> None:
        start = self._buffer.tell()
        self.dump(answer)
        self._writer.submit(self._pipe.write, self._buffer.getvalue()[start:])
        self._writer.submit(self._pipe.flush)

    def persistent_id(self, obj: Any) -> str | None:
        return "store" if isinstance(obj, Store) else None


class _Receiver(pickle.Unpickler):
    def __init__(self, pipe: BinaryIO, store: Store) -> None:
        super().__init__(pipe)
        self._store = store

    def persistent_load(self, pid: Any) -> Store:
        return self._store
