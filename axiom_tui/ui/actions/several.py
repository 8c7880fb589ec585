"""Marking several plans, and deciding about them at once."""

from collections.abc import Callable
from functools import partial

from axiom_tui.diff.visible import visible
from axiom_tui.engine.write.context import Progress
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.model.report import CheckReport
from axiom_tui.model.wording import count
from axiom_tui.review.decide import dismiss, reject
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.actions.batch import BatchActions
from axiom_tui.ui.dialogs.notice import Choice, Notice, Option
from axiom_tui.ui.dialogs.question import Question, required
from axiom_tui.ui.dialogs.rejection import NEEDS_A_REASON, suggested_reason
from axiom_tui.ui.widgets.paragraphs import BLANK, Paragraph, say


class SeveralActions(Actions):
    def do_mark_down(self) -> None:
        self._mark_and_step(1)

    def do_mark_up(self) -> None:
        self._mark_and_step(-1)

    def do_mark_all(self) -> None:
        self._controller.focus_pane("plans")
        self._view.plans.toggle_marks(self._view.plans.items)
        self._controller.marks_changed()

    async def do_dismiss_stale(self) -> None:
        if stale := [plan for plan in self._controller.snapshot.plans if plan.state == "stale"]:
            await self.dismiss(stale, "stale plan")
        else:
            self._tell("No plan is stale.")

    async def approve(self, plans: list[PlanState]) -> None:
        self._controller.remember_what_was_seen()
        await BatchActions(self._controller, self._tasks).offer(plans)

    async def reject(self, plans: list[PlanState]) -> None:
        assess = self._controller.assessments.assess
        await self._tasks.read(
            "Checking the plans",
            lambda: {plan.key: assess(plan).report for plan in plans},
            partial(self._ask_for_a_reason, plans),
        )

    async def dismiss(self, plans: list[PlanState], noun: str = "plan") -> None:
        def dismiss_one(plan: PlanState) -> None:
            project = self._controller.project_of(plan)
            dismiss(project.store, plan, project.actor("tui"))

        body = [self._line(plan, self._loss_from_dismissing(plan)) for plan in plans]
        body += [BLANK, say(f"In the journal, {self._ui.keys.label('reopen')} reopens a plan.")]
        go = partial(self._decide_each, plans, dismiss_one, "Dismissed", noun)
        title = f"Dismiss {count(len(plans), noun)}?"
        await self._app.push_screen(
            Choice(self._ui, title, body, [Option("y", "dismisses", go)], "warning")
        )

    def _mark_and_step(self, direction: int) -> None:
        self._controller.focus_pane("plans")
        if plan := self._selected_plan():
            self._view.plans.toggle_marks([plan])
            self._view.plans.step(direction)
            self._controller.marks_changed()

    async def _ask_for_a_reason(
        self, plans: list[PlanState], reports: dict[str, CheckReport | None]
    ) -> None:
        findings = {
            plan.key: suggested_reason(
                reports[plan.key], self._controller.summaries.of(plan).signals
            )
            for plan in plans
        }

        async def send(reason: str) -> None:
            def reject_one(plan: PlanState) -> None:
                project, report = self._controller.project_of(plan), reports[plan.key]
                why = "\n".join(filter(None, [reason, findings[plan.key]]))
                reject(project.store, plan, project.actor("tui"), why, report)

            await self._decide_each(plans, reject_one, "Rejected", "plan")

        body = [self._line(plan, findings[plan.key]) for plan in plans]
        all_fail = all(findings.values())
        words = "Say why. Each agent gets the reason"
        if all_fail:
            words = "Each agent gets its plan's finding. You can add a reason"
        elif any(findings.values()):
            words += ", and its plan's finding"
        read = str if all_fail else required(NEEDS_A_REASON)
        title = f"Reject {count(len(plans), 'plan')}"
        body += [BLANK, say(f"{words}.")]
        await self._app.push_screen(Question(self._ui, title, body, "rejects", read, send))

    async def _decide_each(
        self, plans: list[PlanState], decide: Callable[[PlanState], None], done: str, noun: str
    ) -> None:
        """One that was decided elsewhere meanwhile does not stop the rest."""

        def work(progress: Progress) -> list[Paragraph]:
            failures = []
            for number, plan in enumerate(plans):
                progress("Deciding", number, len(plans))
                try:
                    decide(plan)
                except (AxiomError, OSError) as error:
                    failures.append(self._line(plan, coded(error).message))
            return failures

        async def report(failures: list[Paragraph]) -> None:
            self._tell(f"{done} {count(len(plans) - len(failures), noun)}.")
            self._view.plans.unmark_all()
            self._controller.marks_changed()
            if failures:
                title = f"Not {done.lower()}: {count(len(failures), noun)}"
                await self._app.push_screen(Notice(self._ui, title, failures))

        self._controller.monitor.pin(None)
        await self._tasks.write(count(len(plans), noun), work, report)

    def _loss_from_dismissing(self, plan: PlanState) -> str:
        if plan.work:
            return "Its files are put back." if plan.work.is_held else "Its files stay."
        if plan.workspace:
            return "Its workspace is reset."
        if self._controller.assessments.conflicts(plan) == []:
            return f"It merges cleanly, with {self._ui.keys.label('merge_all')}."
        return ""

    def _line(self, plan: PlanState, remark: str) -> Paragraph:
        title, remark = visible(plan.title), visible(f"  {remark}".rstrip())
        return Paragraph(((title, "strong"), (remark, "warning")), ("· ", "muted"))
