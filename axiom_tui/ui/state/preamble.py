"""What the diff pane says above the first file."""

from axiom_tui.model.assessment import lacks_a_signature
from axiom_tui.model.guards import NOT_ALLOWED, awaits_a_guard, guard_findings
from axiom_tui.model.operation import Operation, commands_of
from axiom_tui.model.turn import Turn
from axiom_tui.model.wording import count, shortened, some
from axiom_tui.review.history.descriptions import (
    amendments_in_words,
    intent_of,
    place_of,
    story_of,
    warning_of,
    why_it_fails,
)
from axiom_tui.review.preview.preview import Preview
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.status import has_conflict_markers
from axiom_tui.review.state.work import Work
from axiom_tui.ui.keymap import Keymap
from axiom_tui.ui.state.selection import Selection
from axiom_tui.ui.widgets.paragraphs import BLANK, Paragraph, comment_paragraph, quote, say

# The diff must start on the first screen. The journal has each prompt and command in full.
_LONGEST_TEXT = 220
_LONGEST_COMMAND = 70
_MOST_PROMPTS = 2
_MOST_COMMANDS = 3
_MOST_OMISSIONS = 20


def preamble(selection: Selection, keys: Keymap, conflicts: list[str] | None) -> list[Paragraph]:
    """`conflicts` are those of merging a stale plan, if that has been tried."""
    paragraphs, preview = _blocker(selection, keys, conflicts), selection.preview
    if selection.entry:
        paragraphs += _story(selection.entry, keys)
    if status := selection.undo_status:
        paragraphs.append(say(status.sentence, "warning" if status.blocker else "good"))
    if preview is None:
        return paragraphs or [say("Reading…", "muted")]
    if selection.plan and (request := selection.plan.branch_request):
        paragraphs.append(say(request.effect, "accent", lead="→ "))
    paragraphs += _about_the_revision(selection, keys)
    if words := " ".join(amendments_in_words(selection.amendments)):
        way_back = f" {keys.label('unamend')} takes the last step back." if selection.plan else ""
        paragraphs.append(say(words + way_back, "warning", lead="± "))
    paragraphs += _purpose(selection, preview, keys)
    paths = {file.path for file in preview.changes}
    strays = [each for each in selection.comments if each.path not in paths]
    return [*paragraphs, *(comment_paragraph(each, with_path=True) for each in strays), BLANK]


def signal_paragraphs(selection: Selection, keys: Keymap) -> list[Paragraph]:
    """For a terminal so small that the checks pane is hidden behind a tab."""
    signals = [each for each in selection.signals if each.kind != "overlap"]
    if not signals:
        return []
    first, rest = signals[0], signals[1:]
    words = f"{place_of(first)}: {first.message}" if first.path else first.message
    more = f" {keys.label('focus_checks')} shows {count(len(rest), 'more signal')}." if rest else ""
    return [say(words + more, "warning", "! ")]


def left_out_paragraph(sentence: str) -> Paragraph:
    return say(f"Left out: {sentence}", "warning")


def stale_paragraph(plan: PlanState, keys: Keymap, conflicts: list[str]) -> Paragraph:
    merge = keys.label("merge")
    if conflicts:
        words = f"This plan conflicts with later changes to {some(conflicts)}."
        return say(f"{words} {merge} resolves that.", "bad", "◌ ")
    words = f"{some(plan.drifted_paths())} changed after this plan was made."
    return say(f"{words} It merges cleanly: press {merge}.", "warning", "◌ ")


def _blocker(selection: Selection, keys: Keymap, conflicts: list[str] | None) -> list[Paragraph]:
    plan, blocker = selection.plan, selection.blocker
    if blocker is None:
        return []
    if plan and plan.state == "approved":
        return [say(blocker.message, "accent", lead="◐ ")]
    if plan and plan.is_outdated:  # its row says so, since a line here would move the diff
        return []
    if plan and conflicts is not None:
        return [stale_paragraph(plan, keys, conflicts)]
    if plan and has_conflict_markers(plan, blocker):
        words = f"{blocker.path} has the markers of a conflict. {keys.label('merge')} resolves it."
        return [say(words, "bad", "◌ ")]
    if awaits_a_guard(selection.report):
        return [say(blocker.message, "accent", lead="◐ ")]
    if guard_findings(selection.report, NOT_ALLOWED):
        words = "This plan's checks run a guard that you have not allowed."
        way_on = f"{keys.label('guards')} shows its command, and can allow it."
        return [say(f"{words} {way_on}", "warning", "✗ ")]
    if blocker.details.get("verdict") == "fail" and (why := why_it_fails(selection.report)):
        ways_on = f"{keys.label('reject')} sends it back, and {keys.label('waive')} waives that."
        if lacks_a_signature(selection.report):
            ways_on = f"{keys.label('reject')} sends it back."
        return [say(f"The checks fail. {why} {ways_on}", "bad", "✗ ")]
    return [say(blocker.message, "bad", lead="✗ ")]


