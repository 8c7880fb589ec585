"""Approving automatically. It lives in the app, and so ends with it."""

import asyncio
import math
from functools import partial

from textual.timer import Timer

from axiom_tui.model.wording import shortened
from axiom_tui.review.edit.auto_approve import (
    AutoApproval,
    approve_automatically,
    auto_approval_from,
)
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.actions.tasks import Tasks
from axiom_tui.ui.controller import Controller, InboxShown
from axiom_tui.ui.dialogs.question import Question
from axiom_tui.ui.widgets.paragraphs import BLANK, say

_TICK_SECONDS = 1.0
_GLOB_CELLS = 20


class AutoApproveActions(Actions):
    def __init__(self, controller: Controller, tasks: Tasks) -> None:
        super().__init__(controller, tasks)
        self._auto_approval: AutoApproval | None = None
        self._timer: Timer | None = None
        self._tried: dict[str, tuple[PlanState, int]] = {}
        """With how many guards had ended by then: a plan may have waited only for one."""
        self._trying: PlanState | None = None
        self._approved: PlanState | None = None

    async def do_auto_approve(self) -> None:
        if self._auto_approval:
            self._stop()
            return
        body = [
            say(
                "For a while, approve every new plan that passes its checks, raises no signal and "
                "stays within some paths. A plan whose agent is waiting now counts as new. "
                "They gather in the plans as unreviewed work, for you to read afterwards."
            ),
            BLANK,
            say("Give the time, then the paths, such as: 15m src/** tests/**", "strong"),
        ]
        title, screen = "Approve automatically", self._view
        dialog = Question(self._ui, title, body, "starts", auto_approval_from, self._start)
        await screen.app.push_screen(dialog)

    async def _start(self, auto_approval: AutoApproval) -> None:
        self._auto_approval, self._tried = auto_approval, {}
        self._timer = self._view.set_interval(_TICK_SECONDS, self.approve_next)
        self.approve_next()

    def _stop(self) -> None:
        self._auto_approval, self._controller.automatic = None, set()
        if self._timer:
            self._timer.stop()
        self._view.header.show_automatic("")
        self._tell("Automatic approval has ended.")
        self._controller.post_message(InboxShown(by_reviewer=False))

    def approve_next(self) -> None:
        controller, auto_approval = self._controller, self._auto_approval
        if auto_approval is None:
            return
        if not auto_approval.seconds_left:
            self._stop()
            return
        controller.view.header.show_automatic(_words(auto_approval))
        due = [plan for plan in controller.snapshot.plans if self._is_due(plan)]
        controller.automatic = {plan.key for plan in [*due, self._trying, self._approved] if plan}
        if due and self._trying is None:
            self._trying = plan = min(due, key=lambda each: each.seal_order)
            self._tried[plan.key] = plan, controller.assessments.guards_ended
            inbox, project = controller.snapshot.plans, controller.project_of(plan)
            work = partial(
                approve_automatically, project.without_waiting(), plan, inbox, auto_approval
            )
            future = controller.threads.run(work, must_finish=True)
            future.add_done_callback(partial(self._on_tried, plan))

    def _is_due(self, plan: PlanState) -> bool:
        controller = self._controller
        tried, guards_ended = self._tried.get(plan.key, (None, 0))
        is_tried = tried is plan and guards_ended == controller.assessments.guards_ended
        if self._auto_approval is None or is_tried:
            return False
        if plan.workspace and plan.session in controller.snapshot.working:  # it is half a turn
            return False
        in_a_dialog = (
            not controller.view.is_active
            and controller.selection
            and controller.selection.plan is plan
        )
        return not in_a_dialog and self._auto_approval.covers(
            plan, plan.key in controller.snapshot.awaited
        )

    def _on_tried(self, plan: PlanState, outcome: asyncio.Future[bool]) -> None:
        self._trying = None
        if not outcome.exception() and outcome.result():
            self._approved = plan  # the inbox shows it for a moment longer
            self._tell(f"Approved {plan.name} automatically.", "good")
        else:
            self._controller.post_message(InboxShown(by_reviewer=False))
        self.approve_next()


def _words(auto_approval: AutoApproval) -> str:
    paths = shortened(" ".join(auto_approval.globs), _GLOB_CELLS)
    return f"auto {math.ceil(auto_approval.seconds_left / 60)} min: {paths}"
