"""What the inbox shows and searches of each plan's diff, read in the background."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from axiom_tui.model.assessment import Signal
from axiom_tui.model.errors import AxiomError
from axiom_tui.review.preview.preview import Preview, preview_of
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.project import Project
from axiom_tui.ui.workers.assessments import Assessments
from axiom_tui.ui.workers.messages import PlanAssessed
from axiom_tui.ui.workers.threads import Job, LatestWorker, Threads

# A larger plan is read once it is selected.
_MOST_FILES = 200


class Summary(NamedTuple):
    line_counts: tuple[int, int] | None = None
    signals: Sequence[Signal] = ()
    intent: str = ""
    changed_text: str = ""
    """The added and removed lines, case-folded for the filter."""


class Summaries:
    def __init__(
        self, projects: dict[Path, Project], assessments: Assessments, threads: Threads
    ) -> None:
        self._assessments = assessments
        self._projects = projects
        self._threads = threads
        self._worker = LatestWorker(threads)
        self._known: dict[str, tuple[PlanState, Summary]] = {}
        self._reading: list[PlanState] = []

    def of(self, plan: PlanState) -> Summary:
        """Until a plan that has changed is read again, its row keeps what it had."""
        found = self._known.get(plan.key)
        return found[1] if found else Summary()

    def follow(self, plans: list[PlanState], selected: PlanState | None) -> None:
        """The selected plan is being loaded anyway, and comes to `take`."""
        keys = {plan.key for plan in plans}
        for key in set(self._known) - keys:
            self._known.pop(key, None)
        unread = [
            plan
            for plan in plans
            if plan is not selected and len(plan.paths) <= _MOST_FILES and not self._has(plan)
        ]
        if not set(map(id, unread)) <= set(map(id, self._reading)):
            self._reading = unread
            self._worker.start(partial(self._read_all, unread))

    def take(self, plan: PlanState, preview: Preview, signals: list[Signal]) -> None:
        if not self._has(plan):
            self._threads.run(partial(self._keep, plan, preview, signals))

    def _has(self, plan: PlanState) -> bool:
        found = self._known.get(plan.key)
        return found is not None and found[0] is plan

    def _read_all(self, plans: list[PlanState], job: Job) -> None:
        from axiom_tui.review.signals.collect import signals_of  # after the first paint

        self._threads.wait_for_paint()
        for plan in plans:
            if not job.is_current:
                return
            with suppress(AxiomError, OSError):  # selecting the plan says why
                preview = preview_of(self._projects[plan.root].store, plan)
                self._keep(plan, preview, signals_of(preview))

    def _keep(self, plan: PlanState, preview: Preview, signals: list[Signal]) -> None:
        from axiom_tui.review.history.search import changed_lines  # after the first paint
        from axiom_tui.review.signals.credentials import without_repeats

        signals = without_repeats(signals, self._assessments.assess(plan).report)
        text = "\n".join(changed_lines(preview)).casefold()
        counts = preview.line_counts() if preview.changes else None
        self._known[plan.key] = plan, Summary(counts, signals, preview.intent or "", text)
        self._threads.post(PlanAssessed())
