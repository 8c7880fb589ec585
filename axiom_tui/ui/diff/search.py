"""Finding text among the lines that a stream shows, folded files included."""

import re
from collections.abc import Iterator

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.rows import Rows
from axiom_tui.ui.diff.section import Section
from axiom_tui.ui.diff.stream import Place
from axiom_tui.ui.workers.threads import Job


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
        for old, new, text in _lines(diff, section.context):
            if not job.is_current:
                return []
            if pattern.search(text):
                places.append(Place(number, old, new))
    return places


def _lines(diff: FileDiff, context: int) -> Iterator[tuple[int | None, int | None, str]]:
    for kind, old, new, _ in Rows(diff, context, split=False):
        if kind != "hunk":
            yield old, new, diff.old.text(old or 0) if new is None else diff.new.text(new)
