"""Taking back and recovering. Each shows its exact diff, then is confirmed by digest."""

from functools import partial

from axiom_tui.engine.write.context import Progress, WriteContext
from axiom_tui.engine.write.recovery import Recovered
from axiom_tui.model.operation import Operation
from axiom_tui.model.wording import count
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.work import Work
from axiom_tui.review.undo.apply import RollbackResult, UndoRequest, carry_out
from axiom_tui.review.undo.plan import Strategy
from axiom_tui.review.undo.preview import UndoPreview, preview_recover, preview_undo
from axiom_tui.review.undo.recover import recover
from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.dialogs.notice import Notice
from axiom_tui.ui.dialogs.undo import ConfirmUndo, blocked_undo
from axiom_tui.ui.widgets.paragraphs import say

_WAYS_ROUND: dict[Strategy, list[Strategy]] = {
    "refuse": ["merge", "force"],
    "merge": ["force"],
    "force": [],
}
_STRATEGY_WORDS: dict[Strategy, str] = {
    "refuse": "",
    "merge": ", keeping later edits",
    "force": ", setting later edits aside",
}


class UndoActions(Actions):
    async def do_roll_back(self) -> None:
        if work := self._selected_work():
            await self._offer(UndoRequest.of_work(work))
        elif entry := self._selected_entry("roll_back"):
            await self._begin(UndoRequest(entry))

    async def do_roll_back_since(self) -> None:
        if entry := self._selected_entry("roll_back_since"):
            await self._begin(UndoRequest(entry, and_later=True))

    async def do_roll_back_turn(self) -> None:
        if entry := self._part_of_a_turn("roll_back_turn"):
            await self._begin(UndoRequest(entry, extent="turn"))

    async def do_roll_back_session(self) -> None:
        if entry := self._part_of_a_turn("roll_back_session"):
            await self._begin(UndoRequest(entry, extent="session"))

    async def do_recover(self) -> None:
        plans = [plan for plan in self._controller.snapshot.plans if plan.state == "interrupted"]
        if not plans:
            self._tell(self._controller.snapshot.error or "Nothing was interrupted.")
            return
        selected = self._controller.selection and self._controller.selection.plan
        plan = selected if selected and selected.state == "interrupted" else plans[0]

        async def ask(undo: UndoPreview) -> None:
            then = partial(self._recover, plan, undo)
            dialog = ConfirmUndo(self._ui, f"Recover {plan.name}", undo, "recover", then)
            await self._app.push_screen(dialog)

        examine = partial(preview_recover, self._controller.project_of(plan).store, plan.digest)
        await self._tasks.read(f"Recovering {plan.name}", examine, ask)

    def _selected_work(self) -> Work | None:
        plan = self._controller.selection.plan if self._controller.selection else None
        return plan.work if plan else None

    def _selected_entry(self, action: str) -> Operation | None:
        """If there is none, the footer says how to go on."""
        entry = self._controller.selection.entry if self._controller.selection else None
        if entry is None:
            self._controller.focus_pane("journal")
            key = self._ui.keys.label(action)
            self._tell(f"Select the change to take back, then press {key} again.")
        return entry

    def _part_of_a_turn(self, action: str) -> Operation | None:
        work = self._selected_work()
        entry = work.writes[-1] if work else self._selected_entry(action)
        if entry and entry.turn is None:
            self._tell("This entry is no part of an agent's turn.")
            return None
        return entry

    async def _begin(self, request: UndoRequest) -> None:
        await self._offer(request._replace(strategy="merge") if request.is_of_a_group else request)

    async def _offer(self, request: UndoRequest) -> None:
        store = self._controller.project_of(request.entry).store

        def work() -> UndoPreview | None:
            store.database.require_writable()
            return preview_undo(store, request)

        await self._tasks.read(_title(request), work, partial(self._ask, request))

    async def _ask(self, request: UndoRequest, undo: UndoPreview | None) -> None:
        ui, app = self._ui, self._app
        if undo is None:
            self._tell("That has been taken back already.")
        elif undo.blocker:
            options = _WAYS_ROUND[request.strategy] if undo.edited else []
            title = f"{request.name} cannot be {'redone' if request.is_redo else 'rolled back'}"
            if request.is_of_a_group:
                title = f"Cannot roll back {request.name}"

            async def retry(strategy: Strategy) -> None:
                await self._offer(request._replace(strategy=strategy))

            await app.push_screen(blocked_undo(ui, title, undo, options, retry))
        else:
            verb, then = (
                "redo" if request.is_redo else "roll back",
                partial(self._undo, request, undo),
            )
            await app.push_screen(ConfirmUndo(ui, _title(request), undo, verb, then))

    async def _undo(
        self, request: UndoRequest, undo: UndoPreview, digest: str, reason: str
    ) -> None:
        project = self._controller.project_of(request.entry)

        def work(progress: Progress) -> RollbackResult:
            context = WriteContext(project.actor("tui"), reason, progress=progress)
            return carry_out(project.store, request, digest, context, undo.changes)

        async def report(result: RollbackResult) -> None:
            if result.status == "noop":
                self._tell("That had been taken back already.")
                return
            if self._controller.source == "journal":
                self._controller.show_newest_entry()
            done = "Redid" if request.is_redo else "Rolled back"
            later = " and all after it" if request.and_later else ""
            self._tell(
                f"{done} {request.name}{later}: {count(len(result.changes), 'file')}.", "good"
            )
            await self._point_to("The edits that were set aside", result.rescued)

        self._controller.monitor.pin(None)
        await self._tasks.write(_title(request), work, report)

    async def _recover(self, plan: PlanState, undo: UndoPreview, digest: str, reason: str) -> None:
        project = self._controller.project_of(plan)

        def work(progress: Progress) -> list[Recovered]:
            context = WriteContext(project.actor("tui"), reason, progress=progress)
            return recover(project.store, context, digest, undo.changes)

        async def report(recovered: list[Recovered]) -> None:
            restored = sum(len(each.restored) for each in recovered)
            self._tell(f"Recovered from {plan.name}: {count(restored, 'file')} restored.", "good")
            rescued = {path: place for each in recovered for path, place in each.rescued.items()}
            await self._point_to("Edits made since the crash", rescued)

        await self._tasks.write(f"Recovering {plan.name}", work, report)

    async def _point_to(self, title: str, rescued: dict[str, str]) -> None:
        if rescued:
            body = [say(f"{path} is now at {place}") for path, place in rescued.items()]
            await self._app.push_screen(Notice(self._ui, title, body, "warning"))


def _title(request: UndoRequest) -> str:
    what = request.entry.label or request.entry.event
    if request.and_later:
        return f"Roll back to before {what}{_STRATEGY_WORDS[request.strategy]}"
    verb = "Redo" if request.is_redo else "Roll back"
    is_usual = request.is_of_a_group and request.strategy == "merge"
    return f"{verb} {request.name}{'' if is_usual else _STRATEGY_WORDS[request.strategy]}"
