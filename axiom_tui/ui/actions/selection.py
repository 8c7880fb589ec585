"""The plan that a key is about."""

from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.ui.controller import Controller


def selected_plan(controller: Controller) -> PlanState | None:
    """If there is none, the footer says why."""
    plan = controller.selection.plan if controller.selection else None
    if plan is None:
        controller.view.footer.tell(why_no_plan(controller))
    return plan


def why_no_plan(controller: Controller) -> str:
    if controller.snapshot.error:
        return "Nothing can be decided until the store can be read."
    if not controller.snapshot.plans:
        return "No plan waits."
    return f"Select a plan first: {controller.ui.keys.label('focus_plans')} goes to the plans."
