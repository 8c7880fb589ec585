"""The dialog in which a plan is approved."""

from collections.abc import Awaitable, Callable

from axiom_tui.diff.visible import visible
from axiom_tui.model.wording import count, some
from axiom_tui.review.history.descriptions import amendments_in_words
from axiom_tui.ui.dialogs.confirm import Confirm
from axiom_tui.ui.diff.section import Section
from axiom_tui.ui.panes.checks import advice_paragraph, result_paragraph
from axiom_tui.ui.state.selection import Subject
from axiom_tui.ui.widgets.context import Look
from axiom_tui.ui.widgets.paragraphs import BLANK, Paragraph, Phrase, say


def approval_dialog(
    look: Look, subject: Subject, digest: str, then: Callable[[str], Awaitable[None]]
) -> Confirm:
    sections = subject.stream.sections
    advice = [*(subject.report.findings if subject.report else ()), *subject.signals]
    body = [advice_paragraph(each) for each in advice]
    body += [BLANK] if advice else []
    body += [_file_line(section) for section in sections]
    all_seen = all(section.seen for section in sections)
    has_failed = subject.result and not subject.result.all_passed
    quick = look.config.quick_confirm and all_seen and not (subject.signals or has_failed)
    title = f"Approve {subject.about.name}"
    return Confirm(look, title, body, digest, "apply", then, _summary(subject), quick)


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


def _summary(subject: Subject) -> list[Paragraph]:
    """What must show even when the list above it has to scroll."""
    sections, report = subject.stream.sections, subject.report
    phrases: list[Phrase] = [(f"{count(len(sections), 'file')}. ", "text")]
    if report:
        phrases.append((f"Checks {report.verdict}", "good"))
        phrases.append((visible(f" under the profile {report.profile}."), "text"))
        if report.findings:
            phrases.append((f" {count(len(report.findings), 'finding')}.", "warning"))
    if subject.signals:
        phrases.append((f" {count(len(subject.signals), 'signal')}.", "warning"))
    if subject.comments:
        phrases.append((f" The agent gets {count(len(subject.comments), 'comment')}.", "accent"))
    summary = [Paragraph(tuple(phrases))]
    summary += [result_paragraph(subject.result)] if subject.result else []
    summary += [say(words, "warning") for words in amendments_in_words(subject.amendments)]
    unviewed = [each.file.path.rpartition("/")[2] for each in sections if not each.viewed]
    if unviewed:
        revised = subject.revision_stream
        revision_is_viewed = revised and all(section.viewed for section in revised.sections)
        what = "Viewed only as a revision" if revision_is_viewed else "Not viewed"
        summary.append(say(f"{what}: {some(unviewed)}.", "warning"))
    return summary
