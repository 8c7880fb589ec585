"""Remembering what the reviewer has read."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from axiom_tui.model.errors import AxiomError
from axiom_tui.review.state.project import Project
from axiom_tui.store.store import Store
from axiom_tui.ui.state.selection import Selection
from axiom_tui.ui.workers.threads import Threads


class ViewedRecorder:
    def __init__(self, projects: dict[Path, Project], threads: Threads) -> None:
        self._projects = projects
        self._threads = threads

    def set_viewed(self, selection: Selection, fingerprint: str, viewed: bool) -> None:
        self._remember(selection, lambda store: store.viewed.set_viewed(fingerprint, viewed))

    def note_as_seen(self, selection: Selection) -> None:
        """Call it for a key: a plan that was on screen with nobody there was not seen."""
        review = selection.plan and selection.plan.open_review
        sections = selection.shown.sections
        if review and sections and not selection.is_seen and all(each.viewed for each in sections):
            selection.is_seen = True
            self._remember(selection, lambda store: store.reviews.set_seen(review.id))

    def _remember(self, selection: Selection, write: Callable[[Store], None]) -> None:
        def save() -> None:
            with suppress(OSError, AxiomError):  # then it lasts only while the app runs
                write(self._projects[selection.about.root].store)

        self._threads.run(save, must_finish=True)
