"""Keeps the selected plan's verify result true to the tree, most of which nothing else watches."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from axiom_tui.model.errors import AxiomError
from axiom_tui.model.verify_run import VerifyResult
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.project import Project
from axiom_tui.ui.state.selection import Selection
from axiom_tui.ui.workers.messages import VerifyResultRead
from axiom_tui.ui.workers.threads import Job, LatestWorker, Threads

if TYPE_CHECKING:
    from axiom_tui.verify.results import Fingerprints

_LEAST_SECONDS = 2.0
_MOST_SECONDS = 60.0
# A large tree is looked over less often, so that it takes about this share of a processor.
_SHARE = 0.01


class VerifyResultWatch:
    def __init__(self, projects: dict[Path, Project], threads: Threads) -> None:
        self._projects = projects
        self._threads = threads
        self._worker = LatestWorker(threads)
        self._fingerprints: dict[Path, Fingerprints] = {}
        self._last_seconds = 0.0

    def follow(self, selection: Selection | None) -> None:
        self._worker.cancel()
        if selection:
            self._worker.start(partial(self._read, selection))

    async def refresh(self, selection: Selection) -> None:
        """Return once the screen shows the result."""
        await self._worker.start(partial(self._read, selection))

    def read_again_later(self, last: VerifyResultRead) -> None:
        def read_again() -> None:
            if last.job.is_current:
                self.follow(last.selection)

        seconds = last.seconds if last.result else 0.0
        # One slow reading, such as the first, which hashes every file, does not count.
        pause, self._last_seconds = min(seconds, self._last_seconds) / _SHARE, seconds
        delay = min(max(pause, _LEAST_SECONDS), _MOST_SECONDS)
        asyncio.get_running_loop().call_later(delay, read_again)

    def _read(self, selection: Selection, job: Job) -> None:
        started = time.monotonic()
        result = self._result_of(selection)
        self._threads.post(VerifyResultRead(job, selection, result, time.monotonic() - started))

    def _result_of(self, selection: Selection) -> VerifyResult | None:
        from axiom_tui.verify.results import (
            Fingerprints,  # after the first paint
            result_for,
        )

        root, digest = selection.about.root, selection.about.digest
        store = self._projects[root].store
        with suppress(OSError, AxiomError):  # the header reports a store that cannot be read
            if digest and (selection.plan or store.verify_runs.latest(digest)):
                plan = selection.plan or plan_state_of(store, digest)
                fingerprints = self._fingerprints.setdefault(root, Fingerprints(root))
                return result_for(store, plan, fingerprints)
        return None
