"""Pane 1: the inbox."""

from collections.abc import Callable

from rich.segment import Segment

from axiom_tui.model.clock import age
from axiom_tui.model.wording import count
from axiom_tui.review.standing import Standing
from axiom_tui.review.verdict import Assessment
from axiom_tui.ui.ink import Tone
from axiom_tui.ui.look import Look
from axiom_tui.ui.panes.listing import ListPane
from axiom_tui.ui.runs import Runs, safe, spread

_WIDE = 64
_BY_STATE: dict[str, tuple[str, Tone]] = {
    "stale": ("◌", "warning"),
    "superseded": ("◌", "muted"),
    "interrupted": ("!", "bad"),
    "invalid": ("?", "bad"),
}


class PlansPane(ListPane[Standing]):
    def __init__(
        self,
        look: Look,
        on_select: Callable[[], None],
        assessment_of: Callable[[Standing], Assessment | None],
    ) -> None:
        super().__init__(look, "plans", on_select)
        self._assessment_of = assessment_of

    def draw_item(self, item: Standing, width: int) -> list[Runs]:
        ink = self.look.ink
        symbol, word, tone = self._status(item)
        right = [Segment(word, ink.tone(tone))]
        if width >= _WIDE and item.bundle:
            files = count(len(item.bundle.manifest.artifacts), "file")
            details = f"{files:>11}  {age(item.sealed_at):>10}  "
            right = [Segment(details, ink.muted), Segment(f"{word:>11}", ink.tone(tone))]
        return [spread([Segment(f"{symbol} ", ink.tone(tone)), safe(item.name)], right, width)]

    def key_of(self, item: Standing) -> str:
        return item.digest

    def words_of(self, item: Standing) -> str:
        return " ".join([item.name, item.digest, item.state, self._status(item)[1], *item.tree])

    def hint(self) -> str:
        return "Nothing waits. A plan appears here when an agent seals it."

    def badge(self) -> Runs:
        return [Segment(f"({len(self.all_items)})")] if self.all_items else []

    def _status(self, plan: Standing) -> tuple[str, str, Tone]:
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
        return ("✗", "blocked", "warning") if assessment.obstacle else ("●", "pass", "good")
