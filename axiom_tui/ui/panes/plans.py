"""Pane 1: the inbox, with one row for each plan."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

from rich.segment import Segment

from axiom_tui.model.clock import short_age
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.wording import count, shortened, some
from axiom_tui.model.workspace import DEFAULT_NAME
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.status import status_of
from axiom_tui.review.watch.monitor import Snapshot
from axiom_tui.ui.diff.header import line_counts
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.list_pane import ListPane
from axiom_tui.ui.widgets.paragraphs import Paragraph, say
from axiom_tui.ui.widgets.segments import Segments, cells, elided, joined, safe, spread
from axiom_tui.ui.widgets.styles import Tone
from axiom_tui.ui.workers.assessments import Assessments
from axiom_tui.ui.workers.summaries import Summaries

_SHORTEST_TITLE = 12
# Columns go, from the last, until the title and the status have this many cells.
_ROOM_BEFORE_COLUMNS = 22
_LONGEST_AGENT = 10
_SHORTEST_INTENT = 16
_UNCHECKED = "…"
_SYMBOLS: dict[str, tuple[str, Tone]] = {
    "pass": ("●", "good"),
    "undo": ("●", "good"),
    "checking": ("●", "muted"),
    "applying": ("●", "accent"),
    "unreviewed": ("◆", "warning"),
    "fail": ("✗", "bad"),
    "error": ("✗", "bad"),
    "blocked": ("✗", "warning"),
    "stale": ("◌", "warning"),
    "mergeable": ("◌", "warning"),
    "conflicts": ("◌", "bad"),
    "sent back": ("◌", "muted"),
    "newer plan": ("◌", "warning"),
    "superseded": ("◌", "muted"),
    "approved": ("◐", "accent"),
    "diverged": ("!", "bad"),
    "interrupted": ("!", "bad"),
    "invalid": ("?", "bad"),
}
_STATES = (*(word.replace(" ", "-") for word in _SYMBOLS), "pending", "signal", "clean")


class PlansPane(ListPane[PlanState]):
    def __init__(
        self,
        ui: UiContext,
        roots: dict[Path, str],
        on_select: Callable[[], None],
        assessments: Assessments,
        summaries: Summaries,
    ) -> None:
        super().__init__(ui, "plans", on_select)
        self._roots = roots
        self._assessments = assessments
        self._summaries = summaries
        self._snapshot = Snapshot()
        self._marked: set[str] = set()
        self._overlapping: set[str] = set()
        self._column_widths: list[int] | None = None
        self._filter_mistake = ""

    @property
    def marked(self) -> list[PlanState]:
        """Also those that the filter hides."""
        return [plan for plan in self.all_items if plan.key in self._marked]

    def toggle_marks(self, plans: Sequence[PlanState]) -> None:
        """Mark them all, unless they all are."""
        keys = {plan.key for plan in plans}
        self._marked = self._marked - keys if keys <= self._marked else self._marked | keys
        self.redraw()

    def unmark_all(self) -> None:
        self.toggle_marks(self.marked)

    def follow(self, snapshot: Snapshot) -> None:
        old, self._snapshot = self._snapshot, snapshot
        if snapshot.plans is not old.plans:
            self._follow_marks(snapshot.plans)
            self._overlapping = _overlapping(snapshot.plans)
        if _shown_of(old) != _shown_of(snapshot):
            self.redraw()

    def redraw(self) -> None:
        self._column_widths = None
        super().redraw()

    def height_of(self, row: int) -> int:
        return 1

    def draw_item(self, item: PlanState, width: int) -> list[Segments]:
        styles, status = self.ui.styles, self._status(item)
        is_marked = item.key in self._marked
        sign, tone = _SYMBOLS.get(status, ("●", "muted"))
        tone = "warning" if tone == "good" and self._has_signals(item) else tone
        symbol = Segment(f"{sign} ", styles.tone(tone))
        if is_marked:
            symbol = Segment("✓ ", styles.accent + styles.strong)
        root = (
            [safe(f"{self._roots[item.root]}:", styles.muted), Segment(" ")] if self._roots else []
        )
        title = safe(item.title, styles.accent + styles.strong if is_marked else None)
        *columns, agent = self._columns(item, width)
        right = [Segment(status or _UNCHECKED, styles.tone(tone)), *chain(*columns), *agent]
        activity = [] if agent else self._activity(item)
        if notes := joined([*activity, *self._notes(item)], " "):
            room = width - cells([symbol, *right]) - min(cells([title]), _SHORTEST_TITLE) - 2
            whole_activity = cells(activity) + bool(activity and len(notes) > len(activity))
            right = [*elided(notes, max(room, whole_activity)), Segment(" "), *right]
        left = [symbol, *root, title]
        room, intent = width - cells(left + right) - 3, self._subtitle(item)
        if intent and room >= _SHORTEST_INTENT:
            left += [Segment("  "), safe(shortened(intent, room), styles.muted)]
        return [spread(left, right, width)]

    def key_of(self, item: PlanState) -> str:
        return item.key

    def narrowed(self, items: Sequence[PlanState]) -> Sequence[PlanState]:
        from axiom_tui.review.history.inbox_search import Listed, find_plans  # not at start-up
        from axiom_tui.review.history.query import query_from

        rows = [Listed(plan, self._states(plan), self._texts(plan)) for plan in items]
        self._filter_mistake = ""
        try:
            return find_plans(rows, query_from(self.filter, _STATES), self._snapshot.history or [])
        except AxiomError as error:
            self._filter_mistake = error.message
            return []

    def when_empty(self) -> list[Paragraph]:
        if self.filter.strip() and self._filter_mistake:
            return [say(self._filter_mistake, "warning")]
        return super().when_empty()

    def hint(self) -> str:
        if self._snapshot.error:
            return "The plans cannot be read."
        if stuck := self._snapshot.stuck:
            return f"{some(sorted(set(stuck.values())))} is stuck: its last plans were refused."
        return "Nothing waits. An agent's plans and work appear here."

    def badge(self) -> Segments:
        if marked := self.marked:
            return [
                Segment(f"{len(marked)} of {len(self.all_items)} marked", self.ui.styles.accent)
            ]
        return [Segment(f"({len(self.all_items)})")] if self.all_items else []

    def _follow_marks(self, plans: list[PlanState]) -> None:
        """A mark ends when its plan leaves, and passes to what the reviewer made of the plan."""
        earlier = {(each.root, each.review.id) for each in self.marked if each.review}
        self._marked = {
            plan.key
            for plan in plans
            if plan.key in self._marked
            or (plan.review and (plan.root, plan.review.amends) in earlier)
        }

    def _status(self, plan: PlanState) -> str:
        return status_of(plan, self._assessments.known(plan), self._assessments.conflicts(plan))

    def _has_signals(self, plan: PlanState) -> bool:
        assessment = self._assessments.known(plan)
        return bool((assessment and assessment.signals) or self._summaries.of(plan).signals)

    def _signal_mark(self, plan: PlanState) -> Segment:
        """Plans of a backlog often share a file, and that must not hide the graver signals."""
        styles = self.ui.styles
        if self._has_signals(plan):
            return Segment("!", styles.warning + styles.strong)
        return Segment("=" if plan.key in self._overlapping else " ", styles.muted)

    def _columns(self, plan: PlanState, width: int) -> list[Segments]:
        """Each is as wide as the rows need, so that they line up, or empty if it does not fit."""
        if self._column_widths is None:
            rows = [self._cells_of(each) for each in self.all_items]
            self._column_widths = [max(map(cells, column)) for column in zip(*rows, strict=True)]
        columns, room = [], width - _ROOM_BEFORE_COLUMNS
        for content, wanted in zip(self._cells_of(plan), self._column_widths, strict=True):
            room -= wanted and wanted + 1
            padding = Segment(" " * (wanted + 1 - cells(content)))
            columns.append([padding, *content] if wanted and room >= 0 else [])
        return columns

    def _cells_of(self, plan: PlanState) -> list[Segments]:
        styles = self.ui.styles
        counts = self._summaries.of(plan).line_counts
        files = [Segment(count(len(plan.paths), "file"), styles.muted)] if plan.paths else []
        name = self._snapshot.awaited.get(plan.key) or plan.agent or ""
        agent = elided([safe(name, styles.muted)], _LONGEST_AGENT)
        return [
            [self._signal_mark(plan)],
            line_counts(*counts, styles) if counts else files,
            [Segment(short_age(plan.sealed_at), styles.muted)],
            agent + [each for word in self._activity(plan) for each in (Segment(" "), word)],
        ]

    def _activity(self, plan: PlanState) -> Segments:
        """What its agent is doing."""
        if plan.key in self._snapshot.awaited:
            return [Segment("waits", self.ui.styles.accent)]
        is_working = plan.session in self._snapshot.working and (plan.work or plan.workspace)
        return [Segment("works", self.ui.styles.muted)] if is_working else []

    def _notes(self, plan: PlanState) -> Segments:
        """The most pressing first."""
        styles, snapshot, notes = self.ui.styles, self._snapshot, []
        if plan.work and plan.key in snapshot.behind:
            notes.append(Segment("wrote more", styles.warning))
        if plan.open_review and plan.open_review.session in snapshot.stuck:
            notes.append(Segment("stuck", styles.bad))
        if any(step.kind != "merged" for step in plan.amendments):
            notes.append(Segment("amended", styles.warning))
        if plan.workspace not in (None, DEFAULT_NAME):
            notes.append(safe(f"in {plan.workspace}", styles.muted))
        return notes

    def _subtitle(self, plan: PlanState) -> str:
        # One prompt can lead to several plans.
        if plan.packed_bundle and plan.title != plan.plain_name:
            return plan.plain_name
        intent = self._summaries.of(plan).intent
        return "" if intent.removesuffix(".") == plan.title else intent

    def _states(self, plan: PlanState) -> set[str]:
        states = {plan.state, self._status(plan).replace(" ", "-")}
        if self._has_signals(plan):
            return states | {"signal"}
        is_read = self._summaries.of(plan).line_counts is not None
        return states | {"clean"} if is_read and "pass" in states else states

    def _texts(self, plan: PlanState) -> list[str]:
        summary = self._summaries.of(plan)
        words = [plan.title, plan.name, plan.digest, plan.agent, self._roots.get(plan.root)]
        words += [summary.intent, plan.turn and plan.turn.prompt, plan.state]
        words += [self._status(plan), *plan.paths]
        words += [note.text for note in self._activity(plan) + self._notes(plan)]
        return ["\n".join(filter(None, words)).casefold(), summary.changed_text]


def _overlapping(plans: list[PlanState]) -> set[str]:
    """The keys of the waiting plans that share a file with another."""
    waiting = [plan for plan in plans if plan.waiting]
    if len(waiting) < 2:
        return set()
    writers = Counter((plan.root, path) for plan in waiting for path in plan.paths)
    return {
        plan.key for plan in waiting if any(writers[plan.root, path] > 1 for path in plan.paths)
    }


def _shown_of(snapshot: Snapshot) -> object:
    """What the rows show of a snapshot, besides its plans."""
    return snapshot.awaited, snapshot.stuck, snapshot.working, snapshot.behind, snapshot.error
