"""Sentences that the app and the commands share. None of them has been made visible yet."""

from __future__ import annotations

from collections import defaultdict
from datetime import datetime
from typing import TYPE_CHECKING

from axiom_tui.engine.write.change_set import ChangeSet
from axiom_tui.model.assessment import Signal
from axiom_tui.model.change import Amendment, AmendmentKind
from axiom_tui.model.decision import Decision
from axiom_tui.model.operation import Operation
from axiom_tui.model.wording import count, some
from axiom_tui.review.preview.preview import Preview
from axiom_tui.store.store import Store

if TYPE_CHECKING:
    from axiom_tui.model.report import CheckReport, Finding

_MOST_FINDINGS = 3
NO_INTENT = "No intent: AXIOM's own bundles do not carry one."

_DECIDED = {
    "approve": "Approved",
    "diverge": "Written",
    "record": "Recorded",
    "keep": "Kept",
    "waive": "A finding was waived",
    "unwaive": "A waiver was ended",
    "reject": "Rejected",
    "dismiss": "Dismissed",
    "reopen": "Reopened",
    "rollback": "Undone",
    "recover": "Recovered",
    "freeze": "Frozen",
    "thaw": "The freeze was lifted",
    "prune": "Old copies were pruned",
}


_REVIEW_STATES = {
    "unreviewed": "Nobody has reviewed it.",
    "held": "Nobody has approved it.",
    "kept": "It was reviewed afterwards, and kept.",
    "dismissed": "It was dismissed without a review.",
}
_MOST_NAMED = 20
_MOST_DIFF_BYTES = 3000


def intent_of(preview: Preview) -> str:
    if preview.intent is None:
        return NO_INTENT
    return preview.intent or "The agent gave no intent."


def local_time(stamp: str) -> str:
    try:
        return datetime.fromisoformat(stamp).astimezone().strftime("%Y-%m-%d %H:%M:%S")
    except (ValueError, OverflowError, OSError):  # a stored time at the edge of the calendar
        return stamp


def place_of(advice: Finding | Signal) -> str:
    if advice.path and advice.line:
        return f"{advice.path}:{advice.line}"
    return advice.path or ""


def why_it_fails(report: CheckReport | None) -> str:
    """The failing findings as one line, for a person or an agent. Empty if there are none."""
    findings = report.findings if report else []
    failing = [each for each in findings if each.severity == "error" and not each.could_not_run]
    sentences = []
    for finding in failing[:_MOST_FINDINGS]:
        place = place_of(finding)
        is_placed = not finding.path or finding.path in finding.message
        sentence = finding.message if is_placed else f"{place}: {finding.message}"
        sentences.append(f"{sentence.removesuffix('.')}.")
    if rest := failing[_MOST_FINDINGS:]:
        sentences.append(f"And {count(len(rest), 'more finding')}.")
    return " ".join(sentences)


def labels_of(finding: Finding) -> list[str]:
    labels = ["It was already in the file."] if finding.preexisting else []
    if waiver := finding.waiver:
        scope = "for good" if waiver["standing"] else "for this plan"
        labels.append(f"Waived {scope} by {waiver['by']}: {waiver['reason']}")
    return labels


def who_decided(decision: Decision, verb: str = "") -> str:
    if decision.action == "branch":
        return (
            f"Approved by {decision.actor} at {local_time(decision.at)}, and committed to the "
            f"branch {decision.branch} as {(decision.commit or '')[:7]}. The files were left alone."
        )
    checkout = " ".join(filter(None, [decision.branch, (decision.commit or "")[:7]]))
    verb = verb or _DECIDED[decision.action]
    sentence = f"{verb} by {decision.actor} at {local_time(decision.at)}"
    return sentence + (f", on {checkout}." if checkout else ".")


def story_of(entry: Operation) -> list[str]:
    """Who decided, why, and what came of it."""
    return [*_decision_about(entry), *([f"It is {entry.in_git.words}."] * any(entry.in_git))]


