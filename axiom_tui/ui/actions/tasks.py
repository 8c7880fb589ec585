"""Work that an action has to wait for. Quick work just happens; slow work shows progress."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

from axiom_tui.engine.write.context import Progress, unwatched
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.review.state.lifecycle import WAITING_FOR_THE_LOCK
from axiom_tui.ui.controller import Controller
from axiom_tui.ui.dialogs.notice import Notice, ProgressDialog, advised_by
from axiom_tui.ui.terminal.lending import terminal_lent
from axiom_tui.ui.widgets.paragraphs import say

_T = TypeVar("_T")
Then = Callable[[_T], Awaitable[None]]

# Keys typed during this long are kept for what comes next. Later ones go to the progress dialog.
_PROGRESS_DELAY_SECONDS = 0.6
_SECONDS_BETWEEN_REPORTS = 0.05


class Tasks:
    def __init__(self, controller: Controller) -> None:
        self._app = controller.app
        self._controller = controller
        self._cancelled = threading.Event()
        self._write: asyncio.Future[Any] | None = None

    @property
    def write_in_progress(self) -> asyncio.Future[Any] | None:
        return self._write if self._write and not self._write.done() else None

    def cancel(self) -> None:
        """Stop a write that is still waiting for the lock. One that has begun goes on."""
        self._cancelled.set()

    async def wait(self, title: str, work: Awaitable[_T], then: Then[_T]) -> None:
        """Wait for something that the user may give up on."""
        future = asyncio.ensure_future(work)
        dialog = ProgressDialog(self._controller.ui, title, future.cancel)
        dialog.report("Working", 0, 1, can_cancel=True)
        await self._await_with_progress(future, dialog, title, then)

    async def read(self, title: str, work: Callable[[], _T], then: Then[_T]) -> None:
        await self.wait(title, self._controller.threads.run(work), then)

    async def write(self, title: str, work: Callable[[Progress], _T], then: Then[_T]) -> None:
        """Run something that changes the store. `then` finds the screen up to date."""
        self._cancelled = cancelled = threading.Event()
        dialog = ProgressDialog(self._controller.ui, title, cancelled.set)
        reported_at, reported = 0.0, ""

        def progress(activity: str, done: int, total: int) -> None:
            nonlocal reported_at, reported
            waiting = activity == WAITING_FOR_THE_LOCK
            if waiting and cancelled.is_set():
                raise AxiomError(Code.TASK_CANCELLED, "Cancelled. Nothing was written.")
            if activity != reported or time.monotonic() - reported_at > _SECONDS_BETWEEN_REPORTS:
                reported_at, reported = time.monotonic(), activity
                self._controller.threads.call(
                    partial(dialog.report, activity, done, total, waiting)
                )

        def work_unwatched() -> _T:
            with self._controller.monitor.paused():
                return work(progress)

        async def write_and_catch_up(write: Awaitable[_T]) -> _T:
            try:
                return await write
            finally:
                await self._controller.catch_up()
                self._controller.deciding = False

        self._controller.deciding = True
        self._write = write = self._controller.threads.run(work_unwatched, must_finish=True)
        await self._await_with_progress(
            asyncio.ensure_future(write_and_catch_up(write)), dialog, title, then
        )

    async def write_at_the_terminal(
        self, title: str, work: Callable[[Progress], _T], then: Then[_T]
    ) -> None:
        """The same for a commit that git signs, since it may ask for a passphrase."""
        conclude: Callable[[], Awaitable[None]]
        with self._controller.monitor.paused(), terminal_lent(self._app):
            print("Signing the commit…", flush=True)
            try:
                conclude = partial(then, work(unwatched))
            except Exception as error:
                conclude = partial(self.explain, title, coded(error))
        await self._controller.catch_up()
        await conclude()

    async def decide(self, title: str, work: Callable[[Progress], None], notice: str) -> None:
        """A write of which there is nothing to say but that it is done."""

        async def tell(_: None) -> None:
            self._controller.view.footer.tell(notice)

        await self.write(title, work, tell)

    async def explain(self, title: str, error: AxiomError) -> None:
        if error.code == Code.TASK_CANCELLED:
            self._controller.view.footer.tell(error.message)
            return
        body = [say(error.message), say(error.code, "muted")]
        selection, words = self._controller.selection, error.message.lower()
        advised = [action for action in advised_by(error) if action in words]
        if not (selection and selection.plan):  # all other advice is about the selected plan
            advised = [action for action in advised if action == "recover"]
        await self._app.push_screen(Notice(self._controller.ui, title, body, advised=advised))

    async def _await_with_progress(
        self, future: asyncio.Future[_T], dialog: ProgressDialog, title: str, then: Then[_T]
    ) -> None:
        async def conclude() -> None:
            if seconds := dialog.seconds_until_typing_ends:
                asyncio.get_running_loop().call_later(seconds, self._app.call_later, conclude)
                return
            await dialog.close()
            if future.cancelled():
                return
            if isinstance(error := future.exception(), Exception):
                await self.explain(title, coded(error))
            else:
                await then(future.result())

        await asyncio.wait([future], timeout=_PROGRESS_DELAY_SECONDS)
        if future.done():
            await conclude()
            return
        await self._app.push_screen(dialog)
        future.add_done_callback(lambda _: self._app.call_later(conclude))
