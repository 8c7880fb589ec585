"""The dialog in which a plan is rejected."""

from collections.abc import Awaitable, Callable, Sequence

from textual import events

from axiom_tui.diff.visible import visible
from axiom_tui.model.assessment import Signal
from axiom_tui.model.report import CheckReport
from axiom_tui.model.verify_run import VerifyRun
from axiom_tui.model.wording import count
from axiom_tui.review.history.descriptions import place_of, why_it_fails
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.ui.dialogs.prompt import Field
from axiom_tui.ui.dialogs.question import InputDialog
from axiom_tui.ui.state.selection import Selection
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import BLANK, say

NEEDS_A_REASON = "A rejection needs a reason. To give none, dismiss the plan."

_MISTAKES = ("syntax-error", "test-deleted", "test-skipped", "assertions-removed")
_MOST_SIGNALS = 3


def suggested_reason(report: CheckReport | None, signals: Sequence[Signal]) -> str:
    """The failing findings, or else the signals that point to a mistake of the agent's."""
    mistakes = [each for each in signals if each.kind in _MISTAKES][:_MOST_SIGNALS]
    by_signals = " ".join(f"{place_of(each)}: {each.message}" for each in mistakes)
    return why_it_fails(report) or by_signals


class RejectionDialog(InputDialog):
    """`then` gets the reason, and the verify run if that is to go along."""

    def __init__(
        self,
        ui: UiContext,
        selection: Selection,
        plan: PlanState,
        report: CheckReport | None,
        draft: str,
        then: Callable[[str, VerifyRun | None], Awaitable[None]],
    ) -> None:
        body = [say("Say why. The reason goes on record, for the agent and for later.")]
        if plan.work and plan.work.is_held:
            body.append(say("The edit is put back.", "muted"))
        elif plan.work:
            body.append(say("The files stay as they are, for the agent to revise.", "muted"))
        if selection.comments:
            comments = count(len(selection.comments), "comment")
            body.append(say(f"The agent gets {comments} too.", "accent"))
        suggestion = "" if draft else visible(suggested_reason(report, selection.signals))
        if suggestion:  # the field shows only the end of it
            body[0] = say("Enter sends this as the reason. Type to replace it, or → to add to it.")
            body += [BLANK, say(suggestion, "bad", "✗ ")]
        super().__init__(ui, f"Reject {plan.label}", body, "Enter rejects ─ Esc cancels")
        self.field = Field(draft or suggestion, is_suggestion=bool(suggestion))
        self._then = then
        self._has_comments = bool(selection.comments)
        result = selection.result
        self._run = result.run if result and result.run.digest == selection.about.digest else None
        self._sends_the_run = bool(result and result.holds and result.run.status != "passed")
        self._prompt()

    async def take_key(self, event: events.Key) -> None:
        if event.key == "tab" and self._run:
            self._sends_the_run = not self._sends_the_run
            self._prompt()
        else:
            await super().take_key(event)

    async def submit(self, text: str) -> None:
        reason = text or self._stand_in()
        if not reason:
            self._prompt(mistaken=True)
            return
        await self.close()
        await self._then(reason, self._run if self._sends_the_run else None)

    def _stand_in(self) -> str:
        if self._has_comments:
            return "See the comments."
        return "See the verify run." if self._sends_the_run else ""

    def _prompt(self, mistaken: bool = False) -> None:
        foot = []
        if self._sends_the_run:
            foot.append(say("The agent gets the verify run. Tab holds it back.", "accent", "● "))
        elif self._run:
            foot.append(say("The agent does not get the verify run. Tab sends it.", "muted", "○ "))
        self.set_foot([*foot, say(NEEDS_A_REASON, "bad")] if mistaken else foot)
