"""Taking back and recovering. Each shows its exact diff, then is confirmed by digest."""

from functools import partial

from axiom_tui.diff.resolution import ConflictedFile
from axiom_tui.engine.write.context import Progress, WriteContext
from axiom_tui.engine.write.recovery import Recovered
from axiom_tui.model.operation import Operation
from axiom_tui.model.wording import count
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.work import Work
from axiom_tui.review.undo.apply import RollbackResult, UndoRequest, carry_out
from axiom_tui.review.undo.conflict import UndoConflict
from axiom_tui.review.undo.part import Part
from axiom_tui.review.undo.preview import UndoPreview, preview_recover, preview_undo
from axiom_tui.review.undo.recover import recover
from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.actions.picking import part_at_cursor
from axiom_tui.ui.actions.tasks import Tasks
from axiom_tui.ui.controller import Controller
from axiom_tui.ui.dialogs.conflicts import ConflictView
from axiom_tui.ui.dialogs.notice import Notice, Option
from axiom_tui.ui.dialogs.undo import FORCE_KEY, ConfirmUndo, blocked_undo
from axiom_tui.ui.widgets.paragraphs import say


def _done_already(request: UndoRequest) -> str:
    return f"That has been {'redone' if request.is_redo else 'undone'} already."


class UndoActions(Actions):
    def __init__(self, controller: Controller, tasks: Tasks) -> None:
        super().__init__(controller, tasks)
        self._choices: dict[UndoConflict, ConflictedFile] = {}
        """Until an undo is written, a conflict that comes up again has its choices and edits."""

    async def do_roll_back(self) -> None:
        """In the files it takes the file, and with lines selected it takes those."""
        work, focus = self._selected_work(), self._view.focus_name
        has_lines = focus == "diff" and self._diff.selection_start is not None
        if work and has_lines:
            key = self._ui.keys.label("leave_out")
            self._tell(f"{key} undoes the selected lines. With none selected, this undoes all.")
        elif self._is_on_the_past() and (has_lines or focus == "files"):
            await self.take_back_part()
        elif work:
            await self._offer(UndoRequest.of_work(work))
        elif entry := self._selected_entry("roll_back"):
            await self._offer(UndoRequest(entry, "merge"))

    async def take_back_part(self) -> None:
        """The file, the hunk or the selected lines that the cursor is on."""
        work = self._selected_work()
        entry = work.writes[-1] if work else self._selected_entry("leave_out")
        if entry is None:
            return
        request = UndoRequest(entry, "merge", work=work)
        if not (request.entry.wrote or request.is_of_a_group):
            self._tell("This entry changed no file, so there is nothing to undo.")
        elif self._view.focus_name == "journal":
            files, diff = (self._ui.keys.label(f"focus_{pane}") for pane in ("files", "diff"))
            self._tell(f"First go to a file with {files}, or to a hunk with {diff}.")
        elif isinstance(part := part_at_cursor(self._diff, self._view.focus_name), str):
            self._tell(part)
        else:
            await self._offer(request._replace(part=part))

    async def do_roll_back_since(self) -> None:
        if entry := self._selected_entry("roll_back_since"):
            await self._offer(UndoRequest(entry, "merge", and_later=True))

    async def do_roll_back_turn(self) -> None:
        if entry := self._part_of_a_turn("roll_back_turn"):
            await self._offer(UndoRequest(entry, "merge", extent="turn"))

    async def do_roll_back_session(self) -> None:
        if entry := self._part_of_a_turn("roll_back_session"):
            await self._offer(UndoRequest(entry, "merge", extent="session"))

    async def do_recover(self) -> None:
        plans = [plan for plan in self._controller.snapshot.plans if plan.state == "interrupted"]
        if not plans:
            self._tell(self._controller.snapshot.error or "Nothing was interrupted.")
            return
        selected = self._controller.selection and self._controller.selection.plan
        plan = selected if selected and selected.state == "interrupted" else plans[0]

        async def ask(undo: UndoPreview) -> None:
            then = partial(self._recover, plan, undo)
            dialog = ConfirmUndo(self._ui, f"Recover {plan.label}", undo, "recover", then)
            await self._app.push_screen(dialog)

        examine = partial(preview_recover, self._controller.project_of(plan).store, plan.digest)
        await self._tasks.read(f"Recovering {plan.label}", examine, ask)

    def _is_on_the_past(self) -> bool:
        selection = self._controller.selection
        return bool(self._selected_work() or (selection and selection.entry))

    def _selected_work(self) -> Work | None:
        plan = self._controller.selection.plan if self._controller.selection else None
        return plan.work if plan else None

    def _selected_entry(self, action: str) -> Operation | None:
        """If there is none, the footer says how to go on."""
        entry = self._controller.selection.entry if self._controller.selection else None
        if entry is None:
            self._controller.focus_pane("journal")
            key = self._ui.keys.label(action)
            self._tell(f"Select the change to undo, then press {key} again.")
        return entry

    def _part_of_a_turn(self, action: str) -> Operation | None:
        work = self._selected_work()
        entry = work.writes[-1] if work else self._selected_entry(action)
        if entry and entry.turn is None:
            self._tell("This entry is no part of an agent's turn.")
            return None
        return entry

    async def _offer(self, request: UndoRequest) -> None:
        store = self._controller.project_of(request.entry).store

        def work() -> UndoPreview | None:
            store.database.require_writable()
            return preview_undo(store, request)

        doing = f"{request.verb.title()}ing {request.name}"
        await self._tasks.read(doing, work, partial(self._ask, request))

    async def _ask(self, request: UndoRequest, undo: UndoPreview | None) -> None:
        if undo is None and request.resolutions:
            self._tell("You kept the files as they are, so nothing was changed.")
        elif undo is None and request.entry.taken_back and (redo := request.as_a_redo):
            await self._offer(redo)
        elif undo is None:
            self._tell(_done_already(request))
        elif undo.conflicts and (request.resolutions or not undo.overtaken):
            await self._resolve(request, undo)
        elif undo.blocker:
            options = self._ways_on(request, undo)
            await self._app.push_screen(blocked_undo(self._ui, undo, options))
        else:
            verb, then = request.verb, partial(self._undo, request, undo)
            force = next(iter(self._forcing(request, undo)), None)
            dialog = ConfirmUndo(self._ui, undo.preview.name, undo, verb, then, force)
            await self._app.push_screen(dialog)

    async def _resolve(self, request: UndoRequest, undo: UndoPreview) -> None:
        files = {each: self._choices.setdefault(each, file) for each, file in undo.conflicts}

        async def go_on(contents: dict[str, bytes | None]) -> None:
            chosen = (each.resolved(contents[each.path], file.side) for each, file in files.items())
            await self._offer(request._replace(resolutions=(*request.resolutions, *chosen)))

        title, options = undo.preview.name, self._forcing(request, undo)
        await self._app.push_screen(
            ConflictView(self._ui, title, [*files.values()], go_on, options)
        )

    def _ways_on(self, request: UndoRequest, undo: UndoPreview) -> list[Option]:
        """No key is a hex digit, which may have been typed ahead for a confirmation."""
        if undo.conflicts:
            resolving = Option("m", "merges all the same", partial(self._resolve, request, undo))
            redo = request.as_a_redo if request.entry.taken_back else None
            redoing = [Option("r", "redoes it", partial(self._offer, redo))] if redo else []
            return [*redoing, resolving, *self._forcing(request, undo)]
        if undo.restorable:
            others = request._replace(part=Part(undo.restorable))
            return [Option("o", "undoes the other files", partial(self._offer, others))]
        return []

    def _forcing(self, request: UndoRequest, undo: UndoPreview) -> list[Option]:
        """Force restores whole files, which is not what someone who picked lines is after."""
        if request.strategy == "force" or not undo.edited or (request.part and request.part.picked):
            return []
        forced = request._replace(strategy="force", resolutions=())
        return [Option(FORCE_KEY, "wipes later edits", partial(self._offer, forced))]

    async def _undo(
        self, request: UndoRequest, undo: UndoPreview, digest: str, reason: str
    ) -> None:
        project = self._controller.project_of(request.entry)

        def work(progress: Progress) -> RollbackResult:
            context = WriteContext(project.actor("tui"), reason, progress=progress)
            return carry_out(project.store, request, digest, context, undo.changes)

        async def report(result: RollbackResult) -> None:
            self._choices.clear()
            if result.status == "noop":
                self._tell(_done_already(request))
                return
            if self._controller.source == "journal":
                self._controller.show_newest_entry()
            self._tell(request.outcome(len(result.changes), len(undo.taken[1:])), "good")
            await self._point_to("Copies of what was wiped", result.rescued)

        self._controller.monitor.pin(None)
        await self._tasks.write(undo.preview.name, work, report)

    async def _recover(self, plan: PlanState, undo: UndoPreview, digest: str, reason: str) -> None:
        project = self._controller.project_of(plan)

        def work(progress: Progress) -> list[Recovered]:
            context = WriteContext(project.actor("tui"), reason, progress=progress)
            return recover(project.store, context, digest, undo.changes)

        async def report(recovered: list[Recovered]) -> None:
            restored = sum(len(each.restored) for each in recovered)
            self._tell(f"Recovered from {plan.label}: {count(restored, 'file')} restored.", "good")
            rescued = {path: place for each in recovered for path, place in each.rescued.items()}
            await self._point_to("Edits made since the crash", rescued)

        await self._tasks.write(f"Recovering {plan.label}", work, report)

    async def _point_to(self, title: str, rescued: dict[str, str]) -> None:
        if rescued:
            body = [say(f"{path} is now at {place}") for path, place in rescued.items()]
            await self._app.push_screen(Notice(self._ui, title, body, "warning"))
