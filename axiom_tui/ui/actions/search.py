"""Searching the diff, and filtering a list."""

import asyncio
from bisect import bisect_left, bisect_right
from functools import partial

from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.actions.tasks import Tasks
from axiom_tui.ui.controller import Controller
from axiom_tui.ui.dialogs.prompt import Prompt
from axiom_tui.ui.diff.search import find_all, pattern_for
from axiom_tui.ui.diff.stream import Place
from axiom_tui.ui.workers.threads import LatestWorker

_LINES_ABOVE_A_MATCH = 4
_FILTERS = "text path:src line:a.py:12 turn:3 by:ada state:applied since:2h"


class SearchActions(Actions):
    def __init__(self, controller: Controller, tasks: Tasks) -> None:
        super().__init__(controller, tasks)
        self._query = ""
        self._search: asyncio.Future[list[Place]] | None = None
        self._searched: object = None
        self._current: int | None = None
        self._origin = 0
        self._worker = LatestWorker(controller.threads)

    def search_again(self) -> None:
        self.search_for(self._query, jump=False)

    async def do_search(self) -> None:
        if listing := self._view.lists.get(self._view.focus_name):
            examples = _FILTERS if listing is self._view.journal else ""
            prompt = Prompt(f"Filter {self._view.focus_name}", listing.set_filter, examples)
        else:
            self._origin = self._diff.cursor
            prompt = Prompt("Search", self.search_for)
        await self._app.push_screen(prompt)

    async def do_next_match(self) -> None:
        await self._step(1)

    async def do_previous_match(self) -> None:
        await self._step(-1)

    def search_for(self, query: str, jump: bool = True) -> None:
        """Highlight at once. The count, and the jump to the first match, follow."""
        if not query and not self._query:
            return
        diff, pattern = self._diff, pattern_for(query)
        self._query, self._current, self._searched = query, None, self._scope()
        diff.pattern = pattern
        diff.repaint()
        self._search = None
        self._worker.cancel()
        if pattern:
            find = partial(find_all, diff.stream.sections, pattern)
            self._search = self._worker.start(find)
            self._search.add_done_callback(partial(self._on_found, jump))
        self._tell_status()

    def _scope(self) -> object:
        return [(section.context, section.diff) for section in self._diff.stream.sections]

    def _on_found(self, jump: bool, search: asyncio.Future[list[Place]]) -> None:
        if search is not self._search or search.exception():
            return
        if jump and (matches := search.result()):
            self._diff.lay_out()
            self._show(matches, bisect_left(matches, self._origin, key=self._diff.stream.row_of))
        self._tell_status()

    async def _step(self, direction: int) -> None:
        if self._scope() != self._searched:
            self.search_again()
        if self._search is None:
            self._tell(f"Nothing is searched for. In the diff, {self._key()} starts.")
            return

        async def step(matches: list[Place]) -> None:
            if matches:
                self._show(matches, self._following(matches, direction))
            self._tell_status()

        await self._tasks.wait("Searching", asyncio.shield(self._search), step)

    def _key(self) -> str:
        return self._ui.keys.label("search")

    def _following(self, matches: list[Place], direction: int) -> int:
        row_of, cursor = self._diff.stream.row_of, self._diff.cursor
        if self._current is not None and row_of(matches[self._current]) == cursor:
            return self._current + direction
        if direction > 0:
            return bisect_right(matches, cursor, key=row_of)
        return bisect_left(matches, cursor, key=row_of) - 1

    def _show(self, matches: list[Place], index: int) -> None:
        self._current = index % len(matches)
        self._diff.uncover(matches[self._current], _LINES_ABOVE_A_MATCH)
        self._diff.reveal_match()

    def _tell_status(self) -> None:
        search, status = self._search, ""
        if search and not search.done():
            status = f"/{self._query} …"
        elif search and not search.exception():
            total = len(search.result())
            place = "" if self._current is None else f"{self._current + 1}/"
            status = f"/{self._query} " + (f"match {place}{total}" if total else "no match")
        self._view.search_status = status
        self._view.update_titles()
