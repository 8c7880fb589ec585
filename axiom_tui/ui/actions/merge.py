"""Merging a stale plan onto today's files, and the ways out of a conflict."""

from functools import partial

from axiom_tui.engine.write.context import Progress
from axiom_tui.model.wording import some
from axiom_tui.review.edit.amend import amend
from axiom_tui.review.edit.rebase import Refresh, refresh_of
from axiom_tui.review.gate.reject import reject
from axiom_tui.review.state.plan_state import Standing
from axiom_tui.ui.actions.amender import Reshaper
from axiom_tui.ui.actions.selection import selected_plan
from axiom_tui.ui.actions.tasks import Errands
from axiom_tui.ui.controller import Desk
from axiom_tui.ui.dialogs.notice import Choice, Way, diff_pane
from axiom_tui.ui.terminal.editor import Scratch
from axiom_tui.ui.widgets.paragraphs import say


class Merging:
    def __init__(self, desk: Desk, errands: Errands) -> None:
        self._desk = desk
        self._errands = errands
        self._reshaper = Reshaper(desk, errands)
        self._merging: tuple[Standing, list[Scratch], Refresh] | None = None
        """A merge that was left half resolved."""

    async def do_merge(self) -> None:
        plan = selected_plan(self._desk)
        if plan is None or not self._reshaper.is_amendable(plan, stale=True):
            return
        if self._merging and self._merging[0].same_as(plan):
            await self._go_on_merging(*self._merging)
        else:
            work = partial(refresh_of, self._desk.workspace_of(plan).store, plan)
            go_on = partial(self._go_on_merging, plan, [])
            await self._errands.read(f"Merging {plan.name}", work, go_on)

    async def _go_on_merging(
        self, plan: Standing, scratches: list[Scratch], refresh: Refresh
    ) -> None:
        async def seal(dropped: frozenset[str] = frozenset()) -> None:
            files = {path: file for path, file in refresh.files.items() if path not in dropped}
            self._merging = None
            news = "Merged it onto today's files. Read the new diff."
            await self._reshaper.reshape(
                plan, lambda store: amend(store, plan, "merged", files, dropped), news, scratches
            )

        async def edit() -> None:
            for path in editable:
                marked = refresh.text_of(path) or b""
                line = marked.partition(b"<<<<<<<")[0].count(b"\n") + 1
                if not (edited := await self._reshaper.edited(path, marked, line, scratches)):
                    break
                scratches.append(edited[0])
                refresh.resolve(path, edited[1])
                self._merging = plan, scratches, refresh
            if self._desk.screen.is_active:
                await self._go_on_merging(plan, scratches, refresh)

        if not refresh.conflicts:
            await seal()
            return
        editable = [path for path in refresh.conflicts if refresh.text_of(path)]
        ways = [Way("e", "edits", edit)] if editable else []
        ways.append(Way("-", "leaves out", partial(seal, frozenset(refresh.conflicts))))
        ways.append(Way("x", "sends it back", partial(self._send_back, plan, refresh)))
        look = self._desk.look
        words = f"The plan and later edits change the same lines of {some(refresh.conflicts)}."
        pane = diff_pane(look, refresh.conflicting_files(), [say(words, "bad", lead="✗ ")])
        await self._desk.screen.app.push_screen(Choice(look, f"{plan.name} conflicts", pane, ways))

    async def _send_back(self, plan: Standing, refresh: Refresh) -> None:
        workspace = self._desk.workspace_of(plan)

        def work(_: Progress) -> None:
            reject(workspace.store, plan, workspace.actor("tui"), refresh.as_a_reason())

        await self._errands.decide("Rejecting", work, f"Sent {plan.name} back, with the conflict.")
