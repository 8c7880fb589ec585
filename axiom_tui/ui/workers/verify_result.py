"""Keeps the selected plan's verify result true to the tree, most of which nothing else watches."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from axiom_tui.model.errors import AxiomError
from axiom_tui.model.verify_run import Result
from axiom_tui.review.state.plan_state import standing_of
from axiom_tui.review.state.project import Workspace
from axiom_tui.ui.state.selection import Subject
from axiom_tui.ui.workers.threads import Background

if TYPE_CHECKING:
    from axiom_tui.verify.results import Fingerprints

_LEAST_SECONDS = 2.0
_MOST_SECONDS = 60.0
# A large tree is looked over less often, so that it takes about this share of a processor.
_SHARE = 0.01


class ResultWatch:
    def __init__(
        self,
        workspaces: dict[Path, Workspace],
        background: Background,
        on_change: Callable[[Subject], None],
    ) -> None:
        self._workspaces = workspaces
        self._background = background
        self._on_change = on_change
        self._fingerprints: dict[Path, Fingerprints] = {}
        self._task: asyncio.Task[None] | None = None

    def follow(self, subject: Subject | None) -> None:
        if self._task:
            self._task.cancel()
        self._task = asyncio.create_task(self._keep_looking(subject)) if subject else None

    async def refresh(self, subject: Subject) -> None:
        result = await self._background.run(lambda: self._look(subject))
        if result != subject.result:
            subject.result = result
            self._on_change(subject)

    async def _keep_looking(self, subject: Subject) -> None:
        await subject.opened.wait()
        last_cost = 0.0
        while True:
            started = time.monotonic()
            await self.refresh(subject)
            cost = time.monotonic() - started if subject.result else 0.0
            # One slow look, such as the first, which reads every file, does not count.
            pause, last_cost = min(cost, last_cost) / _SHARE, cost
            await asyncio.sleep(min(max(pause, _LEAST_SECONDS), _MOST_SECONDS))

    def _look(self, subject: Subject) -> Result | None:
        from axiom_tui.verify.results import (
            Fingerprints,  # after the first paint
            result_for,
        )

        root, digest = subject.about.root, subject.about.digest
        store = self._workspaces[root].store
        with suppress(OSError, AxiomError):  # the header reports a store that cannot be read
            if digest and (subject.plan or store.verify_runs.latest(digest)):
                plan = subject.plan or standing_of(store, digest)
                fingerprints = self._fingerprints.setdefault(root, Fingerprints(root))
                return result_for(store, plan, fingerprints)
        return None
