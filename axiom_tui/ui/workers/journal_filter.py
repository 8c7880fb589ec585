"""Answers the journal's filter off the event loop, indexing changed lines as it needs them."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from axiom_tui.model.errors import coded
from axiom_tui.review.history.log import Entry
from axiom_tui.review.state.project import Project
from axiom_tui.review.watch.monitor import Snapshot
from axiom_tui.review.watch.multi_root import by_time
from axiom_tui.ui.workers.threads import Threads

if TYPE_CHECKING:
    from axiom_tui.review.history.search import HistorySearch

_SECONDS_BETWEEN_ANSWERS = 0.3

OnResult = Callable[[list[Entry], str], None]
"""Gets the entries that match, and a remark: what is wrong, or what is still to come."""


class JournalFilter:
    def __init__(self, threads: Threads, on_answer: OnResult) -> None:
        self._threads = threads
        self._on_answer = on_answer
        self._searches: dict[Project, HistorySearch] = {}
        self._working = threading.Lock()
        self._cancelled = threading.Event()
        self.answered = asyncio.Event()
        self.answered.set()

    def ask(self, text: str, snapshots: dict[Project, Snapshot]) -> None:
        self.cancel()
        if text.strip():
            self._cancelled = threading.Event()
            self.answered.clear()
            self._threads.run(partial(self._work, text, snapshots, self._cancelled))

    def cancel(self) -> None:
        self._cancelled.set()
        self.answered.set()

    def _work(
        self, text: str, snapshots: dict[Project, Snapshot], cancelled: threading.Event
    ) -> None:
        def deliver(entries: list[Entry], remark: str) -> None:
            if not cancelled.is_set():
                self._on_answer(entries, remark)
                self.answered.set()

        try:
            with self._working:
                for answer in self._answers(text, snapshots, cancelled):
                    self._threads.post(partial(deliver, *answer))
        except Exception as error:
            self._threads.post(partial(deliver, [], coded(error).message))

    def _answers(
        self, text: str, snapshots: dict[Project, Snapshot], cancelled: threading.Event
    ) -> Iterator[tuple[list[Entry], str]]:
        from axiom_tui.review.history.query import query_from  # not before the first paint

        query = query_from(text)
        searches = {
            self._search_of(each, snapshot): snapshot for each, snapshot in snapshots.items()
        }

        def found() -> list[Entry]:
            return by_time([search.find(query, searches[search].unread) for search in searches])

        answered_at = time.monotonic()
        for search in searches if query.words else ():
            for left in search.index_changed_lines():
                if cancelled.is_set():
                    return
                if time.monotonic() - answered_at > _SECONDS_BETWEEN_ANSWERS:
                    yield found(), f"The changed lines of {left:,} plans are still being read."
                    answered_at = time.monotonic()
        if not cancelled.is_set():
            yield found(), ""

    def _search_of(self, project: Project, snapshot: Snapshot) -> "HistorySearch":
        from axiom_tui.review.history.search import HistorySearch

        search = self._searches.get(project)
        if search is None or search.history is not snapshot.history:
            search = self._searches[project] = HistorySearch(project.store, snapshot.history or [])
        return search
