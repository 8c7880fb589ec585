"""Answers the journal's filter off the event loop, indexing changed lines as it needs them."""

import asyncio
import threading
import time
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from axiom_tui.model.errors import coded
from axiom_tui.model.operation import Operation
from axiom_tui.review.state.project import Project
from axiom_tui.review.watch.monitor import Snapshot
from axiom_tui.review.watch.multi_root import by_time
from axiom_tui.ui.workers.messages import EntriesFound
from axiom_tui.ui.workers.threads import Job, LatestWorker, Threads

if TYPE_CHECKING:
    from axiom_tui.review.history.search import HistorySearch

_SECONDS_BETWEEN_ANSWERS = 0.3


class JournalFilter:
    def __init__(self, threads: Threads) -> None:
        self._threads = threads
        self._worker = LatestWorker(threads)
        self._searches: dict[Project, HistorySearch] = {}
        self._working = threading.Lock()
        self.answered = asyncio.Event()
        self.answered.set()

    def ask(self, text: str, snapshots: dict[Project, Snapshot]) -> None:
        self.cancel()
        if text.strip():
            self.answered.clear()
            self._worker.start(partial(self._work, text, snapshots))

    def cancel(self) -> None:
        self._worker.cancel()
        self.answered.set()

    def _work(self, text: str, snapshots: dict[Project, Snapshot], job: Job) -> None:
        try:
            with self._working:
                for entries, remark in self._answers(text, snapshots, job):
                    self._threads.post(EntriesFound(job, entries, remark))
        except Exception as error:
            self._threads.post(EntriesFound(job, [], coded(error).message))

    def _answers(
        self, text: str, snapshots: dict[Project, Snapshot], job: Job
    ) -> Iterator[tuple[list[Operation], str]]:
        from axiom_tui.review.history.query import query_from  # not before the first paint

        query = query_from(text)
        searches = [self._search_of(each, snapshot) for each, snapshot in snapshots.items()]

        def found() -> list[Operation]:
            return by_time([search.find(query) for search in searches])

        answered_at = time.monotonic()
        for search in searches if query.words else ():
            for left in search.index_changed_lines():
                if not job.is_current:
                    return
                if time.monotonic() - answered_at > _SECONDS_BETWEEN_ANSWERS:
                    yield found(), f"The changed lines of {left:,} plans are still being read."
                    answered_at = time.monotonic()
        if job.is_current:
            yield found(), ""

    def _search_of(self, project: Project, snapshot: Snapshot) -> "HistorySearch":
        from axiom_tui.review.history.search import HistorySearch

        search = self._searches.get(project)
        if search is None or search.history is not snapshot.history:
            search = self._searches[project] = HistorySearch(project.store, snapshot.history or [])
        return search
