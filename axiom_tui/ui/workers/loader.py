"""Fills in a selection off the event loop: the first screen, then the checks, then the rest."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from axiom_tui.model.assessment import Assessment, Signal
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.feedback import Comment
from axiom_tui.model.operation import Operation
from axiom_tui.review.history.details import details_of
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.preview.interdiff import Revision, revision_of
from axiom_tui.review.preview.preview import Preview, preview_of
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.project import Project
from axiom_tui.review.watch.monitor import Snapshot
from axiom_tui.ui.diff.stream import Stream
from axiom_tui.ui.prefetch import Prefetch
from axiom_tui.ui.state.selection import Selection
from axiom_tui.ui.workers.assessments import Assessments
from axiom_tui.ui.workers.messages import SelectionLoaded
from axiom_tui.ui.workers.threads import Job, LatestWorker, Threads

if TYPE_CHECKING:
    from axiom_tui.model.report import CheckReport
    from axiom_tui.review.undo.preview import UndoStatus

_SECONDS_BETWEEN_UPDATES = 0.15


class SelectionLoader:
    """Loads one selection at a time."""

    def __init__(
        self,
        projects: dict[Path, Project],
        prefetch: Prefetch,
        assessments: Assessments,
        threads: Threads,
        context: int,
    ) -> None:
        self._projects = projects
        self._prefetch = prefetch
        self._assessments = assessments
        self._threads = threads
        self._worker = LatestWorker(threads)
        self._context = context
        self.first_painted = threading.Event()
        """Until it is set, only a first screen is read: the first paint comes first."""
        self.wanted = 0
        """The file that the reviewer is at. Loading goes on from there."""
        self.snapshot = Snapshot()

    def load(self, selection: Selection) -> None:
        self.wanted, selection.complete = 0, False
        self._worker.start(partial(self._load, selection))

    def cancel(self) -> None:
        self._worker.cancel()

    def _load(self, selection: Selection, job: Job) -> None:
        def post(update: Callable[[], None]) -> None:
            self._threads.post(SelectionLoaded(job, selection, update))

        try:
            preview = selection.preview or self._open(selection, post)
            self.first_painted.wait()
            self._threads.wait_for_paint()
            assessment = None
            if selection.plan and job.is_current:
                assessment = self._assessments.assess(selection.plan)
                post(partial(_take_assessment, selection, assessment))
            if selection.entry and job.is_current:
                status = self._undo_status(selection.entry)
                post(partial(setattr, selection, "undo_status", status))
            post(partial(selection.take_comments, self._comments(selection, preview)))
            self._load_all(selection.revision.files if selection.revision else [], job, post)
            self._load_all(preview.files, job, post)
            if job.is_current:
                signals = self._signals(selection, preview, assessment)
                post(partial(_finish, selection, preview, signals))
        except Exception as error:
            post(partial(_fail, selection, coded(error)))

    def _open(self, selection: Selection, post: Callable[[Callable[[], None]], None]) -> Preview:
        report, project = None, self._projects[selection.about.root]
        if isinstance(selection.about, PlanState):
            plan = selection.about
            preview = self._prefetch.preview_of(plan) or preview_of(project.store, plan)
            self._open_revision(selection, revision_of(project.store, plan))
        else:
            preview, report, selection.amendments = details_of(project.store, selection.about)
        stream = Stream(preview.files, self._context)
        fingerprints = [file.fingerprint for file in preview.files]
        marked = project.store.viewed.viewed_among(fingerprints)
        for section, fingerprint in zip(stream.sections, fingerprints, strict=True):
            section.marked = fingerprint in marked
        self._prefetch.take_first_screen(preview)
        preview.load_first_screen()
        known = self._assessments.known(selection.plan) if selection.plan else None
        post(partial(_take_preview, selection, preview, stream, report, known))
        return preview

    def _open_revision(self, selection: Selection, revision: Revision | None) -> None:
        """None of this is drawn before the preview has been posted."""
        selection.revision = revision
        if revision and revision.files:
            Preview("", "", files=revision.files).load_first_screen()
            selection.revision_stream = Stream(revision.files, self._context)

    def _comments(self, selection: Selection, preview: Preview) -> list[Comment]:
        from axiom_tui.review.feedback.comments import (  # after the first paint
            comments_on,
            review_behind,
        )

        store = self._projects[selection.about.root].store
        return comments_on(store, review_behind(store, selection.about), preview.files)

    def _undo_status(self, entry: Operation) -> UndoStatus | None:
        from axiom_tui.review.undo.preview import undo_status_of  # after the first paint

        return undo_status_of(self._projects[entry.root].store, entry)

    def _signals(
        self, selection: Selection, preview: Preview, assessment: Assessment | None
    ) -> list[Signal]:
        from axiom_tui.review.signals.collect import signals_of  # after the first paint
        from axiom_tui.review.signals.credentials import without_repeats  # after the first paint
        from axiom_tui.review.signals.files import overlap_signals  # after the first paint

        if assessment is None or selection.plan is None:
            return []
        if selection.content_signals is None:
            selection.content_signals = signals_of(preview)
        overlaps = overlap_signals(selection.plan, self.snapshot.plans)
        signals = [*assessment.signals, *selection.content_signals, *overlaps]
        return without_repeats(signals, assessment.report)

    def _load_all(
        self, files: list[FileChange], job: Job, post: Callable[[Callable[[], None]], None]
    ) -> None:
        updated_at = time.monotonic()
        for next_in_order in files:
            for file in [*files[max(self.wanted - 2, 0) : self.wanted + 10], next_in_order]:
                if not job.is_current:
                    return
                file.load()
            if time.monotonic() - updated_at > _SECONDS_BETWEEN_UPDATES:
                updated_at = time.monotonic()
                post(lambda: None)
        post(lambda: None)  # the rest of the diff must not wait for the signals


def _take_preview(
    selection: Selection,
    preview: Preview,
    stream: Stream,
    report: CheckReport | None,
    assessment: Assessment | None,
) -> None:
    stream.bookmark = selection.stream.bookmark
    if selection.previous:
        stream.follow_on_from(selection.previous)
    selection.preview, selection.stream, selection.report = preview, stream, report
    selection.previous, selection.shows_revision = None, selection.revision_stream is not None
    if assessment:
        _take_assessment(selection, assessment)
    selection.opened.set()


def _take_assessment(selection: Selection, assessment: Assessment) -> None:
    selection.report, selection.blocker = assessment.report, assessment.blocker
    selection.signers, selection.assessed = assessment.signers, True


def _finish(selection: Selection, preview: Preview, signals: list[Signal]) -> None:
    selection.signals = signals
    unseen = [file.path for file in preview.changes if file.missing]
    if unseen and selection.plan and not selection.blocker:
        message = f"{unseen[0]} changed while it was being read. Ask the agent to send it again."
        if selection.plan.work:
            message = f"The copy of {unseen[0]} is gone, so this cannot be shown. Dismiss it."
        selection.blocker = AxiomError(Code.PREIMAGE_CHANGED, message)
    selection.complete = True


def _fail(selection: Selection, error: AxiomError) -> None:
    selection.blocker = error
    selection.opened.set()
    selection.complete = True
