"""Reads the inbox and the first diff in a child process, while the launcher loads Textual."""

import copyreg
import io
import os
import pickle
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, Self

from axiom_tui.review.preview.preview import Preview, preview_of
from axiom_tui.review.state.inbox import Inbox, ScannedInbox
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.store.store import Store


class Prefetch:
    """Where there is no child, or it fails, the answers are None and the app reads for itself."""

    def __init__(self) -> None:
        self._children: dict[Path, _Child] = {}

    def start(self, store: Store) -> None:
        """Call it before the process has a thread or an open database: neither survives a fork."""
        if hasattr(os, "fork"):
            with suppress(OSError):
                self._children[store.root] = _Child(store)

    def scanned_inbox(self, root: Path) -> ScannedInbox | None:
        return self._children[root].scanned_inbox() if root in self._children else None

    def preview_of(self, plan: PlanState) -> Preview | None:
        """Only for an inbox's first plan, and only once."""
        return self._children[plan.root].preview_of(plan) if plan.root in self._children else None

    def take_first_screen(self, preview: Preview) -> None:
        """Fill in the diffs of a preview that came from here, which the child compares last."""
        for child in self._children.values():
            child.take_first_screen(preview)

    def close(self) -> None:
        for child in self._children.values():
            child.close()


class _Child:
    def __init__(self, store: Store) -> None:
        from_child, to_parent = os.pipe()
        self._child: int | None = os.fork()
        if self._child == 0:
            os.close(from_child)
            _read_and_exit(store, to_parent)
        os.close(to_parent)
        self._answers = _Receiver(os.fdopen(from_child, "rb"), store)
        self._first_plan: PlanState | None = None
        self._preview: Preview | None = None

    def scanned_inbox(self) -> ScannedInbox | None:
        answer: ScannedInbox | None = self._next_answer()
        if answer and answer[1]:
            self._first_plan = answer[1][0]
        else:
            self.close()
        return answer

    def preview_of(self, plan: PlanState) -> Preview | None:
        if plan is not self._first_plan:
            return None
        self._first_plan = None
        preview: Preview | None = self._next_answer()
        self._preview = preview
        if preview is None:
            self.close()
        return preview

    def take_first_screen(self, preview: Preview) -> None:
        if preview is self._preview:
            self._preview = None
            for file, fields in self._next_answer() or ():
                vars(file).update(fields)
            self.close()

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)

    def _next_answer(self) -> Any:
        try:
            return self._answers.load()
        except (EOFError, pickle.UnpicklingError):
            return None


def _read_and_exit(store: Store, pipe: int) -> None:
    try:
        with os.fdopen(pipe, "wb") as output, _Sender(output) as sender:
            inbox = Inbox(store)
            plans = inbox.scan()
            sender.send((inbox, plans))
            if plans:
                preview = preview_of(store, plans[0])
                sender.send(preview)
                preview.load_first_screen()
                loaded = [file for file in preview.files if file.diff or file.start]
                # Pickle sends an object only once, so what has changed in it goes beside it.
                sender.send([(file, dict(vars(file))) for file in loaded])
    finally:
        os._exit(0)


class _Sender(pickle.Pickler):
    """A full pipe blocks until the parent reads, so a thread writes while the work goes on."""

    def __init__(self, pipe: BinaryIO) -> None:
        self._buffer = io.BytesIO()
        super().__init__(self._buffer)
        self.dispatch_table = copyreg.dispatch_table | {Store: lambda _: (Store, ())}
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


class _Receiver(pickle.Unpickler):
    def __init__(self, pipe: BinaryIO, store: Store) -> None:
        super().__init__(pipe)
        self._store = store

    def find_class(self, module: str, name: str) -> Any:
        """What referred to the child's store gets this process's own."""
        found = super().find_class(module, name)
        return (lambda: self._store) if found is Store else found
