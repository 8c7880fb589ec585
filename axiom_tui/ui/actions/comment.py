"""Comments on lines. They go to the agent with the decision."""

from functools import partial
from typing import Literal

from axiom_tui.engine.write.context import Progress
from axiom_tui.model.feedback import Comment
from axiom_tui.model.wording import count
from axiom_tui.review.feedback.comments import as_markdown, comments_on, quote_of, save_comment
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.actions.tasks import Tasks
from axiom_tui.ui.controller import Controller
from axiom_tui.ui.dialogs.question import Question
from axiom_tui.ui.diff.section import Section
from axiom_tui.ui.widgets.paragraphs import BLANK, comment_paragraph, quote, say

_MOST_SHOWN_LINES = 6
_HOW_TO_DELETE = "To delete it, save it empty."
_WHEN_IT_GOES = "The agent gets it with your decision."


class CommentActions(Actions):
    def __init__(self, controller: Controller, tasks: Tasks) -> None:
        super().__init__(controller, tasks)
        self._unsaved = ""

    async def do_comment(self) -> None:
        plan = self._selected_plan()
        comment = self._comment_here() if plan else None
        if plan is None or comment is None:
            return
        lines = comment.quote.split("\n")[:_MOST_SHOWN_LINES]
        body = [*quote("\n".join(lines)), BLANK] if comment.quote.strip() else []
        advice = _HOW_TO_DELETE if comment.id else _WHEN_IT_GOES
        body.append(say(advice, "muted"))
        title, then = f"Comment on {comment.place}", partial(self._save, plan, comment)
        draft = comment.text or self._unsaved
        await self._app.push_screen(Question(self._ui, title, body, "saves", str, then, draft))

    def do_copy_comments(self) -> None:
        comments = self._controller.selection.comments if self._controller.selection else []
        if comments:
            self._diff.app.copy_to_clipboard(as_markdown(comments) + "\n")
            self._tell(f"Copied {count(len(comments), 'comment')}.")
        else:
            self._tell("There is no comment to copy.")

    async def _save(self, plan: PlanState, comment: Comment, text: str) -> None:
        if text == comment.text:
            return
        self._unsaved = text  # offered again if saving fails

        selection, store = self._controller.selection, self._controller.project_of(plan).store
        files = selection.preview.files if selection and selection.preview else []

        def work(_: Progress) -> list[Comment]:
            return comments_on(store, save_comment(store, plan, comment._replace(text=text)), files)

        async def show(comments: list[Comment]) -> None:
            self._unsaved, self._diff.selection_start = "", None
            if selection and selection is self._controller.selection:
                self._controller.show_comments(selection, comments)

        await self._tasks.write("Saving the comment", work, show)

    def _comment_here(self) -> Comment | None:
        """The comment that hangs under the cursor, else a new one."""
        diff, selection = self._diff, self._controller.selection
        index, offset = diff.stream.locate(diff.cursor)
        section = diff.section
        if selection is None or section is None or section.file.role != "change":
            self._tell("Put the cursor on a line of the plan first.")
            return None
        if index < 0:
            here = diff.stream.preamble[offset]
            strays = (
                each
                for each in selection.comments
                if comment_paragraph(each, with_path=True) == here
            )
            return next(strays, None) or _about(section, [])
        if diff.selection_start is None and (existing := section.comments_at(offset)):
            return existing[0]
        start = diff.stream.start_of(index)
        offsets = [row - start for row in diff.selection if 0 <= row - start < len(section)]
        comment = _about(section, offsets)
        if comment.side == "old" and selection.shows_revision:
            return comment._replace(first=0, last=0)  # those lines are in no file
        return comment


def _about(section: Section, offsets: list[int]) -> Comment:
    """About the new lines among these rows; if there are none, the old; else the file."""
    rows = [row for row in map(section.row_at, offsets) if row and row.kind != "hunk"]
    new = [row.new for row in rows if row.new is not None]
    indexes = new or [row.old for row in rows if row.old is not None]
    name: Literal["old", "new"] = "old" if indexes and not new else "new"
    if section.diff is None or not indexes:
        return Comment(section.file.path, name, 0, 0, "", "")
    side = section.diff.new if new else section.diff.old
    first, last = side.line_of(indexes[0]), side.line_of(indexes[-1])
    return Comment(section.file.path, name, first, last, quote_of(side, first, last), "")
