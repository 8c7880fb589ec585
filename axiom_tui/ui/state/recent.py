"""A selection seen a moment ago keeps its place, its folds and what was seen of it."""

from axiom_tui.model.operation import Operation
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.ui.screen import MainScreen
from axiom_tui.ui.state.selection import Selection

_MOST_KEPT = 6


class RecentSelections:
    def __init__(self, screen: MainScreen) -> None:
        self._screen = screen
        self._by_key: dict[str, Selection] = {}

    def of(self, about: PlanState | Operation) -> Selection:
        earlier = self._by_key.pop(about.key, None)
        if earlier and _same(earlier.about, about):
            earlier.about = about
            return self._keep(earlier)
        selection = self.start_anew(about)
        if earlier and earlier is self._screen.selection:
            selection.stream.bookmark = self._screen.diff.bookmark()
        if earlier and _can_grow(earlier.plan):  # its files may have moved in the list
            selection.previous = earlier.previous or earlier.stream
            if not earlier.previous:
                is_whole = not earlier.shows_revision
                earlier.stream.bookmark = selection.stream.bookmark if is_whole else None
            selection.stream.bookmark = None
        return selection

    def start_anew(self, about: PlanState | Operation) -> Selection:
        return self._keep(Selection(about))

    def _keep(self, selection: Selection) -> Selection:
        self._by_key[selection.about.key] = selection
        if len(self._by_key) > _MOST_KEPT:
            del self._by_key[next(iter(self._by_key))]
        return selection


def _can_grow(plan: PlanState | None) -> bool:
    return bool(plan and (plan.work or plan.workspace))


def _same(one: PlanState | Operation, other: PlanState | Operation) -> bool:
    if isinstance(one, PlanState) and isinstance(other, PlanState) and one.work:
        # The end of its turn changes only the words above the diff.
        rejections = {each.operation and each.operation.id for each in (one, other)}
        return one.digest == other.digest and len(rejections) == 1
    if isinstance(one, PlanState) and isinstance(other, PlanState) and one.workspace:
        # One that is superseded stays as it was read.
        is_as_read = other.state == "superseded" or one.tree == other.tree
        return one.digest == other.digest and is_as_read
    return one is other or (isinstance(one, Operation) and one == other)
