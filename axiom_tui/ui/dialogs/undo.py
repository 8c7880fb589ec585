"""The dialogs that show an undo: to confirm it, or to say what is in its way."""

from collections.abc import Awaitable, Callable
from functools import partial

from axiom_tui.model.wording import count, some
from axiom_tui.review.undo.plan import Strategy
from axiom_tui.review.undo.preview import UndoPreview
from axiom_tui.ui.dialogs.confirm import Confirm
from axiom_tui.ui.dialogs.notice import Choice, Option, diff_pane
from axiom_tui.ui.diff.pane import DiffPane
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import Paragraph, say

# Neither is a hex digit, which may have been typed ahead for a confirmation.
_KEYS: dict[Strategy, tuple[str, str]] = {"merge": ("m", "merges"), "force": ("F", "forces")}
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
    ) -> None:
        self._reason = ""
        files = count(len(undo.changes), "file")
        remarks = [
            say(f"This changes {files}. A copy of all that it replaces is kept."),
            say("For the record, say why after the digest's characters and a space.", "muted"),
        ]
        preamble = []
        if undo.taken[1:]:
            names = some(undo.taken, _MOST_NAMED)
            preamble.append(say(f"{count(len(undo.taken), 'change')} in one step: {names}."))
        pane = _diff_pane(ui, undo, preamble)
        digest = undo.preview.digest
        super().__init__(
            ui, title, pane, digest, verb, lambda _: then(digest, self._reason), remarks
        )

    async def submit(self, text: str) -> None:
        typed, _, reason = text.partition(" ")
        self._reason = reason.strip()
        await super().submit(typed)
        if self._reason and self.app.screen is self:  # no match: only the digest is typed anew
            self.field.value = f" {self._reason}"
            self.field.cursor_position = 0


def blocked_undo(
    ui: UiContext,
    title: str,
    undo: UndoPreview,
    strategies: list[Strategy],
    retry: Callable[[Strategy], Awaitable[None]],
) -> Choice:
    options = [Option(*_KEYS[each], partial(retry, each)) for each in strategies]
    blocker = say(str(undo.blocker), "bad", lead="✗ ")
    return Choice(ui, title, _diff_pane(ui, undo, [blocker]), options)


def _diff_pane(ui: UiContext, undo: UndoPreview, preamble: list[Paragraph]) -> DiffPane:
    warnings = [say(remark, "warning", lead="! ") for remark in undo.remarks]
    return diff_pane(ui, undo.preview.files, preamble + warnings)
