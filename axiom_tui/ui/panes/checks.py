"""Pane 4: the findings of the checks, our own signals, and the verify run."""

from collections.abc import Callable

from rich.segment import Segment

from axiom_tui.diff.visible import visible
from axiom_tui.model.report import CheckReport, Finding, Signal
from axiom_tui.model.verify_run import Result
from axiom_tui.review.history.descriptions import labels_of, place_of
from axiom_tui.ui.widgets.context import Look
from axiom_tui.ui.widgets.list_pane import ListPane
from axiom_tui.ui.widgets.paragraphs import Paragraph, Phrase, say
from axiom_tui.ui.widgets.segments import Runs
from axiom_tui.ui.widgets.styles import Tone

Advice = Finding | Signal

_SEVERITIES: dict[str, Phrase] = {
    "error": ("✗ ", "bad"),
    "warn": ("▲ ", "warning"),
    "info": ("i ", "muted"),
}


def advice_paragraph(advice: Advice) -> Paragraph:
    if isinstance(advice, Signal):
        lead: Phrase = ("! ", "warning")
        name = "signal"
    else:
        lead = _SEVERITIES[advice.severity]
        name = f"{advice.severity} {advice.id}"
    phrases: list[Phrase] = [(visible(advice.message), "text"), (f" ({visible(name)})", "muted")]
    if isinstance(advice, Finding):
        phrases += [(f" {visible(label)}", "accent") for label in labels_of(advice)]
    if advice.path and not _names_its_path(advice):
        phrases.insert(0, (f"{visible(place_of(advice))}: ", "strong"))
    return Paragraph(tuple(phrases), lead)


def result_paragraph(result: Result) -> Paragraph:
    sign, tone = _sign_of(result)
    return say(result.sentence, tone, lead=f"{sign} ")


def _sign_of(result: Result) -> Phrase:
    if not result.holds:
        return "◌", "warning"
    return ("✓", "good") if result.all_passed else ("✗", "bad")


def _paragraph(item: Advice | Result) -> Paragraph:
    return result_paragraph(item) if isinstance(item, Result) else advice_paragraph(item)


def _names_its_path(advice: Advice) -> bool:
    return isinstance(advice, Finding) and f" {advice.path} " in f" {advice.message}"


class ChecksPane(ListPane[Advice | Result]):
    def __init__(self, look: Look, on_select: Callable[[], None]) -> None:
        super().__init__(look, "checks", on_select)
        self._report: CheckReport | None = None
        self._signals = 0
        self._result: Result | None = None
        self._remark = ""

    def show(
        self, report: CheckReport | None, signals: list[Signal], result: Result | None, remark: str
    ) -> None:
        """`remark` stands in the pane if there is nothing to list."""
        self._report, self._signals, self._remark = report, len(signals), remark
        self._result = result
        items: list[Advice | Result] = [*(report.findings if report else ()), *signals]
        items += [result] if result else []
        self.set_items(items, from_the_top=items != self.all_items)

    def draw_item(self, item: Advice | Result, width: int) -> list[Runs]:
        return _paragraph(item).lines(self.look.ink, width)

    def key_of(self, item: Advice | Result) -> str:
        return "result" if isinstance(item, Result) else repr(item)

    def words_of(self, item: Advice | Result) -> str:
        return " ".join(text for text, _ in _paragraph(item).phrases)

    def hint(self) -> str:
        return self._remark or "The check report of the selected plan appears here."

    def badge(self) -> Runs:
        ink, runs = self.look.ink, []
        if self._report:
            tone: Tone = "good" if self._report.verdict == "pass" else "bad"
            runs.append(Segment(self._report.verdict, ink.tone(tone)))
        if self._signals:
            runs.append(Segment(f"{' ' if runs else ''}!{self._signals}", ink.warning))
        if self._result:
            sign, tone = _sign_of(self._result)
            runs.append(Segment(f"{', ' if runs else ''}test {sign}", ink.tone(tone)))
        return runs
