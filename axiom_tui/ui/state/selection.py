"""What the files, diff and checks panes are about: a plan, or an entry of the journal."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from axiom_tui.model.assessment import Signal, Signer
from axiom_tui.model.change import Amendment
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.feedback import Comment
from axiom_tui.model.operation import Operation
from axiom_tui.model.verify_run import VerifyResult
from axiom_tui.review.preview.interdiff import Revision
from axiom_tui.review.preview.preview import Preview
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.ui.diff.stream import Stream

if TYPE_CHECKING:
    from axiom_tui.model.report import CheckReport
    from axiom_tui.review.undo.preview import UndoStatus


class Selection:
    """It fills in by stages. Only the event loop changes what is shown of it."""

    def __init__(self, about: PlanState | Operation) -> None:
        self.about = about
        self.preview: Preview | None = None
        self.stream = Stream([], context=0)
        self.previous: Stream | None = None
        """The diff that this one grew out of, by the reviewer's step or the agent's."""
        self.revision: Revision | None = None
        self.revision_stream: Stream | None = None
        self.shows_revision = False
        self.is_seen = False
        self.amendments: list[Amendment] = about.amendments if isinstance(about, PlanState) else []
        self.comments: list[Comment] = []
        self.report: CheckReport | None = None
        self.blocker: AxiomError | None = None
        self.undo_status: UndoStatus | None = None
        self.result: VerifyResult | None = None
        """Of the verify command."""
        self.signals: list[Signal] = []
        self.signers: list[Signer] = []
        self.content_signals: list[Signal] | None = None
        """The part of the signals that is slow to find and cannot change."""
        self.opened = asyncio.Event()
        """Set once there is something to show."""
        self.assessed = isinstance(about, Operation)
        """Until then, a blocker may yet appear above the diff and push lines off the screen."""
        self.complete = False
        """Whether every file is loaded and the checks are up to date."""

    @property
    def plan(self) -> PlanState | None:
        return self.about if isinstance(self.about, PlanState) else None

    @property
    def entry(self) -> Operation | None:
        return self.about if isinstance(self.about, Operation) else None

    @property
    def shown(self) -> Stream:
        return self.revision_stream if self.shows_revision and self.revision_stream else self.stream

    def take_comments(self, comments: list[Comment]) -> None:
        self.comments = comments
        self.stream.hang(comments)
        if self.revision_stream:  # its old side is the earlier plan, not the file
            self.revision_stream.hang([each for each in comments if each.side == "new"])

    def remark_on_checks(self) -> str:
        """What the checks pane says when it has nothing to list."""
        if self.report:
            when = " at the decision" if self.entry else ""
            return f"No findings{when} (profile: {self.report.profile})."
        if self.plan and self.plan.undo:
            return "An undo restores old bytes, so no check runs on it."
        if self.plan and self.plan.state in ("approved", "diverged"):
            return "The checks run before an approval, and that is past."
        if not self.complete:
            return "Checking…"
        return "No report was kept for this entry." if self.entry else "The checks did not run."
