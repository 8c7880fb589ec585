"""Keeping unreviewed work still while it is read, and choosing how agents are reviewed."""

from textual.timer import Timer

from axiom_tui.engine.write.context import Progress
from axiom_tui.model.turn import ReviewMode
from axiom_tui.store.review_mode import set_review_mode
from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.actions.tasks import Tasks
from axiom_tui.ui.controller import Controller
from axiom_tui.ui.dialogs.notice import Choice, Option
from axiom_tui.ui.widgets.paragraphs import BLANK, say

# After so long without a key, nobody is reading, and the entry follows the agent again.
_READING_SECONDS = 30
_MODES: dict[ReviewMode, str] = {
    "edit": "It waits for you before it is written.",
    "turn": (
        "Edits are written at once, unless they fail a check or touch a protected file. "
        "The agent waits for you when its turn ends."
    ),
}


class WorkActions(Actions):
    def __init__(self, controller: Controller, tasks: Tasks) -> None:
        super().__init__(controller, tasks)
        self._unpinning: Timer | None = None

    def pin_the_selection(self) -> None:
        """A key shows that someone is reading, so the agent's writes must not move the diff."""
        plan = self._controller.selection.plan if self._controller.selection else None
        monitor = self._controller.monitor
        monitor.pin(plan if plan and not plan.is_sent_back else None)
        if self._unpinning:
            self._unpinning.stop()
        if plan and (plan.work or plan.workspace):
            self._unpinning = self._view.set_timer(_READING_SECONDS, lambda: monitor.pin(None))

    async def do_review_mode(self) -> None:
        now = self._controller.snapshot.mode
        other: ReviewMode = "edit" if now == "turn" else "turn"

        def work(_: Progress) -> None:
            for project in self._controller.projects.values():
                set_review_mode(project.store.data, other)

        async def switch() -> None:
            await self._tasks.decide("Switching", work, f"You now review each {other}.")

        body = [
            say(f"You review each {now}. {_MODES[now]}", "muted"),
            BLANK,
            say(f"You would review each {other}. {_MODES[other]}"),
        ]
        options = [Option("y", "switches", switch)]
        await self._app.push_screen(
            Choice(self._ui, f"Review each {other}?", body, options, "accent")
        )
