"""Approving, rejecting, dismissing and reopening."""

from functools import partial

from axiom_tui.engine.write.context import Progress, WriteContext
from axiom_tui.model.assessment import Assessment
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.guards import NOT_ALLOWED, guard_findings
from axiom_tui.model.journal import ApplyResult
from axiom_tui.model.verify_run import VerifyRun
from axiom_tui.model.wording import count
from axiom_tui.review.decide import approve, dismiss, reject, reopen
from axiom_tui.review.state.plan_state import PlanState, key_of, plan_state_of
from axiom_tui.review.state.work import session_entry
from axiom_tui.store.git.work.commit import signs_commits
from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.actions.guards import GuardActions
from axiom_tui.ui.actions.several import SeveralActions
from axiom_tui.ui.actions.tasks import Tasks
from axiom_tui.ui.controller import Controller
from axiom_tui.ui.dialogs.approval import approval_dialog
from axiom_tui.ui.dialogs.notice import Notice, advised_by
from axiom_tui.ui.dialogs.rejection import RejectionDialog
from axiom_tui.ui.panes.checks import advice_paragraph
from axiom_tui.ui.state.preamble import stale_paragraph
from axiom_tui.ui.state.selection import Selection
from axiom_tui.ui.widgets.paragraphs import BLANK, say


