"""Approving several entries of the inbox under one digest."""

from functools import partial
from typing import NamedTuple

from axiom_tui.engine.write.context import Progress, WriteContext
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.model.verify_run import VerifyResult
from axiom_tui.model.wording import count
from axiom_tui.review.batch.combine import Batch, combine
from axiom_tui.review.batch.preview import BatchPreview, preview_of_batch
from axiom_tui.review.decide import approve_together
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.project import Project
from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.dialogs.batch import ConfirmBatch, obstacles_dialog
from axiom_tui.verify.results import Fingerprints, result_for


class _Offer(NamedTuple):
    project: Project
    batch: Batch
    preview: BatchPreview
    results: dict[str, VerifyResult]
    """Of the verify command, by the plan's key."""


class BatchActions(Actions):
    async def offer(self, plans: list[PlanState]) -> None:
        """Show the combined diff of two or more plans, to be approved in one step."""
        project = self._controller.project_of(plans[0])
        await self._tasks.read("Combining the plans", partial(_read, project, plans), self._show)

    async def _show(self, offer: _Offer) -> None:
        ask = partial(self._ask, offer)
        if offer.batch.obstacles:
            await self._app.push_screen(obstacles_dialog(self._ui, offer.batch, ask))
        else:
            await ask()

    async def _ask(self, offer: _Offer) -> None:
        then = partial(self._approve, offer)
        is_behind = any(plan.key in self._controller.snapshot.behind for plan in offer.batch.kept)
        seen = self._controller.seen_changes
        dialog = ConfirmBatch(
            self._ui, offer.batch, offer.preview, offer.results, seen, is_behind, then
        )
        await self._app.push_screen(dialog)

    async def _approve(self, offer: _Offer, confirmation: str) -> None:
        project, batch = offer.project, offer.batch

        def work(progress: Progress) -> AxiomError | None:
            context = WriteContext(project.actor("tui"), progress=progress)
            try:
                approve_together(project, batch, confirmation, context)
            except (AxiomError, OSError) as error:
                return coded(error)
            return None

        async def report(error: AxiomError | None) -> None:
            if error:
                title = f"None of them was {'applied' if batch.members else 'kept'}"
                # A second Enter closes the notice unread, so the footer says it too.
                self._tell(f"{title}.", "bad")
                await self._tasks.explain(title, error)
                return
            self._view.plans.unmark_all()
            self._controller.marks_changed()
            files = count(len({file.path for file in offer.preview.files}), "file")
            self._tell(f"{'Approved' if batch.members else 'Kept'} {batch.name}: {files}.", "good")

        # A plan that is merged on its way must not stay in the inbox as the one being read.
        self._controller.monitor.hold(None)
        self._controller.monitor.pin(None)
        await self._tasks.write(f"Approving {batch.name}", work, report)


def _read(project: Project, plans: list[PlanState]) -> _Offer:
    batch, fingerprints = combine(project, plans), Fingerprints(project.root)
    found = {plan.key: result_for(project.store, plan, fingerprints) for plan in batch.plans}
    results = {key: result for key, result in found.items() if result}
    return _Offer(project, batch, preview_of_batch(project, batch), results)
