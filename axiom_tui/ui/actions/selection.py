"""The plan that a key is about."""

from axiom_tui.review.state.plan_state import Standing
from axiom_tui.ui.controller import Desk


def selected_plan(desk: Desk) -> Standing | None:
    """If there is none, the footer says why."""
    plan = desk.subject.plan if desk.subject else None
    if plan is None:
        desk.screen.footer.tell(why_no_plan(desk))
    return plan


def why_no_plan(desk: Desk) -> str:
    if desk.snapshot.trouble:
        return "Nothing can be decided until the store can be read."
    if not desk.snapshot.plans:
        return "No plan waits."
    return f"Select a plan first: {desk.look.keys.label('focus_plans')} goes to the plans."
