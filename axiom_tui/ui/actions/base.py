"""What every group of actions works with."""

from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.ui.actions.tasks import Tasks
from axiom_tui.ui.controller import Controller


class Actions:
    def __init__(self, controller: Controller, tasks: Tasks) -> None:
        self._controller = controller
        self._tasks = tasks
        self._app = controller.app
        self._ui = controller.ui
        self._view = controller.view
        self._diff = controller.view.diff
        self._tell = controller.view.footer.tell

    def _selected_plan(self) -> PlanState | None:
        """If there is none, the footer says why."""
        plan = self._controller.selection.plan if self._controller.selection else None
        if plan is None:
            self._tell(self._why_no_plan())
        return plan

    def _why_no_plan(self) -> str:
        if self._controller.snapshot.error:
            return "Nothing can be decided until the store can be read."
        if not self._controller.snapshot.plans:
            return "No plan waits."
        return f"Select a plan first: {self._ui.keys.label('focus_plans')} goes to the plans."
