"""Keeps the selected plan's verify result true to the tree, most of which nothing else watches."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from axiom_tui.model.errors import AxiomError
from axiom_tui.model.verify_run import VerifyResult
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.project import Project
from axiom_tui.ui.state.selection import Selection
from axiom_tui.ui.workers.threads import Threads

if TYPE_CHECKING:
    from axiom_tui.verify.results import Fingerprints

_LEAST_SECONDS = 2.0
_MOST_SECONDS = 60.0
# A large tree is looked over less often, so that it takes about this share of a processor.
_SHARE = 0.01


class VerifyResultWatch:
    def __init__(
        self,
        projects: dict[Path, Project],
        threads: Threads,
        on_change: Callable[[Selection], None],
    ) -> None:
        self._projects = projects
        self._threads = threads
        self._on_change = on_change
        self._fingerprints: dict[Path, Fingerprints] = {}
        self._task: asyncio.Task[None] | None = None

    def follow(self, selection: Selection | None) -> None:
        if self._task:
            self._task.cancel()
        self._task = asyncio.create_task(self._keep_looking(selection)) if selection else None

    async def refresh(self, selection: Selection) -> None:
        result = await self._threads.run(lambda: self._look(selection))
        if result != selection.result:
            selection.result = result
            self._on_change(selection)

    async def _keep_looking(self, selection: Selection) -> None:
        await selection.opened.wait()
        last_cost = 0.0
        while True:
            started = time.monotonic()
            await self.refresh(selection)
            cost = time.monotonic() - started if selection.result else 0.0
            # One slow look, such as the first, which reads every file, does not count.
            pause, last_cost = min(cost, last_cost) / _SHARE, cost
            await asyncio.sleep(min(max(pause, _LEAST_SECONDS), _MOST_SECONDS))

    def _look(self, selection: Selection) -> VerifyResult | None:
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
