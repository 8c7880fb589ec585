"""Waiving a finding, and ending a waiver."""

from functools import partial

from axiom_tui.engine.checks.findings import why_not_waivable
from axiom_tui.engine.write.context import Progress
from axiom_tui.model.report import Finding
from axiom_tui.review.policy.waivers import end_waiver, named, waive
from axiom_tui.review.state.plan_state import Standing
from axiom_tui.ui.actions.selection import selected_plan
from axiom_tui.ui.actions.tasks import Errands
from axiom_tui.ui.controller import Desk
from axiom_tui.ui.dialogs.notice import Notice
from axiom_tui.ui.dialogs.waiver import WaiverDialog
from axiom_tui.ui.panes.checks import advice_paragraph
from axiom_tui.ui.widgets.paragraphs import BLANK, say


class Waiving:
    def __init__(self, desk: Desk, errands: Errands) -> None:
        self._desk = desk
        self._errands = errands

    async def do_waive(self) -> None:
        subject, plan = self._desk.subject, selected_plan(self._desk)
        if subject and plan:
            checked = self._desk.completed(subject)
            await self._errands.wait(f"Checking {plan.name}", checked, partial(self._offer, plan))

    async def _offer(self, plan: Standing, still_current: bool) -> None:
        screen, look = self._desk.screen, self._desk.look
        finding = screen.checks.selected if still_current else None
        if not isinstance(finding, Finding):
            screen.footer.tell(
                "No finding is selected. A signal only advises, and needs no waiver."
            )
        elif finding.waiver and screen.focus_name != "checks":
            key = look.keys.label("focus_checks")
            screen.footer.tell(f"That is waived. To end a waiver, select it in the checks ({key}).")
        elif finding.waiver:
            await self._end(plan, finding)
        elif objection := why_not_waivable(finding):
            body = [advice_paragraph(finding), BLANK, say(objection)]
            await screen.app.push_screen(Notice(look, "This cannot be waived", body))
        else:
            then = partial(self._waive, plan, finding)
            await screen.app.push_screen(WaiverDialog(look, finding, then))

    async def _waive(self, plan: Standing, finding: Finding, reason: str, standing: bool) -> None:
        workspace = self._desk.workspace_of(plan)

        def work(_: Progress) -> None:
            waive(workspace.store, plan, finding, workspace.actor("tui"), reason, standing)

        await self._errands.decide("Waiving", work, f"Waived {named(finding)}.")

    async def _end(self, plan: Standing, finding: Finding) -> None:
        workspace = self._desk.workspace_of(plan)

        def work(_: Progress) -> None:
            end_waiver(workspace.store, plan, finding, workspace.actor("tui"))

        await self._errands.decide("Ending the waiver", work, f"{named(finding)} counts again.")
