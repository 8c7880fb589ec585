"""Approving, rejecting, dismissing and reopening."""

from functools import partial

from axiom_tui.engine.mandate import Mandate, Progress
from axiom_tui.model.journal import ApplyResult
from axiom_tui.model.wording import count
from axiom_tui.review import refusal
from axiom_tui.review.approval import approve
from axiom_tui.review.standing import Standing, standing_of
from axiom_tui.ui.desk import Desk
from axiom_tui.ui.dialogs.approval import approval_dialog
from axiom_tui.ui.dialogs.asking import Reason
from axiom_tui.ui.dialogs.notice import Notice
from axiom_tui.ui.errands import Errands, Then
from axiom_tui.ui.panes.checks import advice_paragraph
from axiom_tui.ui.prose import BLANK, say
from axiom_tui.ui.subject import Subject


class Deciding:
    def __init__(self, desk: Desk, errands: Errands) -> None:
        self._desk = desk
        self._errands = errands
        self._workspace = desk.workspace
        self._store = desk.workspace.store
        self._drafts: dict[str, str] = {}

    async def do_approve(self) -> None:
        subject, plan = self._desk.subject, self._selected_plan()
        if subject is None or plan is None:
            return
        if subject.obstacle:
            self._desk.read_again(plan)
        offer = partial(self._offer_approval, subject, plan)
        await self._errands.wait(f"Checking {plan.name}", self._desk.completed(subject), offer)

    async def do_reject(self) -> None:
        subject, plan = self._desk.subject, self._selected_plan()
        if subject is None or plan is None:
            return

        async def reject(reason: str) -> None:
            self._drafts[plan.digest] = reason  # kept in case the rejection fails

            def work(_: Progress) -> None:
                report = subject.report or self._desk.verdicts.assess(plan).report
                refusal.reject(self._store, plan, self._workspace.actor("tui"), reason, report)
                del self._drafts[plan.digest]

            await self._errands.write(
                f"Rejecting {plan.name}", work, self._tell(f"Rejected {plan.name}.")
            )

        draft = self._drafts.get(plan.digest, "")
        await self._desk.screen.app.push_screen(Reason(self._desk.look, plan.name, draft, reject))

    async def do_dismiss(self) -> None:
        if plan := self._selected_plan():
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
        digest = entry.digest

        def work(_: Progress) -> None:
            refusal.reopen(
                self._store, standing_of(self._store, digest), self._workspace.actor("tui")
            )

        async def show(_: None) -> None:
            self._desk.screen.plans.select(digest)
            self._desk.focus("plans")
            self._desk.screen.footer.tell(f"Reopened {entry.name}.", "good")

        await self._errands.write(f"Reopening {entry.name}", work, show)

    def _selected_plan(self) -> Standing | None:
        plan = self._desk.subject and self._desk.subject.plan
        if not plan:
            self._desk.screen.footer.tell(self._why_no_plan())
        return plan or None

    def _why_no_plan(self) -> str:
        if self._desk.snapshot.trouble:
            return "Nothing can be decided until the store can be read."
        if not self._desk.snapshot.plans:
            return "No plan waits."
        key = self._desk.look.keys.label("focus_plans")
        return f"Select a plan first: {key} goes to the plans."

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
            mandate = Mandate(self._workspace.actor("tui"), progress=progress)
            return approve(self._workspace, plan.require_bundle(), confirmation, mandate, plan.tree)

        async def report(result: ApplyResult) -> None:
            if result.error:
                title = f"{plan.name} was not applied"
                # A second Enter closes the notice unread, so the footer says it too.
                self._desk.screen.footer.tell(f"{title}.", "bad")
                await self._errands.explain(title, result.error.as_exception())
            elif result.status == "noop":
                self._desk.screen.footer.tell(f"{plan.name} had been applied already.")
            else:
                news = f"Applied {plan.name}: {count(len(result.files), 'file')}."
                self._desk.screen.footer.tell(news, "good")

        await self._errands.write(f"Applying {plan.name}", work, report)

    async def _dismiss(self, plans: list[Standing], what: str) -> None:
        def work(_: Progress) -> None:
            actor = self._workspace.actor("tui")
            for plan in plans:
                refusal.dismiss(self._store, plan, actor)

        reopen = self._desk.look.keys.label("reopen")
        news = f"Dismissed {what}. In the journal, {reopen} reopens a plan."
        await self._errands.write(f"Dismissing {what}", work, self._tell(news))

    def _tell(self, news: str) -> Then[None]:
        async def tell(_: None) -> None:
            self._desk.screen.footer.tell(news)

        return tell
