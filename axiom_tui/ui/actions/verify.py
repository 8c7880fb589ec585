"""Running the verify command. One run at a time, which goes on while its output is hidden."""

import asyncio
import time
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from axiom_tui.model import clock
from axiom_tui.model.errors import Code, coded
from axiom_tui.model.verify_run import VerifyResult, VerifyRun
from axiom_tui.model.wording import count
from axiom_tui.review.state.plan_state import PlanState, plan_state_of
from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.actions.tasks import Tasks
from axiom_tui.ui.controller import Controller
from axiom_tui.ui.dialogs.notice import Option
from axiom_tui.ui.dialogs.output import OutputDialog
from axiom_tui.ui.dialogs.question import Question, required
from axiom_tui.ui.panes.checks import result_paragraph
from axiom_tui.ui.state.selection import Selection
from axiom_tui.ui.widgets.paragraphs import BLANK, Paragraph, say
from axiom_tui.verify.commands import confirm_command, confirmed_command, suggested_command

if TYPE_CHECKING:
    from axiom_tui.verify.runner import Verifier

_SECONDS_BETWEEN_UPDATES = 0.1
_FRAME_COLUMNS = 4


class _Running(NamedTuple):
    verifier: "Verifier"
    task: asyncio.Task[None]


class VerifyActions(Actions):
    def __init__(self, controller: Controller, tasks: Tasks) -> None:
        super().__init__(controller, tasks)
        self._running: _Running | None = None
        self._dialog: OutputDialog | None = None
        """The one that follows the current run."""

    async def do_test(self) -> None:
        if self._running:
            await self._watch(self._running.verifier)
        elif self._controller.selection:
            await self._test(self._controller.selection)
        else:
            self._tell(self._why_no_plan())

    async def show_result(self, selection: Selection, result: VerifyResult) -> None:
        dialog = OutputDialog(self._ui, selection.about.name)
        self._show_the_end(
            dialog, selection, result.run.output.split("\n"), result_paragraph(result)
        )
        await self._app.push_screen(dialog)

    async def _test(self, selection: Selection, ask: bool = False) -> None:
        root, digest = selection.about.root, selection.about.digest
        store = self._controller.project_of(selection.about).store

        def look() -> tuple[PlanState, str]:
            from axiom_tui.verify.runner import require_testable  # loads psutil

            plan = selection.plan
            if plan is None or plan.work is None:
                plan = plan_state_of(store, digest or "")
            require_testable(store, plan)
            return plan, confirmed_command(root) or self._ui.config.verify_command

        async def go_on(found: tuple[PlanState, str]) -> None:
            plan, command = found
            if ask or not command.strip():
                await self._ask_for_the_command(selection, plan, command or suggested_command(root))
            else:
                await self._start(selection, plan, command)

        if self._running:
            await self._watch(self._running.verifier)
        elif digest:
            await self._tasks.read(f"Testing {selection.about.name}", look, go_on)
        else:
            self._tell("This entry has no plan to test.")

    async def _ask_for_the_command(self, selection: Selection, plan: PlanState, draft: str) -> None:
        async def confirm(command: str) -> None:
            work = partial(confirm_command, plan.root, command)
            await self._tasks.read(
                "Saving the command", work, lambda _: self._start(selection, plan, command)
            )

        body = [
            say("Which command verifies this project? It is remembered, outside the project."),
            BLANK,
            say("It runs on a copy of the tree, but as you, and with the plan's code.", "warning"),
        ]
        read = required("Type a shell command, such as make test.")
        await self._app.push_screen(
            Question(self._ui, f"Test {plan.name}", body, "runs it", read, confirm, draft)
        )

    async def _start(self, selection: Selection, plan: PlanState, command: str) -> None:
        from axiom_tui.verify.runner import Verifier, VerifySettings

        config, project = self._ui.config, self._controller.project_of(plan)
        setup = VerifySettings(
            command,
            config.verify_timeout,
            config.verify_copy_ignored,
            self._app.size.width - _FRAME_COLUMNS,
        )
        verifier = Verifier(project.store, plan, setup)
        work = self._controller.threads.run(
            lambda: verifier.run(project.actor("tui")), must_finish=True, awaited=False
        )
        self._running = _Running(
            verifier, asyncio.create_task(self._follow(selection, verifier, work))
        )
        self._view.header.show_testing(True)
        await self._watch(verifier)

    async def _watch(self, verifier: "Verifier") -> None:
        self._dialog = dialog = OutputDialog(self._ui, verifier.plan.name)
        self._show_progress(dialog, verifier)
        await self._app.push_screen(dialog)

    async def _follow(
        self, selection: Selection, verifier: "Verifier", work: asyncio.Future[VerifyRun]
    ) -> None:
        while not work.done():
            await asyncio.wait([work], timeout=_SECONDS_BETWEEN_UPDATES)
            if self._dialog and self._dialog.is_current:
                self._show_progress(self._dialog, verifier)
        if self._controller.selection:
            await self._controller.results.refresh(self._controller.selection)
        self._running = None
        self._view.header.show_testing(False)
        status = _ending_of(work)
        if self._dialog and self._dialog in self._app.screen_stack:
            self._show_the_end(self._dialog, selection, verifier.transcript.lines(), status)
        else:
            words, tone = status.phrases[0]
            self._tell(f"{verifier.plan.name}: {words}", tone)

    def _show_progress(self, dialog: OutputDialog, verifier: "Verifier") -> None:
        async def cancel() -> None:
            verifier.cancelled.set()

        words = f"Copying the tree: {count(verifier.copied_files, 'file')}"
        if verifier.started_at:
            seconds = time.time() - clock.epoch_seconds(verifier.started_at)
            words = f"`{verifier.setup.command}` has run for {seconds:.0f} s"
            words += f" of at most {verifier.setup.seconds:.0f}"
        selected = self._controller.selection and self._controller.selection.about.digest
        if selected != verifier.plan.digest:
            words = f"Another plan, {verifier.plan.name}, is still being tested. {words}"
        options = [Option("c", "cancels", cancel, closes=False)]
        dialog.show(verifier.transcript.lines(), say(words, "accent", "… "), options, "hides it")

    def _show_the_end(
        self, dialog: OutputDialog, selection: Selection, lines: list[str], status: Paragraph
    ) -> None:
        options = [
            Option("t", "runs it again", partial(self._test, selection)),
            Option("e", "edits the command", partial(self._test, selection, ask=True)),
        ]
        dialog.show(lines, status, options, "closes")

    def stop(self) -> None:
        if self._running:
            self._running.verifier.cancelled.set()
            self._running.task.cancel()


def _ending_of(work: asyncio.Future[VerifyRun]) -> Paragraph:
    try:
        return result_paragraph(VerifyResult(work.result()))
    except Exception as error:
        cause = coded(error)
        return say(cause.message, "warning" if cause.code == Code.TASK_CANCELLED else "bad", "✗ ")
