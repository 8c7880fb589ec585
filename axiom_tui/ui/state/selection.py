"""What the files, diff and checks panes are about: a plan, or an entry of the journal."""

import asyncio
from typing import TYPE_CHECKING

from axiom_tui.model.change import Amendment
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.feedback import Comment
from axiom_tui.model.operation import Operation
from axiom_tui.model.report import CheckReport, Signal
from axiom_tui.model.verify_run import VerifyResult
from axiom_tui.model.wording import some
from axiom_tui.review.history.descriptions import (
    amendments_in_words,
    intent_of,
    story_of,
    warning_of,
)
from axiom_tui.review.preview.interdiff import Revision
from axiom_tui.review.preview.preview import Preview
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.ui.diff.stream import Stream
from axiom_tui.ui.keymap import Keymap
from axiom_tui.ui.widgets.paragraphs import BLANK, Paragraph, comment_paragraph, quote, say

if TYPE_CHECKING:
    from axiom_tui.review.undo.preview import UndoStatus


class Selection:
    """It fills in by stages. Only the event loop changes what is shown of it."""

    def __init__(self, about: PlanState | Operation) -> None:
        self.about = about
        self.preview: Preview | None = None
        self.stream = Stream([], context=0)
        self.previous: Stream | None = None
        """The diff of the plan that the reviewer has just amended into this one."""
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

    def preamble(self, keys: Keymap) -> list[Paragraph]:
        """What stands above the first file."""
        paragraphs = []
        if self.blocker and self.plan and self.plan.state == "approved":
            paragraphs.append(say(self.blocker.message, "accent", lead="◐ "))
        elif self.blocker and (drifted := self._drifted()):
            way_on = f"{keys.label('merge')} merges it onto today's files."
            words = f"{some(drifted)} changed after this plan was sealed. {way_on}"
            paragraphs.append(say(words, "bad", lead="✗ "))
        elif self.blocker:
            paragraphs.append(say(self.blocker.message, "bad", lead="✗ "))
        if self.entry:
            paragraphs += _story(self.entry, keys)
        if self.undo_status:
            paragraphs.append(
                say(self.undo_status.sentence, "warning" if self.undo_status.blocker else "good")
            )
        if self.preview is None:
            return paragraphs or [say("Reading…", "muted")]
        paragraphs += self._about_the_revision(keys)
        if words := " ".join(amendments_in_words(self.amendments)):
            way_back = f" {keys.label('unamend')} takes the last step back." if self.plan else ""
            paragraphs.append(say(words + way_back, "warning", lead="± "))
        if self.preview.intent:
            paragraphs += quote(self.preview.intent)
        elif self.preview.files:
            paragraphs.append(say(intent_of(self.preview), "muted"))
        paths = {file.path for file in self.preview.changes}
        strays = [each for each in self.comments if each.path not in paths]
        return [*paragraphs, *(comment_paragraph(each, with_path=True) for each in strays), BLANK]

    def _drifted(self) -> list[str]:
        """The files that stand in the way, if a merge is all that it takes."""
        plan, blocker = self.plan, self.blocker
        can_merge = plan and plan.state == "stale" and not plan.undo
        return blocker.details.get("drifted", []) if blocker and can_merge else []

    def _about_the_revision(self, keys: Keymap) -> list[Paragraph]:
        if self.revision is None:
            return []
        rejected = self.revision.earlier.state == "rejected"
        earlier = f"the version that you {'rejected' if rejected else 'last saw'}"
        key = keys.label("toggle_revision")
        if not self.revision.files:
            words = f"It writes the same as {earlier}."
        elif self.shows_revision:
            words = f"Only what changed since {earlier}. {key} shows the whole plan."
        else:
            words = f"The whole plan. {key} shows only what changed since {earlier}."
        return [say(words, "accent", lead="Δ ")]

    def remark_on_checks(self) -> str:
        """What the checks pane says when it has nothing to list."""
        if self.report:
            when = " at the decision" if self.entry else ""
            return f"No findings under the profile {self.report.profile}{when}."
        if self.plan and self.plan.undo:
            return "An undo restores old bytes, so no check runs on it."
        if self.plan and self.plan.state in ("approved", "diverged"):
            return "The checks run before an approval, and that is past."
        if not self.complete:
            return "Checking…"
        return "No report was kept for this entry." if self.entry else "The checks did not run."


def _story(entry: Operation, keys: Keymap) -> list[Paragraph]:
    warning = warning_of(entry)
    paragraphs = [say(warning, "bad", lead="! ")] if warning else []
    paragraphs += [say(line) for line in story_of(entry)]
    if entry.event in ("rejected", "dismissed"):
        paragraphs.append(
            say(f"Nothing below was written. {keys.label('reopen')} reopens it.", "muted")
        )
    return paragraphs
