"""The dialogs for several entries of the inbox: their combined diff, and what is in its way."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Container, Mapping

from axiom_tui.diff.visible import visible
from axiom_tui.model.verify_run import VerifyResult
from axiom_tui.model.wording import count, shortened, some
from axiom_tui.review.batch.combine import Batch
from axiom_tui.review.batch.preview import BatchPreview, MemberDetails
from axiom_tui.review.history.descriptions import amendments_in_words
from axiom_tui.ui.dialogs.confirm import Confirm
from axiom_tui.ui.dialogs.notice import Choice, Notice, Option
from axiom_tui.ui.diff.pane import DiffPane
from axiom_tui.ui.diff.stream import Stream
from axiom_tui.ui.panes.checks import advice_paragraph, result_paragraph
from axiom_tui.ui.state.preamble import left_out_paragraph
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import BLANK, Paragraph, Phrase, say

_LONGEST_INTENT = 140
_LONGEST_TITLE = 100
_INDENT = "   "


class ConfirmBatch(Confirm):
    """Ctrl-y works as for one plan: with no signal or failed test, once all has been seen."""

    def __init__(
        self,
        ui: UiContext,
        batch: Batch,
        preview: BatchPreview,
        results: Mapping[str, VerifyResult],
        seen: Container[str],
        is_behind: bool,
        then: Callable[[str], Awaitable[None]],
    ) -> None:
        """`seen` has the fingerprints of the changes that were read in their own plans."""
        self._pane = pane = DiffPane(ui, self._note_what_was_seen)
        pane.in_colour = pane.steady = True
        stream = Stream(preview.files, ui.config.context)
        for section in stream.sections:
            section.seen_before = section.file.fingerprint in seen
        pane.show(stream, _preamble(batch, preview, results))
        signals = len(preview.signals) + sum(len(each.signals) for each in preview.members)
        has_failed = not all(result.all_passed for result in results.values())
        self._may_be_quick = ui.config.quick_confirm and not (signals or has_failed)
        self._summary = [_summary(batch, preview, signals, has_failed)]
        if is_behind:
            more = "An agent has written more since. That stays unreviewed."
            self._summary.append(say(more, "warning"))
        title, verb = ("Approve", "apply") if batch.members else ("Keep", "keep them")
        super().__init__(
            ui, f"{title} {batch.name}", pane, batch.digest, verb, then, self._remarks_now()
        )

    def _note_what_was_seen(self) -> None:
        if (remarks := self._remarks_now()) != self._remarks:
            self._remarks = remarks
            self._prompt()
        if self._may_be_quick and not self._quick and not self._unseen():
            self._quick = True
            self._start_the_pause()

    def _unseen(self) -> list[str]:
        sections = self._pane.stream.sections
        return [each.file.path.rpartition("/")[2] for each in sections if not each.seen]

    def _remarks_now(self) -> list[Paragraph]:
        if unseen := self._unseen():
            return [*self._summary, say(f"Not viewed: {some(unseen)}.", "warning")]
        return [*self._summary, say("Every change has been on screen.", "muted")]


def obstacles_dialog(
    ui: UiContext, batch: Batch, go_on: Callable[[], Awaitable[None]]
) -> Choice | Notice:
    """It offers to go on with the others, if there are any."""
    by_cause = defaultdict(list)
    for obstacle in batch.obstacles:
        by_cause[obstacle.error.message].append(obstacle)
    body = []
    for message, obstacles in by_cause.items():
        body += [say(_title(each.plan.title), "strong", lead="✗ ") for each in obstacles]
        body.append(say(message, lead="  "))
        findings = (found for each in obstacles if each.report for found in each.report.findings)
        body += [_indented(advice_paragraph(each)) for each in findings if each.severity == "error"]
        body.append(BLANK)
    if not batch.plans:
        return Notice(ui, "None of these can be approved", body[:-1])
    blocked, total = len(batch.obstacles), len(batch.obstacles) + len(batch.plans)
    body.append(say(f"That leaves {batch.name}: {some([each.label for each in batch.plans])}."))
    option = Option("y", f"goes on without {'it' if blocked == 1 else 'them'}", go_on)
    return Choice(ui, f"{blocked} of the {total} cannot be approved with the rest", body, [option])


def _preamble(
    batch: Batch, preview: BatchPreview, results: Mapping[str, VerifyResult]
) -> list[Paragraph]:
    paragraphs = []
    for number, member in enumerate(preview.members, start=1):
        plan, report = member.plan, batch.reports[member.plan.key]
        details = [say(shortened(member.intent, _LONGEST_INTENT), "muted")] if member.intent else []
        details += [say(words, "warning") for words in amendments_in_words(plan.amendments)]
        details += [say(f"Merged: {some(member.merged)}.", "accent")] if member.merged else []
        details += map(left_out_paragraph, plan.left_out)
        details += map(advice_paragraph, [*(report.findings if report else ()), *member.signals])
        details += [result_paragraph(results[plan.key])] if plan.key in results else []
        paragraphs += [_heading(number, member), *map(_indented, details)]
    if results and batch.plans[1:]:
        paragraphs.append(say("The tests ran on single plans, not on all together.", "muted"))
    return [*paragraphs, *map(advice_paragraph, preview.signals), BLANK]


def _heading(number: int, member: MemberDetails) -> Paragraph:
    plan = member.plan
    facts = [plan.agent, some(plan.paths), "written already" if plan.work else None]
    phrases: tuple[Phrase, ...] = (
        (visible(_title(plan.title)), "strong"),
        (visible(f"  {', '.join(filter(None, facts))}"), "muted"),
    )
    return Paragraph(phrases, (f"{number}. ", "accent"))


def _summary(batch: Batch, preview: BatchPreview, signals: int, has_failed: bool) -> Paragraph:
    """What must show wherever the diff has been scrolled to."""
    reports = [report for report in batch.reports.values() if report]
    files = count(len({file.path for file in preview.files}), "file")
    phrases: list[Phrase] = [(f"{files}.", "text")]
    phrases += [(" Checks pass.", "good")] if reports else []
    if findings := sum(len(report.findings) for report in reports):
        phrases.append((f" {count(findings, 'finding')}.", "warning"))
    phrases += [(f" {count(signals, 'signal')}.", "warning")] if signals else []
    phrases += [(" Not all tests passed.", "bad")] if has_failed else []
    if comments := sum(member.comments for member in preview.members):
        phrases.append((f" Sends {count(comments, 'comment')}.", "accent"))
    return Paragraph(tuple(phrases))


def _title(text: str) -> str:
    return shortened(text, _LONGEST_TITLE)


def _indented(paragraph: Paragraph) -> Paragraph:
    text, tone = paragraph.lead
    return paragraph._replace(lead=(_INDENT + text, tone))
