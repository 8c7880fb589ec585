"""Pane 1: the inbox."""

from collections.abc import Callable
from pathlib import Path

from rich.segment import Segment

from axiom_tui.model.clock import age
from axiom_tui.model.report import Assessment
from axiom_tui.model.wording import count, some
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.list_pane import ListPane
from axiom_tui.ui.widgets.segments import Segments, cells, elided, joined, safe, spread
from axiom_tui.ui.widgets.styles import Tone

_WIDE = 64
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
        assessment_of: Callable[[PlanState], Assessment | None],
    ) -> None:
        super().__init__(ui, "plans", on_select)
        self._roots = roots
        self._assessment_of = assessment_of
        self._awaited: dict[str, str] = {}
        self._stuck: dict[str, str] = {}
        self._is_unreadable = False

    def mark_unreadable(self, is_unreadable: bool) -> None:
        if is_unreadable != self._is_unreadable:
            self._is_unreadable = is_unreadable
            self.redraw()

    def mark_agents(self, awaited: dict[str, str], stuck: dict[str, str]) -> None:
        if (awaited, stuck) != (self._awaited, self._stuck):
            self._awaited, self._stuck = awaited, stuck
            self.redraw()

    def draw_item(self, item: PlanState, width: int) -> list[Segments]:
        styles = self.ui.styles
        symbol, word, tone = self._status(item)
        left = [Segment(f"{symbol} ", styles.tone(tone)), safe(item.name)]
        origin = self._origin(item, width)
        if width < _WIDE or not item.bundle:
            first = spread(left, [Segment(word, styles.tone(tone))], width)
            return [first, elided([Segment("  "), *origin], width)] if origin else [first]
        files = count(len(item.bundle.manifest.artifacts), "file")
        right = [
            Segment(f"{files:>10}  {age(item.sealed_at):>10}  ", styles.muted),
            Segment(f"{word:>8}", styles.tone(tone)),
        ]
        room = max(width // 3, width - cells(left + right) - 2)
        return [spread(left, [*elided(origin, room), *right], width)]

    def key_of(self, item: PlanState) -> str:
        return item.key

    def words_of(self, item: PlanState) -> str:
        origin = [segment.text for segment in self._origin(item)]
        state = [item.state, self._status(item)[1]]
        return " ".join([item.name, item.digest, *state, *origin, *item.tree])

    def hint(self) -> str:
        if self._is_unreadable:
            return "The plans cannot be read."
        if self._stuck:
            agents = some(sorted(set(self._stuck.values())))
            return f"{agents} is stuck: its last plans were refused."
        return "Nothing waits. A plan appears here when an agent seals it."

    def badge(self) -> Segments:
        return [Segment(f"({len(self.all_items)})")] if self.all_items else []

    def _origin(self, plan: PlanState, width: int = _WIDE) -> Segments:
        styles = self.ui.styles
        parts = [safe(self._roots[plan.root], styles.strong)] if self._roots else []
        if plan.key in self._awaited:
            name = elided([safe(self._awaited[plan.key])], width - len("   waits"))
            parts.append(
                Segment(f"{''.join(segment.text for segment in name)} waits", styles.accent)
            )
        elif plan.agent:
            parts.append(safe(plan.agent, styles.muted))
        if plan.open_review and plan.open_review.session in self._stuck:
            parts.append(Segment("stuck", styles.bad))
        if plan.amendments:
            parts.append(Segment("changed by you", styles.warning))
        return joined(parts)

    def _status(self, plan: PlanState) -> tuple[str, str, Tone]:
        if plan.state in _BY_STATE:
            symbol, tone = _BY_STATE[plan.state]
            return symbol, plan.state, tone
        if plan.being_written:
            return "●", "applying", "accent"
        assessment = self._assessment_of(plan)
        if assessment is None:
            return "●", "…", "muted"
        if assessment.report and assessment.report.verdict != "pass":
            return "✗", assessment.report.verdict, "bad"
        if assessment.blocker:
            return "✗", "blocked", "warning"
        return "●", "undo" if plan.undo else "pass", "good"