class DecideActions(Actions):
    def __init__(self, controller: Controller, tasks: Tasks, several: SeveralActions) -> None:
        super().__init__(controller, tasks)
        self._several = several
        self._drafts: dict[str, str] = {}

    async def do_approve(self) -> None:
        if marked := self._marked():
            await self._several.approve(marked)
            return
        selection, plan = self._controller.selection, self._selected_plan()
        if selection is None or plan is None:
            return
        if selection.blocker:
            self._controller.read_again(plan)
        offer = partial(self._offer_approval, selection, plan)
        await self._tasks.wait(f"Checking {plan.label}", self._checked(selection), offer)

    async def do_reject(self) -> None:
        if marked := self._marked():
            await self._several.reject(marked)
            return
        selection, plan = self._controller.selection, self._selected_plan()
        if selection is None or plan is None:
            return
        assess = partial(self._controller.assessments.assess, plan)
        offer = partial(self._offer_rejection, selection, plan)
        await self._tasks.read(f"Checking {plan.label}", assess, offer)

    async def _offer_rejection(
        self, selection: Selection, plan: PlanState, assessment: Assessment
    ) -> None:
        report = assessment.report

        async def send(reason: str, run: VerifyRun | None) -> None:
            self._drafts[plan.key] = reason  # kept in case the rejection fails

            def work(_: Progress) -> None:
                project = self._controller.project_of(plan)
                reject(project.store, plan, project.actor("tui"), reason, report, run)
                del self._drafts[plan.key]

            notice = f"Rejected {plan.label}."
            if plan.work and not plan.work.is_held:
                undo = self._ui.keys.label("roll_back")
                notice = f"Sent the work back. Its files stay, unless {undo} takes them back."
            elif plan.workspace and plan.key in self._controller.snapshot.awaited:
                notice = "Rejected the plan. The agent goes back to work on it."
            elif plan.workspace:
                notice = "Rejected the plan. The agent hears why at its next step or prompt."
            self._controller.monitor.pin(None)
            await self._tasks.decide(f"Rejecting {plan.label}", work, notice)

        draft = self._drafts.get(plan.key, "")
        await self._app.push_screen(RejectionDialog(self._ui, selection, plan, report, draft, send))

    async def do_dismiss(self) -> None:
        if marked := self._marked():
            await self._several.dismiss(marked)
        elif plan := self._selected_plan():
            await self._dismiss(plan)

    async def do_reopen(self) -> None:
        entry = self._controller.selection and self._controller.selection.entry
        if not entry or not entry.digest or entry.event not in ("rejected", "dismissed"):
            self._tell("Select a rejected or dismissed plan in the journal first.")
            return
        digest, project = entry.digest, self._controller.project_of(entry)

        def work(_: Progress) -> str:
            plan = plan_state_of(project.store, digest)
            reopen(project.store, plan, project.actor("tui"))
            if entry.is_about_work:
                return key_of(entry.root, session_entry(entry.origin.session or ""))
            return plan.key

        async def show(key: str) -> None:
            self._view.plans.select(key)
            self._controller.focus_pane("plans")
            self._tell(f"Reopened {entry.title}.", "good")

        await self._tasks.write(f"Reopening {entry.title}", work, show)

    def _marked(self) -> list[PlanState]:
        """The marked plans, if there are several. A single one becomes the selected plan."""
        plans = self._view.plans
        marked = plans.marked if self._controller.source == "plans" else []
        if len(marked) != 1:
            return marked
        if not plans.select(marked[0].key):
            plans.set_filter("")
            plans.select(marked[0].key)
        self._controller.plan_selected()
        return []

    async def _checked(self, selection: Selection) -> bool:
        await self._controller.results.refresh(selection)
        return await self._controller.completed(selection)

    async def _offer_approval(
        self, selection: Selection, plan: PlanState, still_current: bool
    ) -> None:
        ui, app = self._ui, self._app
        title = f"{plan.label} cannot be {'kept' if plan.work else 'approved'}"
        if not still_current:
            body = [say("The plan or its files changed just now. Read the diff again.")]
            await app.push_screen(Notice(ui, title, body))
        elif guard_findings(selection.report, NOT_ALLOWED):
            await GuardActions(self._controller, self._tasks).offer(plan, selection.report)
        elif selection.blocker:
            await app.push_screen(self._refusal(title, selection.blocker, selection, plan))
        else:
            apply = partial(self._apply, plan, len(selection.stream.sections))
            is_behind = plan.key in self._controller.snapshot.behind
            await app.push_screen(approval_dialog(ui, selection, plan, is_behind, apply))

    def _refusal(
        self, title: str, blocker: AxiomError, selection: Selection, plan: PlanState
    ) -> Notice:
        conflicts = self._controller.assessments.conflicts(plan)
        if conflicts is not None:
            body = [stale_paragraph(plan, self._ui.keys, conflicts)]
            return Notice(self._ui, title, body, advised=["merge", "reject", "dismiss"])
        findings = selection.report.findings if selection.report else []
        details = [BLANK, *map(advice_paragraph, findings)] if findings else []
        body = [say(blocker.message), *details]
        return Notice(self._ui, title, body, advised=advised_by(blocker))

    async def _apply(self, plan: PlanState, files_shown: int, confirmation: str) -> None:
        def work(progress: Progress) -> ApplyResult:
            project = self._controller.project_of(plan)
            context = WriteContext(project.actor("tui"), progress=progress)
            return approve(project, plan, confirmation, context, plan.tree, plan.branch_request)

        async def report(result: ApplyResult) -> None:
            if result.error:
                title = f"{plan.label} was not {'kept' if plan.work else 'applied'}"
                # A second Enter closes the notice unread, so the footer says it too.
                self._tell(f"{title}.", "bad")
                await self._tasks.explain(title, result.error.as_exception())
            elif plan.work:
                self._tell(f"Kept {count(files_shown, 'file')} of {plan.label}.", "good")
            elif result.git:
                branch = result.git.branch
                self._tell(f"Committed to the branch {branch}. Your files are unchanged.", "good")
            elif result.status == "approved":
                self._tell(f"Approved {plan.label}. The agent writes it.", "good")
            elif result.status == "noop":
                self._tell(f"{plan.label} had been applied already.")
            else:
                notice = f"Applied {plan.label}: {count(len(result.files), 'file')}."
                self._tell(notice, "good")

        is_signed = plan.branch_request and signs_commits(self._controller.project_of(plan).root)
        write = self._tasks.write_at_the_terminal if is_signed else self._tasks.write
        await write(f"{'Keeping' if plan.work else 'Applying'} {plan.label}", work, report)

    async def _dismiss(self, plan: PlanState) -> None:
        project, what = self._controller.project_of(plan), plan.label

        def work(_: Progress) -> None:
            dismiss(project.store, plan, project.actor("tui"))

        reopen = self._ui.keys.label("reopen")
        notice = f"Dismissed {what}. In the journal, {reopen} reopens a plan."
        if plan.state == "diverged":
            notice = f"Accepted what was written for {what}. The journal can still take it back."
        elif (unreviewed := plan.work) and unreviewed.is_held:
            notice = f"Dismissed {what}, and put its files back."
        elif plan.workspace:
            notice = (
                f"Dismissed {what}, and reset its workspace. In the journal, {reopen} reopens it."
            )
        elif unreviewed:
            notice = f"Dismissed the work. Its files stay. In the journal, {reopen} reopens it."
        await self._tasks.decide(f"Dismissing {what}", work, notice)
