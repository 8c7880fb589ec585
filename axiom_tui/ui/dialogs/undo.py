"""The dialogs that show an undo: to confirm it, or to say what is in its way."""

from collections.abc import Awaitable, Callable
from functools import partial

from axiom_tui.model.wording import count, some
from axiom_tui.review.undo.plan import Strategy
from axiom_tui.review.undo.preview import Offer
from axiom_tui.ui.dialogs.confirm import Confirm
from axiom_tui.ui.dialogs.notice import Choice, Way, diff_pane
from axiom_tui.ui.diff.pane import DiffPane
from axiom_tui.ui.widgets.context import Look
from axiom_tui.ui.widgets.paragraphs import Paragraph, say

# Neither is a hex digit, which may have been typed ahead for a confirmation.
_KEYS: dict[Strategy, tuple[str, str]] = {"merge": ("m", "merges"), "force": ("F", "forces")}
_MOST_NAMED = 40


class ConfirmUndo(Confirm):
    """`then` gets the digest, and the reason that was typed after its start."""

    def __init__(
        self,
        look: Look,
        title: str,
        offer: Offer,
        verb: str,
        then: Callable[[str, str], Awaitable[None]],
    ) -> None:
        self._reason = ""
        files = count(len(offer.changes), "file")
        remarks = [
            say(f"This changes {files}. A copy of all that it replaces is kept."),
            say("For the record, say why after the digest's characters and a space.", "muted"),
        ]
        preamble = []
        if offer.taken[1:]:
            names = some(offer.taken, _MOST_NAMED)
            preamble.append(say(f"{count(len(offer.taken), 'change')} in one step: {names}."))
        pane = _diff_pane(look, offer, preamble)
        digest = offer.preview.digest
        super().__init__(
            look, title, pane, digest, verb, lambda _: then(digest, self._reason), remarks
        )

    async def submit(self, text: str) -> None:
        typed, _, reason = text.partition(" ")
        self._reason = reason.strip()
        await super().submit(typed)
        if self._reason and self.app.screen is self:  # no match: only the digest is typed anew
            self.field.value = f" {self._reason}"
            self.field.cursor_position = 0


def blocked_undo(
    look: Look,
    title: str,
    offer: Offer,
    strategies: list[Strategy],
    retry: Callable[[Strategy], Awaitable[None]],
) -> Choice:
    ways = [Way(*_KEYS[each], partial(retry, each)) for each in strategies]
    obstacle = say(str(offer.obstacle), "bad", lead="✗ ")
    return Choice(look, title, _diff_pane(look, offer, [obstacle]), ways)


def _diff_pane(look: Look, offer: Offer, preamble: list[Paragraph]) -> DiffPane:
    warnings = [say(remark, "warning", lead="! ") for remark in offer.remarks]
    return diff_pane(look, offer.preview.files, preamble + warnings)
