"""Approving, rejecting, dismissing and reopening."""

from functools import partial

from axiom_tui.engine.write.context import Mandate, Progress
from axiom_tui.model.journal import ApplyResult
from axiom_tui.model.verify_run import VerifyRun
from axiom_tui.model.wording import count
from axiom_tui.review.gate.approve import approve
from axiom_tui.review.gate.reject import dismiss, reject, reopen
from axiom_tui.review.state.plan_state import Standing, key_of, standing_of
from axiom_tui.ui.actions.selection import selected_plan
from axiom_tui.ui.actions.tasks import Errands
from axiom_tui.ui.controller import Desk
from axiom_tui.ui.dialogs.approval import approval_dialog
from axiom_tui.ui.dialogs.notice import Notice
from axiom_tui.ui.dialogs.rejection import RejectionDialog
from axiom_tui.ui.panes.checks import advice_paragraph
from axiom_tui.ui.state.selection import Subject
from axiom_tui.ui.widgets.paragraphs import BLANK, say


class Deciding:
    def __init__(self, desk: Desk, errands: Errands) -> None:
        self._desk = desk
        self._errands = errands
        self._drafts: dict[str, str] = {}

    async def do_approve(self) -> None:
        subject, plan = self._desk.subject, selected_plan(self._desk)
        if subject is None or plan is None:
            return
        if subject.obstacle:
            self._desk.read_again(plan)
        offer = partial(self._offer_approval, subject, plan)
        await self._errands.wait(f"Checking {plan.name}", self._checked(subject), offer)

    async def do_reject(self) -> None:
        subject, plan = self._desk.subject, selected_plan(self._desk)
        if subject is None or plan is None:
            return

        async def send(reason: str, run: VerifyRun | None) -> None:
            self._drafts[plan.digest] = reason  # kept in case the rejection fails

            def work(_: Progress) -> None:
                report = subject.report or self._desk.verdicts.assess(plan).report
                workspace = self._desk.workspace_of(plan)
                reject(workspace.store, plan, workspace.actor("tui"), reason, report, run)
                del self._drafts[plan.digest]

            await self._errands.decide(f"Rejecting {plan.name}", work, f"Rejected {plan.name}.")

        dialog = RejectionDialog(self._desk.look, subject, self._drafts.get(plan.digest, ""), send)
        await self._desk.screen.app.push_screen(dialog)

    async def do_dismiss(self) -> None:
        if plan := selected_plan(self._desk):
            await self._dismiss([plan], plan.name)

    async def do_dismiss_stale(self) -> None:
        if stale := [plan for plan in self._desk.snapshot.plans if plan.state == "stale"]:
            await self._dismiss(stale, count(len(stale), "stale plan"))
        else:
            self._desk.screen.footer.tell("No plan is stale.")

    async def do_reopen(self) -> None:
        entry = self._desk.subject and self._desk.subject.entry
        if not entry or not entry.digest or entry.event not in ("rejected", "dismissed"):
            self._desk.screen.footer.tell(
                "Select a rejected or dismissed plan in the journal first."
            )
            return
        digest, workspace = entry.digest, self._desk.workspace_of(entry)

        def work(_: Progress) -> None:
            plan = standing_of(workspace.store, digest)
            reopen(workspace.store, plan, workspace.actor("tui"))

        async def show(_: None) -> None:
            self._desk.screen.plans.select(key_of(entry.root, digest))
            self._desk.focus("plans")
            self._desk.screen.footer.tell(f"Reopened {entry.name}.", "good")

        await self._errands.write(f"Reopening {entry.name}", work, show)

    async def _checked(self, subject: Subject) -> bool:
        await self._desk.results.refresh(subject)
        return await self._desk.completed(subject)

    async def _offer_approval(self, subject: Subject, plan: Standing, still_current: bool) -> None:
        look, app = self._desk.look, self._desk.screen.app
        title = f"{plan.name} cannot be approved"
        if not still_current:
            body = [say("The plan or its files changed just now. Read the diff again.")]
            await app.push_screen(Notice(look, title, body))
        elif subject.obstacle:
            findings = subject.report.findings if subject.report and plan.state != "stale" else []
            details = [BLANK, *map(advice_paragraph, findings)] if findings else []
            await app.push_screen(Notice(look, title, [say(subject.obstacle.message), *details]))
        else:
            apply = partial(self._apply, plan)
            await app.push_screen(approval_dialog(look, subject, plan.digest, apply))

    async def _apply(self, plan: Standing, confirmation: str) -> None:
        def work(progress: Progress) -> ApplyResult:
            workspace = self._desk.workspace_of(plan)
            mandate = Mandate(workspace.actor("tui"), progress=progress)
            return approve(workspace, plan.require_bundle(), confirmation, mandate, plan.tree)

        async def report(result: ApplyResult) -> None:
            if result.error:
                title = f"{plan.name} was not applied"
                # A second Enter closes the notice unread, so the footer says it too.
                self._desk.screen.footer.tell(f"{title}.", "bad")
                await self._errands.explain(title, result.error.as_exception())
            elif result.status == "approved":
                self._desk.screen.footer.tell(f"Approved {plan.name}. The agent writes it.", "good")
            elif result.status == "noop":
                self._desk.screen.footer.tell(f"{plan.name} had been applied already.")
            else:
                news = f"Applied {plan.name}: {count(len(result.files), 'file')}."
                self._desk.screen.footer.tell(news, "good")

        await self._errands.write(f"Applying {plan.name}", work, report)

    async def _dismiss(self, plans: list[Standing], what: str) -> None:
        def work(_: Progress) -> None:
            for plan in plans:
                workspace = self._desk.workspace_of(plan)
                dismiss(workspace.store, plan, workspace.actor("tui"))

        reopen = self._desk.look.keys.label("reopen")
        news = f"Dismissed {what}. In the journal, {reopen} reopens a plan."
        if plans[0].state == "diverged":
            news = f"Accepted what was written for {what}. The journal can still take it back."
        await self._errands.decide(f"Dismissing {what}", work, news)
