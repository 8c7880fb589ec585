"""Pane 4: the findings of the checks, our own signals, the signers and the verify run."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeAlias

from rich.segment import Segment

from axiom_tui.diff.visible import visible
from axiom_tui.model.assessment import Signal, Signer, unreported
from axiom_tui.model.guards import awaits_a_guard
from axiom_tui.model.verify_run import VerifyResult
from axiom_tui.review.history.descriptions import labels_of, place_of
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.list_pane import ListPane
from axiom_tui.ui.widgets.paragraphs import Paragraph, Phrase, say
from axiom_tui.ui.widgets.segments import Segments
from axiom_tui.ui.widgets.styles import Tone

if TYPE_CHECKING:
    from axiom_tui.model.report import CheckReport, Finding

Advice: TypeAlias = "Finding | Signal"
_Item: TypeAlias = "Advice | Signer | VerifyResult"

_SEVERITIES: dict[str, Phrase] = {
    "error": ("✗ ", "bad"),
    "warn": ("▲ ", "warning"),
    "info": ("i ", "muted"),
}
_SIGNERS: dict[str, Phrase] = {
    "trusted": ("✓ ", "good"),
    "untrusted": ("? ", "warning"),
    "bad": ("✗ ", "bad"),
}


def advice_paragraph(advice: Advice) -> Paragraph:
    if isinstance(advice, Signal):
        lead: Phrase = ("! ", "warning")
        name = "signal"
    else:
        lead = _SEVERITIES[advice.severity]
        name = f"{advice.severity} {advice.id}"
    phrases: list[Phrase] = [(visible(advice.message), "text"), (f" ({visible(name)})", "muted")]
    if not isinstance(advice, Signal):
        phrases += [(f" {visible(label)}", "accent") for label in labels_of(advice)]
    if advice.path and not _names_its_path(advice):
        phrases.insert(0, (f"{visible(place_of(advice))}: ", "strong"))
    return Paragraph(tuple(phrases), lead)


def signer_paragraph(signer: Signer) -> Paragraph:
    sign, tone = _SIGNERS[signer.status]
    return Paragraph(((visible(signer.message), tone),), (sign, tone))


def result_paragraph(result: VerifyResult) -> Paragraph:
    sign, tone = _sign_of(result)
    return say(result.sentence, tone, lead=f"{sign} ")


def _sign_of(result: VerifyResult) -> Phrase:
    if not result.holds:
        return "◌", "warning"
    return ("✓", "good") if result.all_passed else ("✗", "bad")


def _paragraph(item: _Item) -> Paragraph:
    if isinstance(item, Signer):
        return signer_paragraph(item)
    return result_paragraph(item) if isinstance(item, VerifyResult) else advice_paragraph(item)


def _names_its_path(advice: Advice) -> bool:
    return not isinstance(advice, Signal) and f" {advice.path} " in f" {advice.message}"


class ChecksPane(ListPane[_Item]):
    def __init__(self, ui: UiContext, on_select: Callable[[], None]) -> None:
        super().__init__(ui, "checks", on_select)
        self._report: CheckReport | None = None
        self._signals = 0
        self._result: VerifyResult | None = None
        self._remark = ""

    def show(
        self,
        report: CheckReport | None,
        signals: list[Signal],
        result: VerifyResult | None,
        remark: str,
        signers: Sequence[Signer] = (),
    ) -> None:
        """`remark` stands in the pane if there is nothing to list."""
        self._report, self._signals, self._remark = report, len(signals), remark
        self._result = result
        items: list[_Item] = [*(report.findings if report else ()), *signals]
        items += unreported(signers, report)
        items += [result] if result else []
        self.set_items(items, from_the_top=items != self.all_items)

    def draw_item(self, item: _Item, width: int) -> list[Segments]:
        return _paragraph(item).lines(self.ui.styles, width)

    def lines_of(self, items: Sequence[_Item], width: int) -> int:
        return sum(len(self.draw_item(item, width)) for item in items)

    def key_of(self, item: _Item) -> str:
        return "result" if isinstance(item, VerifyResult) else repr(item)

    def words_of(self, item: _Item) -> str:
        return " ".join(text for text, _ in _paragraph(item).phrases)

    def hint(self) -> str:
        return self._remark or "The check report of the selected plan appears here."

    def badge(self) -> Segments:
        styles, segments = self.ui.styles, []
        if awaits_a_guard(self._report):
            segments.append(Segment("running", styles.tone("accent")))
        elif self._report:
            tone: Tone = "good" if self._report.verdict == "pass" else "bad"
            segments.append(Segment(self._report.verdict, styles.tone(tone)))
        if self._signals:
            segments.append(Segment(f"{' ' if segments else ''}!{self._signals}", styles.warning))
        if self._result:
            sign, tone = _sign_of(self._result)
            segments.append(Segment(f"{', ' if segments else ''}test {sign}", styles.tone(tone)))
        return segments