def _story(entry: Operation, keys: Keymap) -> list[Paragraph]:
    warning = warning_of(entry)
    paragraphs = [say(warning, "bad", lead="! ")] if warning else []
    paragraphs += [say(line) for line in story_of(entry)]
    if entry.origin.command:
        paragraphs += quote(entry.origin.command, lead="$ ")
    paragraphs += [say(str(each), "warning", "! ") for each in entry.omissions[:_MOST_OMISSIONS]]
    if entry.event in ("rejected", "dismissed") and not entry.is_about_work:
        reopen = keys.label("reopen")
        paragraphs.append(say(f"Nothing below was written. {reopen} reopens it.", "muted"))
    return paragraphs


def _about_the_revision(selection: Selection, keys: Keymap) -> list[Paragraph]:
    revision, plan = selection.revision, selection.plan
    if revision is None or plan is None:
        return []
    earlier = (
        f"the version that you {'rejected' if revision.earlier.state == 'rejected' else 'last saw'}"
    )
    key, whole = keys.label("toggle_revision"), "entry" if plan.work else "plan"
    if not revision.files and plan.work:
        words = "You rejected this, and the agent has changed nothing since."
    elif not revision.files:
        words = f"It writes the same as {earlier}."
    elif selection.shows_revision:
        words = f"Only what changed since {earlier}. {key} shows the whole {whole}."
    else:
        words = f"The whole {whole}. {key} shows only what changed since {earlier}."
    return [say(words, "accent", lead="Δ ")]


def _purpose(selection: Selection, preview: Preview, keys: Keymap) -> list[Paragraph]:
    about, entry = selection.about, selection.entry
    if selection.plan and selection.plan.work:
        return _about_work(selection.plan.work, keys, can_be_kept=selection.blocker is None)
    if entry and entry.event == "turn" and entry.turn:
        return [*quote(entry.turn.prompt or "", lead="> "), *quote(entry.turn.closing)]
    paragraphs = [_prompt(about.turn)] if about.turn and about.turn.prompt else []
    if selection.plan and selection.plan.scanned:
        closing = quote(shortened(about.turn.closing, _LONGEST_TEXT)) if about.turn else []
        return [*paragraphs, *closing, *map(left_out_paragraph, selection.plan.left_out)]
    if entry and (entry.origin.source or entry.is_about_work):
        return paragraphs
    if preview.intent and preview.intent.removesuffix(".") == about.title != about.name:
        return paragraphs
    if preview.intent:
        return [*paragraphs, *quote(preview.intent)]
    return [*paragraphs, say(intent_of(preview), "muted")] if preview.files else paragraphs


def _about_work(work: Work, keys: Keymap, can_be_kept: bool) -> list[Paragraph]:
    keep, undo = keys.label("approve"), keys.label("roll_back")
    if work.is_held:
        words = f"This edit is written already. Unless {keep} keeps it, it is put back."
    elif can_be_kept:
        words = f"Written already. {keep} keeps it, and {undo} takes it back."
    else:
        words = f"Written already. {keys.label('leave_out')} takes back a part, and {undo} all."
    paragraphs, turns = [say(words, "muted")], work.turns
    if earlier := turns[:-_MOST_PROMPTS]:
        paragraphs.append(say(f"{count(len(earlier), 'earlier turn')}, then:", "muted"))
    paragraphs += map(_prompt, turns[-_MOST_PROMPTS:])
    if turns and not work.is_held:
        paragraphs += quote(shortened(turns[-1].closing, _LONGEST_TEXT))
    return [*paragraphs, *_commands(work)]


def _prompt(turn: Turn) -> Paragraph:
    return say(shortened(turn.prompt or "", _LONGEST_TEXT), "strong", lead="> ")


def _commands(work: Work) -> list[Paragraph]:
    commands = commands_of(work.writes)
    lines = [say(shortened(each, _LONGEST_COMMAND), "muted", "$ ") for each in commands]
    if earlier := lines[:-_MOST_COMMANDS]:
        lines[:-_MOST_COMMANDS] = [say(f"{count(len(earlier), 'earlier command')}, then:", "muted")]
    return lines
