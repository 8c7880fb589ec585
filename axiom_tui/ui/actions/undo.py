"""Taking back and recovering. Each shows its exact diff, then is confirmed by digest."""

from functools import partial

from axiom_tui.engine.write.context import Mandate, Progress
from axiom_tui.engine.write.recovery import Recovered
from axiom_tui.model.wording import count
from axiom_tui.review.state.plan_state import Standing
from axiom_tui.review.undo.apply import RollbackResult, Wish, carry_out
from axiom_tui.review.undo.plan import Strategy
from axiom_tui.review.undo.preview import Offer, offer_recovery, offer_undo
from axiom_tui.review.undo.recover import recover
from axiom_tui.ui.actions.tasks import Errands
from axiom_tui.ui.controller import Desk
from axiom_tui.ui.dialogs.notice import Notice
from axiom_tui.ui.dialogs.undo import ConfirmUndo, blocked_undo
from axiom_tui.ui.widgets.paragraphs import say

_WAYS_ROUND: dict[Strategy, list[Strategy]] = {
    "refuse": ["merge", "force"],
    "merge": ["force"],
    "force": [],
}
_MANNERS: dict[Strategy, str] = {
    "refuse": "",
    "merge": ", keeping later edits",
    "force": ", setting later edits aside",
}


class Undoing:
    def __init__(self, desk: Desk, errands: Errands) -> None:
        self._desk = desk
        self._errands = errands
        self._tell = desk.screen.footer.tell

    async def do_roll_back(self) -> None:
        await self._begin("roll_back", and_later=False)

    async def do_roll_back_since(self) -> None:
        await self._begin("roll_back_since", and_later=True)

    async def do_recover(self) -> None:
        plans = [plan for plan in self._desk.snapshot.plans if plan.state == "interrupted"]
        if not plans:
            self._tell("Nothing was interrupted.")
            return
        selected = self._desk.subject and self._desk.subject.plan
        plan = selected if selected and selected.state == "interrupted" else plans[0]

        async def ask(offer: Offer) -> None:
            then = partial(self._recover, plan, offer)
            dialog = ConfirmUndo(self._desk.look, f"Recover {plan.name}", offer, "recover", then)
            await self._desk.screen.app.push_screen(dialog)

        examine = partial(offer_recovery, self._desk.workspace_of(plan).store, plan.digest)
        await self._errands.read(f"Recovering {plan.name}", examine, ask)

    async def _begin(self, action: str, and_later: bool) -> None:
        entry = self._desk.subject and self._desk.subject.entry
        if entry:
            await self._offer(Wish(entry, and_later=and_later))
        else:
            self._desk.focus("journal")
            key = self._desk.look.keys.label(action)
            self._tell(f"Select the change to take back, then press {key} again.")

    async def _offer(self, wish: Wish) -> None:
        store = self._desk.workspace_of(wish.entry).store

        def work() -> Offer | None:
            store.database.require_writable()
            return offer_undo(store, wish)

        await self._errands.read(_title(wish), work, partial(self._ask, wish))

    async def _ask(self, wish: Wish, offer: Offer | None) -> None:
        look, app = self._desk.look, self._desk.screen.app
        if offer is None:
            self._tell("That has been taken back already.")
        elif offer.obstacle:
            ways = _WAYS_ROUND[wish.strategy] if offer.edited else []
            title = f"{wish.entry.name} cannot be {'redone' if _is_redo(wish) else 'rolled back'}"

            async def retry(strategy: Strategy) -> None:
                await self._offer(wish._replace(strategy=strategy))

            await app.push_screen(blocked_undo(look, title, offer, ways, retry))
        else:
            verb, then = "redo" if _is_redo(wish) else "roll back", partial(self._undo, wish, offer)
            await app.push_screen(ConfirmUndo(look, _title(wish), offer, verb, then))

    async def _undo(self, wish: Wish, offer: Offer, digest: str, reason: str) -> None:
        workspace = self._desk.workspace_of(wish.entry)

        def work(progress: Progress) -> RollbackResult:
            mandate = Mandate(workspace.actor("tui"), reason, progress=progress)
            return carry_out(workspace.store, wish, digest, mandate, offer.changes)

        async def report(result: RollbackResult) -> None:
            if result.status == "noop":
                self._tell("That had been taken back already.")
                return
            self._desk.show_newest_entry()
            done = "Redid" if _is_redo(wish) else "Rolled back"
            later = " and all after it" if wish.and_later else ""
            self._tell(
                f"{done} {wish.entry.name}{later}: {count(len(result.changes), 'file')}.", "good"
            )
            await self._point_to("The edits that were set aside", result.rescued)

        await self._errands.write(_title(wish), work, report)

    async def _recover(self, plan: Standing, offer: Offer, digest: str, reason: str) -> None:
        workspace = self._desk.workspace_of(plan)

        def work(progress: Progress) -> list[Recovered]:
            mandate = Mandate(workspace.actor("tui"), reason, progress=progress)
            return recover(workspace.store, mandate, digest, offer.changes)

        async def report(recovered: list[Recovered]) -> None:
            restored = sum(len(each.restored) for each in recovered)
            self._tell(f"Recovered from {plan.name}: {count(restored, 'file')} restored.", "good")
            rescued = {path: place for each in recovered for path, place in each.rescued.items()}
            await self._point_to("Edits made since the crash", rescued)

        await self._errands.write(f"Recovering {plan.name}", work, report)

    async def _point_to(self, title: str, rescued: dict[str, str]) -> None:
        if rescued:
            body = [say(f"{path} is now at {place}") for path, place in rescued.items()]
            await self._desk.screen.app.push_screen(Notice(self._desk.look, title, body, "warning"))


def _is_redo(wish: Wish) -> bool:
    return wish.entry.event == "rolled-back" and not wish.and_later


def _title(wish: Wish) -> str:
    what = wish.entry.label or wish.entry.event
    if wish.and_later:
        return f"Roll back to before {what}{_MANNERS[wish.strategy]}"
    return f"{'Redo' if _is_redo(wish) else 'Roll back'} {wish.entry.name}{_MANNERS[wish.strategy]}"
