"""Pane 1: the inbox."""

from collections.abc import Callable
from pathlib import Path

from rich.segment import Segment

from axiom_tui.model.clock import age
from axiom_tui.model.wording import count, some
from axiom_tui.model.workspace import DEFAULT_NAME
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.watch.monitor import Snapshot
from axiom_tui.ui.diff.header import line_counts
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.list_pane import ListPane
from axiom_tui.ui.widgets.segments import Segments, cells, elided, joined, safe, spread
from axiom_tui.ui.widgets.styles import Tone
from axiom_tui.ui.workers.assessments import Assessments

_WIDE = 64
_SIZE_CELLS = 10
_BY_STATE: dict[str, tuple[str, Tone]] = {
    "stale": ("◌", "warning"),
    "approved": ("◐", "accent"),
    "diverged": ("!", "bad"),
    "superseded": ("◌", "muted"),
    "interrupted": ("!", "bad"),
    "invalid": ("?", "bad"),
}


class PlansPane(ListPane[PlanState]):
    def __init__(
        self,
        ui: UiContext,
        roots: dict[Path, str],
        on_select: Callable[[], None],
        assessments: Assessments,
    ) -> None:
        super().__init__(ui, "plans", on_select)
        self._roots = roots
        self._assessments = assessments
        self._snapshot = Snapshot()

    def follow(self, snapshot: Snapshot) -> None:
        old, self._snapshot = self._snapshot, snapshot
        if _marks(old) != _marks(snapshot):
            self.redraw()

    def draw_item(self, item: PlanState, width: int) -> list[Segments]:
        styles = self.ui.styles
        symbol, word, tone = self._status(item)
        left = [Segment(f"{symbol} ", styles.tone(tone)), safe(item.title)]
        counts = self._assessments.line_counts(item)
        size = line_counts(*counts, styles) if counts else []
        origin = self._origin(item, width - cells(size) - 1)
        if width < _WIDE or not (item.bundle or item.work or item.scanned):
            first = spread(left, [Segment(word, styles.tone(tone))], width)
            return [first, spread([Segment("  "), *origin], size, width)] if origin else [first]
        size = size or [Segment(count(len(item.paths), "file"), styles.muted)]
        right = [
            Segment(" " * max(_SIZE_CELLS - cells(size), 1)),
            *size,
            Segment(f"  {age(item.sealed_at):>10}  ", styles.muted),
            Segment(f"{word:>8}", styles.tone(tone)),
        ]
        room = max(width // 4, width - cells(left + right) - 2)
        return [spread(left, [*elided(origin, room), *right], width)]

    def key_of(self, item: PlanState) -> str:
        return item.key

    def words_of(self, item: PlanState) -> str:
        origin = [segment.text for segment in self._origin(item)]
        state = [item.state, self._status(item)[1]]
        return " ".join([item.title, item.name, item.digest, *state, *origin, *item.paths])

    def hint(self) -> str:
        if self._snapshot.error:
            return "The plans cannot be read."
        if stuck := self._snapshot.stuck:
            return f"{some(sorted(set(stuck.values())))} is stuck: its last plans were refused."
        return "Nothing waits. An agent's plans and work appear here."

    def badge(self) -> Segments:
        return [Segment(f"({len(self.all_items)})")] if self.all_items else []

    def _origin(self, plan: PlanState, width: int = _WIDE) -> Segments:
        styles, snapshot = self.ui.styles, self._snapshot
        parts = [safe(self._roots[plan.root], styles.strong)] if self._roots else []
        if plan.key in snapshot.awaited:
            name = elided([safe(snapshot.awaited[plan.key])], width - len("   waits …"))
            parts.append(
                Segment(f"{''.join(segment.text for segment in name)} waits", styles.accent)
            )
        elif plan.agent:
            is_working = plan.session in snapshot.working and (plan.work or plan.workspace)
            parts.append(safe(f"{plan.agent} works" if is_working else plan.agent, styles.muted))
        if plan.workspace not in (None, DEFAULT_NAME):
            parts.append(safe(f"in {plan.workspace}", styles.muted))
        if plan.work and plan.key in snapshot.behind:
            parts.append(Segment("wrote more", styles.warning))
        if plan.title != plan.name and not plan.scanned and (not plan.work or plan.work.is_held):
            parts.append(safe(plan.name, styles.muted))
        if plan.open_review and plan.open_review.session in snapshot.stuck:
            parts.append(Segment("stuck", styles.bad))
        if plan.amendments:
            parts.append(Segment("changed by you", styles.warning))
        return joined(parts)

    def _status(self, plan: PlanState) -> tuple[str, str, Tone]:
        if plan.is_outdated:
            return "◌", "newer plan", "warning"
        if plan.state in _BY_STATE:
            symbol, tone = _BY_STATE[plan.state]
            return symbol, plan.state, tone
        if plan.being_written:
            return "●", "applying", "accent"
        if plan.is_sent_back:
            return "◌", "sent back", "muted"
        assessment = self._assessments.known(plan)
        if assessment is None:
            return "●", "…", "muted"
        if assessment.report and assessment.report.verdict != "pass":
            return "✗", assessment.report.verdict, "bad"
        if assessment.blocker:
            return "✗", "blocked", "warning"
        if plan.work:
            return "◆", "unreviewed", "warning"
        return "●", "undo" if plan.undo else "pass", "good"


def _marks(snapshot: Snapshot) -> object:
    """What the rows show of a snapshot, besides its plans."""
    return snapshot.awaited, snapshot.stuck, snapshot.working, snapshot.behind, snapshot.error
