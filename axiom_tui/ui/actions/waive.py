"""Waiving a finding, and ending a waiver."""

from functools import partial

from axiom_tui.engine.checks.findings import why_not_waivable
from axiom_tui.engine.write.context import Progress
from axiom_tui.model.report import Finding
from axiom_tui.review.policy.waivers import end_waiver, named, waive
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.dialogs.notice import Notice
from axiom_tui.ui.dialogs.waiver import WaiverDialog
from axiom_tui.ui.panes.checks import advice_paragraph
from axiom_tui.ui.widgets.paragraphs import BLANK, say


class WaiveActions(Actions):
    async def do_waive(self) -> None:
        selection, plan = self._controller.selection, self._selected_plan()
        if selection and plan:
            checked = self._controller.completed(selection)
            await self._tasks.wait(f"Checking {plan.name}", checked, partial(self._offer, plan))

    async def _offer(self, plan: PlanState, still_current: bool) -> None:
        screen, ui = self._view, self._ui
        finding = screen.checks.selected if still_current else None
        if not isinstance(finding, Finding):
            screen.footer.tell(
                "No finding is selected. A signal only advises, and needs no waiver."
            )
        elif finding.waiver and screen.focus_name != "checks":
            key = ui.keys.label("focus_checks")
            screen.footer.tell(f"That is waived. To end a waiver, select it in the checks ({key}).")
        elif finding.waiver:
            await self._end(plan, finding)
        elif blocker := why_not_waivable(finding):
            body = [advice_paragraph(finding), BLANK, say(blocker)]
            await screen.app.push_screen(Notice(ui, "This cannot be waived", body))
        else:
            then = partial(self._waive, plan, finding)
            await screen.app.push_screen(WaiverDialog(ui, finding, then))

    async def _waive(self, plan: PlanState, finding: Finding, reason: str, permanent: bool) -> None:
        project = self._controller.project_of(plan)

        def work(_: Progress) -> None:
            waive(project.store, plan, finding, project.actor("tui"), reason, permanent)

        await self._tasks.decide("Waiving", work, f"Waived {named(finding)}.")

    async def _end(self, plan: PlanState, finding: Finding) -> None:
        project = self._controller.project_of(plan)

        def work(_: Progress) -> None:
            end_waiver(project.store, plan, finding, project.actor("tui"))

        await self._tasks.decide("Ending the waiver", work, f"{named(finding)} counts again.")
