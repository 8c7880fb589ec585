"""The dialogs that show an undo: to confirm it, or to say what is in its way."""

from collections.abc import Awaitable, Callable

from textual import events

from axiom_tui.model.wording import count, some
from axiom_tui.review.undo.preview import UndoPreview
from axiom_tui.ui.dialogs.confirm import Confirm
from axiom_tui.ui.dialogs.diff import diff_pane
from axiom_tui.ui.dialogs.notice import Choice, Option
from axiom_tui.ui.diff.pane import DiffPane
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import Paragraph, say

FORCE_KEY = "!"
_MOST_NAMED = 40


class ConfirmUndo(Confirm):
    """`then` gets the digest, and the reason that was typed after its start."""

    def __init__(
        self,
        ui: UiContext,
        title: str,
        undo: UndoPreview,
        verb: str,
        then: Callable[[str, str], Awaitable[None]],
        force: Option | None = None,
    ) -> None:
        self._reason = ""
        self._force = force
        files = count(len(undo.changes), "file")
        remarks = [
            *([say(undo.wipes, "bad", lead="! ")] if undo.wipes else []),
            say(f"This changes {files}. A copy of all that it replaces is kept."),
            say("For the record, say why after the digest's characters and a space.", "muted"),
        ]
        preamble = [say(undo.overtaken, "warning", lead="! ")] if undo.overtaken else []
        if undo.taken[1:]:
            names = some(undo.taken, _MOST_NAMED)
            preamble.append(say(f"{count(len(undo.taken), 'change')} in one step: {names}."))
        pane = _diff_pane(ui, undo, preamble)
        staying = [each for each in pane.stream.sections if each.file.role == "drift"]
        if staying and not undo.wipes:  # in red and green, they would look like a part of the undo
            for section in staying:
                section.folded = True
            pane.lay_out()
            key = ui.keys.label("more_context")
            remarks.insert(
                0, say(f"Later edits (~) stay as they are, and are folded. {key} unfolds one.")
            )
        digest = undo.preview.digest
        super().__init__(
            ui, title, pane, digest, verb, lambda _: then(digest, self._reason), remarks
        )
        if force:
            hunks, forcing = f"{ui.keys.label('next_hunk')} next hunk", f"{force.key} {force.words}"
            self.say_keys(" ─ ".join(["↑ ↓ PgDn scroll", hunks, forcing, "Esc cancels"]))

    async def take_key(self, event: events.Key) -> None:
        """Once something is typed, the key for force is a part of the reason."""
        if self._force and event.character == self._force.key and not self.field.value:
            await self.close()
            await self._force.go()
        else:
            await super().take_key(event)

    async def submit(self, text: str) -> None:
        typed, _, reason = text.partition(" ")
        self._reason = reason.strip()
        await super().submit(typed)
        if self._reason and self.app.screen is self:  # no match: only the digest is typed anew
            self.field.value = f" {self._reason}"
            self.field.cursor_position = 0


def blocked_undo(ui: UiContext, undo: UndoPreview, options: list[Option]) -> Choice:
    words = undo.overtaken if undo.conflicts else str(undo.blocker)
    pane = _diff_pane(ui, undo, [say(words, "bad", lead="✗ ")])
    return Choice(ui, undo.preview.name, pane, options)


def _diff_pane(ui: UiContext, undo: UndoPreview, preamble: list[Paragraph]) -> DiffPane:
    warnings = [say(remark, "warning", lead="! ") for remark in undo.remarks]
    return diff_pane(ui, undo.preview.files, preamble + warnings)
