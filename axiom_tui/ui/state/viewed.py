"""Remembering what the reviewer has read."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from axiom_tui.model.errors import AxiomError
from axiom_tui.review.state.project import Workspace
from axiom_tui.store.store import Store
from axiom_tui.ui.state.selection import Subject
from axiom_tui.ui.workers.threads import Background


class Marks:
    def __init__(self, workspaces: dict[Path, Workspace], background: Background) -> None:
        self._workspaces = workspaces
        self._background = background

    def set_viewed(self, subject: Subject, fingerprint: str, viewed: bool) -> None:
        self._remember(subject, lambda store: store.marks.set_viewed(fingerprint, viewed))

    def note_as_seen(self, subject: Subject) -> None:
        """Call it for a key: a plan that was on screen with nobody there was not seen."""
        review = subject.plan and subject.plan.open_review
        sections = subject.shown.sections
        if review and sections and not subject.is_seen and all(each.viewed for each in sections):
            subject.is_seen = True
            self._remember(subject, lambda store: store.reviews.set_seen(review.id))

    def _remember(self, subject: Subject, write: Callable[[Store], None]) -> None:
        def save() -> None:
            with suppress(OSError, AxiomError):  # then it lasts only while the app runs
                write(self._workspaces[subject.about.root].store)

        self._background.run(save, must_finish=True)
