"""Rolling back and recovering. Each shows its exact diff, then is confirmed by digest."""

from functools import partial

from axiom_tui.engine.mandate import Mandate, Progress
from axiom_tui.engine.recovery import Recovered
from axiom_tui.model.change import Change
from axiom_tui.model.wording import count
from axiom_tui.review.offers import Offer, offer_recovery, offer_rollback
from axiom_tui.review.undo import RollbackResult, recover, take_back
from axiom_tui.review.workspace import Workspace
from axiom_tui.ui.desk import Desk
from axiom_tui.ui.dialogs.confirm import Confirm
from axiom_tui.ui.dialogs.notice import Notice
from axiom_tui.ui.diff.pane import DiffPane
from axiom_tui.ui.diff.stream import Stream
from axiom_tui.ui.errands import Errands, Then
from axiom_tui.ui.prose import BLANK, say


class Undoing:
    def __init__(self, desk: Desk, errands: Errands) -> None:
        self._desk = desk
        self._errands = errands
        self._tell = desk.screen.footer.tell

    async def do_roll_back(self) -> None:
        entry = self._desk.subject and self._desk.subject.entry
        if not entry:
            self._desk.focus("journal")
            key = self._desk.look.keys.label("roll_back")
            self._tell(f"Select the change to take back, then press {key} again.")
            return
        workspace = self._desk.workspace_of(entry)

        async def ask(offer: Offer) -> None:
            then = partial(self._roll_back, workspace, entry.name, offer.changes)
            await self._ask(offer, "roll back", "rolled back", then)

        title = f"Rolling back {entry.name}"
        await self._errands.read(title, partial(offer_rollback, workspace.store, entry), ask)

    async def do_recover(self) -> None:
        plans = [plan for plan in self._desk.snapshot.plans if plan.state == "interrupted"]
        if not plans:
            self._tell("Nothing was interrupted.")
            return
        selected = self._desk.subject and self._desk.subject.plan
        plan = selected if selected and selected.state == "interrupted" else plans[0]
        workspace = self._desk.workspace_of(plan)

        async def ask(offer: Offer) -> None:
            then = partial(self._recover, workspace, plan.name, offer.changes)
            await self._ask(offer, "recover", "recovered", then)

        title = f"Recovering {plan.name}"
        await self._errands.read(title, partial(offer_recovery, workspace.store, plan.digest), ask)

    async def _ask(self, offer: Offer, verb: str, participle: str, then: Then[str]) -> None:
        look, preview = self._desk.look, offer.preview
        pane = DiffPane(look)
        pane.in_colour = True
        stream = Stream(preview.files, look.config.context)
        dialog: Notice | Confirm
        if offer.obstacle:
            pane.show(stream, [say(offer.obstacle.message, "bad", lead="✗ "), BLANK])
            dialog = Notice(look, f"{preview.name} cannot be {participle}", pane)
        else:
            pane.show(stream, [] if preview.files else [say("No file needs to change.", "muted")])
            files = count(len(offer.changes), "file")
            remark = say(f"This changes {files}, as shown. A copy of all that it replaces is kept.")
            title = f"{verb.capitalize()} {preview.name}"
            dialog = Confirm(look, title, pane, preview.digest, verb, then, [remark])
        await self._desk.screen.app.push_screen(dialog)

    async def _roll_back(
        self, workspace: Workspace, name: str, shown: list[Change], digest: str
    ) -> None:
        def work(progress: Progress) -> RollbackResult:
            return take_back(workspace.store, digest, digest, _mandate(workspace, progress), shown)

        async def report(result: RollbackResult) -> None:
            if result.status == "noop":
                self._tell(f"{name} had been rolled back already.")
                return
            self._desk.screen.journal.move_to(0)
            self._tell(f"Rolled back {name}: {count(len(result.changes), 'file')}.", "good")

        await self._errands.write(f"Rolling back {name}", work, report)

    async def _recover(
        self, workspace: Workspace, name: str, shown: list[Change], digest: str
    ) -> None:
        def work(progress: Progress) -> list[Recovered]:
            return recover(workspace.store, _mandate(workspace, progress), digest, shown)

        async def report(recovered: list[Recovered]) -> None:
            restored = sum(len(each.restored) for each in recovered)
            self._tell(f"Recovered from {name}: {count(restored, 'file')} restored.", "good")
            rescued = [
                say(f"{path} is now at {place}")
                for each in recovered
                for path, place in each.rescued.items()
            ]
            if rescued:
                notice = Notice(self._desk.look, "Edits made since the crash", rescued, "warning")
                await self._desk.screen.app.push_screen(notice)

        await self._errands.write(f"Recovering {name}", work, report)


def _mandate(workspace: Workspace, progress: Progress) -> Mandate:
    return Mandate(workspace.actor("tui"), progress=progress)
