"""The dialog that shows a commit's diff and message before it is made."""

from collections.abc import Awaitable, Callable

from textual import events
from textual.message import Message

from axiom_tui.model.wording import count, some
from axiom_tui.review.commit.draft import Draft
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.ui.dialogs.diff import diff_pane
from axiom_tui.ui.dialogs.prompt import Field
from axiom_tui.ui.dialogs.question import InputDialog
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import BLANK, quote, say

_EDITOR_KEY = "ctrl+o"
_MOST_NAMED = 10

WithMessage = Callable[[str], Awaitable[None]]


class CommitDialog(InputDialog):
    """The field holds the message's first line. Both callbacks get the whole message."""

    def __init__(
        self,
        ui: UiContext,
        draft: Draft,
        files: list[FileChange],
        message: str,
        commit: WithMessage,
        edit: WithMessage,
    ) -> None:
        subject, _, self._rest = message.partition("\n")
        remarks = [*map(str, draft.left_out), *draft.warnings]
        preamble = [say(each, "warning", lead="! ") for each in remarks]
        if self._rest.strip():
            preamble += [
                say("The message, below its first line:", "muted"),
                *quote(self._rest.strip()),
            ]
        keys = "↑ ↓ PgDn scroll ─ Enter commits ─ Ctrl-o edits the message ─ Esc cancels"
        super().__init__(ui, f"Commit to {draft.place}", diff_pane(ui, files, preamble), keys)
        self.field = Field(subject, is_suggestion=True)
        self._commit = commit
        self._edit = edit
        self._shown_at: float | None = None
        numbers = some([f"#{each.seq}" for each in draft.writes], _MOST_NAMED)
        approvers = ", ".join(map(str, draft.approvers))
        summary = f"{count(len(draft.files), 'file')} from {numbers}, approved by {approvers}."
        self._summary = [BLANK, say(summary)]
        self.set_foot([*self._summary, say("The first line of the message:", "muted")])

    def on_mount(self) -> None:
        # A message carries the clock that keys are stamped with.
        self._shown_at = Message().time

    async def take_key(self, event: events.Key) -> None:
        if event.key != "escape" and not (self._shown_at and event.time >= self._shown_at):
            return  # it was typed before there was anything to see
        if event.key == _EDITOR_KEY:
            await self.close()
            await self._edit(f"{self.field.value}\n{self._rest}".strip())
        else:
            await super().take_key(event)

    async def submit(self, text: str) -> None:
        if not text:
            self.set_foot([*self._summary, say("The message needs a first line.", "bad")])
            return
        await self.close()
        await self._commit(f"{text}\n{self._rest}".strip())
