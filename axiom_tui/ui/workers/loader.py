"""Fills in a subject off the event loop: the first screen, then the checks, then the rest."""

import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.feedback import Comment
from axiom_tui.model.report import Assessment, CheckReport, Signal
from axiom_tui.review.history.details import account_of
from axiom_tui.review.history.log import Entry
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.preview.interdiff import Revision, revision_of
from axiom_tui.review.preview.preview import Preview, preview_of
from axiom_tui.review.state.plan_state import Standing
from axiom_tui.review.state.project import Workspace
from axiom_tui.review.watch.monitor import Snapshot
from axiom_tui.ui.diff.stream import Stream
from axiom_tui.ui.state.selection import Subject
from axiom_tui.ui.workers.assessments import Verdicts
from axiom_tui.ui.workers.threads import Background

if TYPE_CHECKING:
    from axiom_tui.review.undo.preview import Outlook

_SECONDS_BETWEEN_UPDATES = 0.15


class Reader:
    """Reads one subject at a time. `on_progress` is called on the event loop."""

    def __init__(
        self,
        workspaces: dict[Path, Workspace],
        verdicts: Verdicts,
        background: Background,
        context: int,
        snapshot: Callable[[], Snapshot],
        on_progress: Callable[[Subject], None],
    ) -> None:
        self._workspaces = workspaces
        self._verdicts = verdicts
        self._background = background
        self._context = context
        self._snapshot = snapshot
        self._on_progress = on_progress
        self._cancelled = threading.Event()
        self.may_go_deep = threading.Event()
        """Until it is set, only a first screen is read: the first paint comes first."""
        self.wanted = 0
        """The file that the reader is at. Loading goes on from there."""

    def read(self, subject: Subject) -> None:
        self.cancel()
        self._cancelled, self.wanted = threading.Event(), 0
        subject.complete = False
        self._background.run(partial(self._read, subject, self._cancelled))

    def cancel(self) -> None:
        self._cancelled.set()

    def _read(self, subject: Subject, cancelled: threading.Event) -> None:
        def post(update: Callable[[], None]) -> None:
            def apply() -> None:
                if not cancelled.is_set():
                    update()
                    self._on_progress(subject)

            self._background.post(apply)

        try:
            preview = subject.preview or self._open(subject, post)
            self.may_go_deep.wait()
            assessment = None
            if subject.plan and not cancelled.is_set():
                assessment = self._verdicts.assess(subject.plan)
                post(partial(_take_assessment, subject, assessment))
            if subject.entry and not cancelled.is_set():
                post(partial(setattr, subject, "outlook", self._outlook(subject.entry)))
            post(partial(subject.take_comments, self._comments(subject, preview)))
            self._load_all(subject.revision.files if subject.revision else [], cancelled, post)
            self._load_all(preview.files, cancelled, post)
            if cancelled.is_set():
                return
            signals = self._signals(subject, preview, assessment)
            post(partial(_finish, subject, preview, signals))
        except Exception as error:
            post(partial(_fail, subject, coded(error)))

    def _open(self, subject: Subject, post: Callable[[Callable[[], None]], None]) -> Preview:
        report, workspace = None, self._workspaces[subject.about.root]
        if isinstance(subject.about, Standing):
            plan = subject.about
            preview = workspace.head_start.preview_of(plan) or preview_of(workspace.store, plan)
            self._open_revision(subject, revision_of(workspace.store, plan))
        else:
            preview, report, subject.amendments = account_of(workspace.store, subject.about)
        preview.load_first_screen()
        stream = Stream(preview.files, self._context)
        fingerprints = [file.fingerprint for file in preview.files]
        marked = workspace.store.marks.viewed_among(fingerprints)
        for section, fingerprint in zip(stream.sections, fingerprints, strict=True):
            section.marked = fingerprint in marked
        known = self._verdicts.known(subject.plan) if subject.plan else None
        post(partial(_take_preview, subject, preview, stream, report, known))
        return preview

    def _open_revision(self, subject: Subject, revision: Revision | None) -> None:
        """None of this is drawn before the preview has been posted."""
        subject.revision = revision
        if revision and revision.files:
            Preview("", "", files=revision.files).load_first_screen()
            subject.revision_stream = Stream(revision.files, self._context)

    def _comments(self, subject: Subject, preview: Preview) -> list[Comment]:
        from axiom_tui.review.feedback.comments import (  # after the first paint
            comments_on,
            review_behind,
        )

        store = self._workspaces[subject.about.root].store
        return comments_on(store, review_behind(store, subject.about), preview.files)

    def _outlook(self, entry: Entry) -> "Outlook | None":
        from axiom_tui.review.undo.preview import outlook_of  # after the first paint

        history = [each for each in self._snapshot().history or () if each.root is entry.root]
        return outlook_of(self._workspaces[entry.root].store, history, entry)

    def _signals(
        self, subject: Subject, preview: Preview, assessment: Assessment | None
    ) -> list[Signal]:
        from axiom_tui.review.signals.collect import signals_of  # after the first paint
        from axiom_tui.review.signals.files import overlap_signals  # after the first paint

        if assessment is None or subject.plan is None:
            return []
        if subject.content_signals is None:
            subject.content_signals = signals_of(preview)
        overlaps = overlap_signals(subject.plan, self._snapshot().plans)
        return [*assessment.signals, *subject.content_signals, *overlaps]

    def _load_all(
        self,
        files: list[FileChange],
        cancelled: threading.Event,
        post: Callable[[Callable[[], None]], None],
    ) -> None:
        updated_at = time.monotonic()
        for next_in_order in files:
            for file in [*files[max(self.wanted - 2, 0) : self.wanted + 10], next_in_order]:
                if cancelled.is_set():
                    return
                file.load()
            if time.monotonic() - updated_at > _SECONDS_BETWEEN_UPDATES:
                updated_at = time.monotonic()
                post(lambda: None)


def _take_preview(
    subject: Subject,
    preview: Preview,
    stream: Stream,
    report: CheckReport | None,
    assessment: Assessment | None,
) -> None:
    stream.bookmark = subject.stream.bookmark
    if subject.made_of:
        stream.follow_on_from(subject.made_of)
    subject.preview, subject.stream, subject.report = preview, stream, report
    subject.made_of, subject.shows_revision = None, subject.revision_stream is not None
    if assessment:
        _take_assessment(subject, assessment)
    subject.opened.set()


def _take_assessment(subject: Subject, assessment: Assessment) -> None:
    subject.report, subject.obstacle = assessment.report, assessment.obstacle
    subject.assessed = True


def _finish(subject: Subject, preview: Preview, signals: list[Signal]) -> None:
    subject.signals = signals
    unseen = [file.path for file in preview.changes if file.missing]
    if unseen and subject.plan and not subject.obstacle:
        message = f"{unseen[0]} changed while it was being read. Ask the agent to seal it again."
        subject.obstacle = AxiomError(Code.PREIMAGE_CHANGED, message)
    subject.complete = True


def _fail(subject: Subject, error: AxiomError) -> None:
    subject.obstacle = error
    subject.opened.set()
    subject.complete = True
