"""Finding text among the lines that a stream shows, folded files and long lines included."""

import asyncio
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import partial

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.rows import Rows
from axiom_tui.diff.side import Side
from axiom_tui.ui.diff.pane import DiffPane
from axiom_tui.ui.diff.section import Section
from axiom_tui.ui.diff.stream import Place
from axiom_tui.ui.workers.threads import Job, LatestWorker, Threads

_LINES_ABOVE_A_MATCH = 4


class Search:
    """The search of one pane. `on_status` hears how it stands, in a few words."""

    def __init__(self, diff: DiffPane, threads: Threads, on_status: Callable[[str], None]) -> None:
        self._diff = diff
        self._on_status = on_status
        self._worker = LatestWorker(threads)
        self.query = ""
        self._matches: asyncio.Future[list[Place]] | None = None
        self._searched: object = None
        self._current: int | None = None
        self.origin = 0
        """The row from which the first match is looked for."""

    def look_for(self, query: str, jump: bool = True) -> None:
        """Highlight at once. The count, and the jump to the first match, follow."""
        if not query and not self.query:
            return
        diff, pattern = self._diff, pattern_for(query)
        self.query, self._current, self._searched = query, None, self._scope()
        diff.pattern = pattern
        diff.repaint()
        self._matches = None
        self._worker.cancel()
        if pattern:
            self._matches = self._worker.start(partial(find_all, diff.stream.sections, pattern))
            self._matches.add_done_callback(partial(self._on_found, jump))
        self._tell_status()

    async def matches(self) -> list[Place]:
        """Among the lines that the pane shows now."""
        if self._scope() != self._searched:
            self.look_for(self.query, jump=False)
        return await asyncio.shield(self._matches) if self._matches else []

    def step(self, matches: list[Place], direction: int) -> None:
        if matches:
            self._show(matches, self._following(matches, direction))
        self._tell_status()

    def _scope(self) -> object:
        return [(section.context, section.diff) for section in self._diff.stream.sections]

    def _on_found(self, jump: bool, search: asyncio.Future[list[Place]]) -> None:
        if search is not self._matches or search.exception():
            return
        if jump and (matches := search.result()):
            self._diff.lay_out()
            self._show(matches, bisect_left(matches, self.origin, key=self._diff.stream.row_of))
        self._tell_status()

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
        search, status = self._matches, ""
        if search and not search.done():
            status = f"/{self.query} …"
        elif search and not search.exception():
            total = len(search.result())
            place = "" if self._current is None else f"{self._current + 1}/"
            status = f"/{self.query} " + (f"match {place}{total}" if total else "no match")
        self._on_status(status)


def pattern_for(query: str) -> re.Pattern[str] | None:
    """The query is plain text. Case matters only if it has a capital."""
    if not query:
        return None
    return re.compile(re.escape(query), re.IGNORECASE if query == query.lower() else 0)


def find_all(sections: list[Section], pattern: re.Pattern[str], job: Job) -> list[Place]:
    """Each line that matches, in the order of the unified view. Runs off the event loop."""
    places = []
    for number, section in enumerate(sections):
        if pattern.search(section.file.title):
            places.append(Place(number))
        diff = section.file.load()
        for old, new in _lines(diff, section.context):
            if not job.is_current:
                return []
            side, index = (diff.old, old or 0) if new is None else (diff.new, new)
            if _starts_in(side, index, pattern):
                places.append(Place(number, old, new))
    return places


def _lines(diff: FileDiff, context: int) -> Iterator[tuple[int | None, int | None]]:
    for kind, old, new, hidden in Rows(diff, context, split=False):
        if kind != "hunk":
            yield old, new
        elif diff.has_long_lines and old is not None and new is not None:
            folded = (step for step in range(hidden) if diff.new.is_long(new + step))
            yield from ((old + step, new + step) for step in folded)


def _starts_in(side: Side, index: int, pattern: re.Pattern[str]) -> bool:
    """A match may run on into the next piece of a long line."""
    text = side.text(index)
    if not side.continues(index):
        return bool(pattern.search(text))
    match = pattern.search(text + side.text(index + 1))
    return match is not None and match.start() < len(text)
