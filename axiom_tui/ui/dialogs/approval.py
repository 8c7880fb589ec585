"""The dialog in which a plan is approved."""

from collections.abc import Awaitable, Callable

from axiom_tui.diff.visible import visible
from axiom_tui.model.wording import count, some
from axiom_tui.review.history.descriptions import amendments_in_words
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.ui.dialogs.confirm import Confirm
from axiom_tui.ui.diff.section import Section
from axiom_tui.ui.panes.checks import advice_paragraph, result_paragraph, signer_paragraph
from axiom_tui.ui.state.preamble import left_out_paragraph
from axiom_tui.ui.state.selection import Selection
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import BLANK, Paragraph, Phrase, quote, say


def approval_dialog(
    ui: UiContext,
    selection: Selection,
    plan: PlanState,
    is_behind: bool,
    then: Callable[[str], Awaitable[None]],
) -> Confirm:
    sections = selection.stream.sections
    advice = [*(selection.report.findings if selection.report else ()), *selection.signals]
    body = [advice_paragraph(each) for each in advice]
    body += [BLANK] if advice else []
    body += [_file_line(section) for section in sections]
    all_seen = all(section.seen for section in sections)
    has_failed = selection.result and not selection.result.all_passed
    quick = ui.config.quick_confirm and all_seen and not (selection.signals or has_failed)
    title = f"{'Keep' if plan.work else 'Approve'} {plan.label}"
    verb = "keep it" if plan.work else "apply"
    summary = _summary(selection)
    if request := plan.branch_request:
        title, verb = f"{title} onto a new branch", "commit"
        summary.append(say(request.effect, "accent"))
        if request.message:
            body += [BLANK, say("The commit's message:", "muted"), *quote(request.message)]
    if is_behind:
        summary.append(say("The agent has written more since. That stays unreviewed.", "warning"))
    return Confirm(ui, title, body, plan.digest, verb, then, summary, quick)


def _file_line(section: Section) -> Paragraph:
    file = section.file
    diff = file.load()
    phrases: list[Phrase] = [(visible(file.title), "text"), (" ", "text")]
    phrases += [(f" +{diff.added}", "good")] if diff.added else []
    phrases += [(f" −{diff.removed}", "bad")] if diff.removed else []
    if notes := [*file.notes, *(["binary"] if diff.binary else [])]:
        phrases.append((f"  {', '.join(notes)}", "muted"))
    if not section.viewed:
        phrases.append(("  not viewed", "warning"))
    return Paragraph(tuple(phrases), (f"{file.letter} ", "accent"))


def _summary(selection: Selection) -> list[Paragraph]:
    """What must show even when the list above it has to scroll."""
    sections, report = selection.stream.sections, selection.report
    phrases: list[Phrase] = [(f"{count(len(sections), 'file')}. ", "text")]
    if report:
        phrases.append((f"Checks {report.verdict}", "good"))
        phrases.append((visible(f" under the profile {report.profile}."), "text"))
        if report.findings:
            phrases.append((f" {count(len(report.findings), 'finding')}.", "warning"))
    if selection.signals:
        phrases.append((f" {count(len(selection.signals), 'signal')}.", "warning"))
    if selection.comments:
        phrases.append((f" The agent gets {count(len(selection.comments), 'comment')}.", "accent"))
    summary = [Paragraph(tuple(phrases)), *map(signer_paragraph, selection.signers)]
    summary += [result_paragraph(selection.result)] if selection.result else []
    summary += [say(words, "warning") for words in amendments_in_words(selection.amendments)]
    summary += map(left_out_paragraph, selection.plan.left_out if selection.plan else ())
    unviewed = [each.file.path.rpartition("/")[2] for each in sections if not each.viewed]
    if unviewed:
        revised = selection.revision_stream
        revision_is_viewed = revised and all(section.viewed for section in revised.sections)
        what = "Viewed only as a revision" if revision_is_viewed else "Not viewed"
        summary.append(say(f"{what}: {some(unviewed)}.", "warning"))
    return summary