def _decision_about(entry: Operation) -> list[str]:
    if entry.event == "turn" and entry.turn:
        return [f"Turn {entry.turn.id} of {entry.turn.agent}, in the session {entry.turn.session}."]
    if entry.origin.source:
        return [
            _who_wrote(entry),
            *filter(None, [_REVIEW_STATES.get(entry.origin.review_state or "")]),
        ]
    if entry.decision:
        reason = entry.decision.reason
        verb = {"undo": "Undone", "redo": "Redone", None: ""}[entry.direction]
        lines = [who_decided(entry.decision, verb), *([f"Reason: {reason}"] if reason else [])]
    elif entry.digest:
        lines = [f"Done outside this review at {local_time(entry.at)}. AXIOM records no approver."]
    else:
        lines = []
    if entry.agent:
        lines.append(f"Sent by {entry.agent}.")
    if entry.seq and (entry.last_seq or 0) > entry.seq:
        lines.append(f"It has the numbers {entry.numbers}: each change that it affects gets one.")
    if entry.event == "undone":
        lines.append("The apply met an error and was aborted: nothing of it is in the tree.")
    return lines


def _who_wrote(entry: Operation) -> str:
    origin, when = entry.origin, local_time(entry.at)
    agent = entry.decision.actor.name if entry.decision else "the agent"
    if origin.source == "git":
        return f"Brought in by git at {when}, while {agent} worked."
    if origin.source == "tool":
        return f"Written by {agent} at {when}."
    if origin.turn is None:
        return f"Found at {when}, after a turn in which {agent} left this running. It may be yours."
    return f"Found at {when}, in a turn of {agent}. It may be yours, or another program's."


def about_undo(
    store: Store, writes: list[Operation], reason: str, change_set: ChangeSet
) -> dict[str, str]:
    """By session: what to tell the agents whose writes are taken back, or brought back."""
    undo, changed = change_set.undo, set(change_set.paths)
    paths: dict[tuple[str, bool], set[str]] = defaultdict(set)
    for write in writes:
        own = {each.path for each in store.changes.of(write.id)}
        original, comes_back = write, False
        while original.undoes and not original.origin.session and len(writes) == 1:
            original, comes_back = store.operations.get(original.undoes), not comes_back
        if original.origin.session and original.event == "applied":
            paths[original.origin.session, comes_back] |= own & changed
    why = f" Their reason: {reason}" if reason else ""
    is_partial = bool(undo and undo.partly)
    news = {}
    for (session, comes_back), each in paths.items():
        what = f"your changes to {some(sorted(each), _MOST_NAMED)}"
        if each and comes_back:
            news[session] = f"The reviewer brought back {what}. Read those files again.{why}"
        elif each:
            news[session] = (
                f"The reviewer took back {'a part of ' if is_partial else ''}{what}. "
                f"Read those files again, and do not redo the changes unless you are asked to.{why}"
            )
            news[session] += f"\n{diff_for_an_agent(store, change_set)}" if is_partial else ""
    return news


def diff_for_an_agent(store: Store, change_set: ChangeSet) -> str:
    from axiom_tui.review.preview.text import fenced  # after the first paint
    from axiom_tui.review.privacy.private_files import Privacy  # after the first paint
    from axiom_tui.review.privacy.redaction import redacted_diff  # after the first paint

    sides = [
        (path, old and change_set.read(path, old.sha256), new and change_set.read(path, new.sha256))
        for path, old, new in change_set.changes
    ]
    diff = redacted_diff(sides, Privacy(store.root, store.root), _MOST_DIFF_BYTES)
    return f"They made this change:\n{fenced(diff, 'diff')}"


def amendments_in_words(amendments: list[Amendment]) -> list[str]:
    def files(kind: AmendmentKind, whole: bool | None = None) -> str:
        dropped = {each.path for each in amendments if each.whole}
        paths = (each.path for each in amendments if each.kind == kind)
        return some([path for path in dict.fromkeys(paths) if whole in (None, path in dropped)])

    sentences = {
        "Left out: {}.": files("left-out", whole=True),
        "Partly left out: {}.": files("left-out", whole=False),
        "Edited by the reviewer: {}.": files("edited"),
        "Merged onto later edits: {}.": files("merged"),
    }
    return [sentence.format(paths) for sentence, paths in sentences.items() if paths]


def warning_of(entry: Operation) -> str | None:
    if entry.overrides:
        return (
            f"Another program applied this plan after a rejection. {who_decided(entry.overrides)}"
        )
    if entry.decision and entry.decision.action == "diverge":
        return "Nobody approved this: it is what the agent's tool wrote by itself."
    if entry.origin.despite_freeze:
        return "This was written while the gate was frozen."
    if entry.error:
        return (
            f"The record of past writes is damaged or was altered: {entry.error}. "
            "Restore that file. Until then, no line is added to it."
        )
    if entry.event == "failed":
        return "The apply failed, and so did undoing it."
    return None
