"""Approving automatically. It lives in the app, and so ends with it."""

import asyncio
import math
from functools import partial

from textual.timer import Timer

from axiom_tui.review.edit.auto_approve import Allowance, allowance_from, approve_automatically
from axiom_tui.review.state.plan_state import Standing
from axiom_tui.ui.controller import Desk
from axiom_tui.ui.dialogs.question import Question
from axiom_tui.ui.widgets.paragraphs import BLANK, say

_TICK_SECONDS = 1.0
_GLOB_CELLS = 20


class Allowing:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._allowance: Allowance | None = None
        self._timer: Timer | None = None
        self._tried: dict[str, Standing] = {}
        self._trying: Standing | None = None
        self._approved: Standing | None = None
        desk.on_snapshot = self._go_on
        desk.is_automatic = self._is_automatic

    async def do_auto_approve(self) -> None:
        if self._allowance:
            self._stop()
            return
        body = [
            say(
                "For a while, approve every new plan that passes its checks, raises no signal and "
                "stays within some paths. A plan whose agent is waiting now counts as new. "
                "The journal lists them all for you to read afterwards."
            ),
            BLANK,
            say("Give the time, then the paths, such as: 15m src/** tests/**", "strong"),
        ]
        title, screen = "Approve automatically", self._desk.screen
        dialog = Question(self._desk.look, title, body, "starts", allowance_from, self._start)
        await screen.app.push_screen(dialog)

    async def _start(self, allowance: Allowance) -> None:
        self._allowance, self._tried = allowance, {}
        self._timer = self._desk.screen.set_interval(_TICK_SECONDS, self._go_on)
        self._go_on()

    def _stop(self) -> None:
        self._allowance = None
        if self._timer:
            self._timer.stop()
        self._desk.screen.header.show_automatic("")
        self._desk.screen.footer.tell("Automatic approval has ended.")
        self._desk.call_the_reviewer()

    def _go_on(self) -> None:
        desk, allowance = self._desk, self._allowance
        if allowance is None:
            return
        if not allowance.seconds_left:
            self._stop()
            return
        desk.screen.header.show_automatic(_words(allowance))
        due = [plan for plan in desk.snapshot.plans if self._is_due(plan)]
        if due and self._trying is None:
            self._trying = plan = min(due, key=lambda each: each.sealed_at)
            self._tried[plan.key] = plan
            inbox, workspace = desk.snapshot.plans, desk.workspace_of(plan)
            work = partial(approve_automatically, workspace, plan, inbox, allowance)
            future = desk.background.run(work, must_finish=True)
            future.add_done_callback(partial(self._on_tried, plan))

    def _is_automatic(self, plan: Standing) -> bool:
        taken = [each.key for each in (self._trying, self._approved) if each]
        return (self._allowance is not None and plan.key in taken) or self._is_due(plan)

    def _is_due(self, plan: Standing) -> bool:
        desk = self._desk
        if self._allowance is None or self._tried.get(plan.key) is plan:
            return False
        in_a_dialog = not desk.screen.is_active and desk.subject and desk.subject.plan is plan
        return not in_a_dialog and self._allowance.covers(plan, plan.key in desk.snapshot.awaited)

    def _on_tried(self, plan: Standing, outcome: asyncio.Future[bool]) -> None:
        self._trying = None
        if not outcome.exception() and outcome.result():
            self._approved = plan  # the inbox shows it for a moment longer
            self._desk.screen.footer.tell(f"Approved {plan.name} automatically.", "good")
        else:
            self._desk.call_the_reviewer()
        self._go_on()


def _words(allowance: Allowance) -> str:
    globs = " ".join(allowance.globs)
    paths = globs if len(globs) <= _GLOB_CELLS else f"{globs[: _GLOB_CELLS - 1]}…"
    return f"auto {math.ceil(allowance.seconds_left / 60)} min: {paths}"
