"""Making a new plan of the one on screen, and going on with that."""

from collections.abc import Callable, Sequence

from axiom_tui.engine.write.context import Progress
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.review.edit.amend import require_amendable
from axiom_tui.review.state.plan_state import PlanState, key_of
from axiom_tui.store.store import Store
from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.terminal.editor import EditorFile


class Amender(Actions):
    def is_amendable(self, plan: PlanState, stale: bool = False) -> bool:
        try:
            if plan.work is None:
                require_amendable(plan, stale)
        except AxiomError as error:
            self._tell(error.message)
            return False
        return True

    async def edited(self, path: str, content: bytes, line: int) -> tuple[EditorFile, bytes] | None:
        scratch = EditorFile(path, content)
        try:
            edited = scratch.edit(self._app, line)
        except (AxiomError, OSError) as error:
            cause = coded(error)
            message = cause.message + scratch.keep_if_changed()
            await self._tasks.explain("Nothing was edited", AxiomError(cause.code, message))
            return None
        if edited != content:
            return scratch, edited
        scratch.discard()
        self._tell("Nothing was changed.")
        return None

    async def amend_with(
        self,
        plan: PlanState,
        step: Callable[[Store], str],
        notice: str,
        scratches: Sequence[EditorFile] = (),
    ) -> None:
        """`step` gives the new plan's digest, or the name of an entry of unreviewed work."""
        store, earlier = self._controller.project_of(plan).store, self._diff.stream
        earlier.bookmark = self._diff.bookmark()

        def work(_: Progress) -> str:
            try:
                return step(store)
            except (AxiomError, OSError) as error:
                raise _keeping(error, scratches) from error

        async def show(digest: str) -> None:
            for scratch in scratches:
                scratch.discard()
            key = plan.key if plan.workspace else key_of(plan.root, digest)
            self._controller.select_amended(key, earlier)
            self._tell(notice, "good")

        self._controller.monitor.pin(None)
        await self._tasks.write(f"Changing {plan.label}", work, show)


def _keeping(error: Exception, scratches: Sequence[EditorFile]) -> AxiomError:
    cause = coded(error)
    kept = "".join(f" Your edit is kept in {each.file}" for each in scratches)
    return AxiomError(cause.code, cause.message + kept)
