"""What the screen suggests doing next."""

from axiom_tui.model.assessment import lacks_a_signature
from axiom_tui.model.operation import Operation
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.status import has_conflict_markers
from axiom_tui.review.watch.monitor import Snapshot
from axiom_tui.ui.keymap import Keymap
from axiom_tui.ui.panes.bars import Hint
from axiom_tui.ui.state.selection import Selection
from axiom_tui.ui.widgets.paragraphs import BLANK, Paragraph, say

_BY_PANE: dict[str, list[Hint]] = {
    "plans": [("open", "read"), ("page_diff", "page"), ("focus_journal", "journal")],
    "files": [
        ("open", "read"),
        ("toggle_viewed", "viewed"),
        ("toggle_fold", "fold"),
        ("file_history", "history"),
    ],
    "diff": [
        ("next_hunk", "hunk"),
        ("next_file", "file"),
        ("search", "search"),
        ("toggle_viewed", "viewed"),
        ("toggle_split", "split"),
        ("more_context", "context"),
        ("blame", "who wrote it"),
    ],
    "checks": [("open", "open")],
    "journal": [
        ("open", "read, or undo a part"),
        ("search", "filter"),
        ("freeze", "freeze"),
        ("page_diff", "page"),
        ("export", "export"),
    ],
}

_FIRST_STEPS = (
    "To let an agent work on a copy: axiom-tui run -- claude",
    "To review it as it works in the project: axiom-tui init",
    "To propose a plan yourself: axiom-tui compile plan.json",
    "To watch a scripted agent: axiom-tui demo",
)


def hints_for(selection: Selection | None, focus: str, snapshot: Snapshot) -> list[Hint]:
    """The keys for the footer, the most useful first."""
    interrupted = any(plan.state == "interrupted" for plan in snapshot.plans)
    hints: list[Hint] = [("recover", "recover")] if interrupted else []
    if selection and selection.about.key in snapshot.behind:
        is_work = selection.plan and selection.plan.work
        hints.append(("merge", "show the rest" if is_work else "show the newer plan"))
    if selection is None:
        hints += [("commit_all", "commit")] if snapshot.uncommitted else []
        return [*hints, ("focus_journal", "journal"), ("steer", "steer"), ("palette", "commands")]
    return [
        *hints,
        *_decisions(selection, focus),
        *(_for_committing(selection.entry) if selection.entry and snapshot.uncommitted else []),
        *(_for_a_backlog(snapshot) if focus == "plans" else []),
        *_BY_PANE[focus],
        ("zoom", "zoom"),
        ("palette", "commands"),
    ]


def hints_for_several(marked: list[PlanState]) -> list[Hint]:
    stale = any(plan.state == "stale" for plan in marked)
    return [
        ("approve", f"read and approve {len(marked)}"),
        ("reject", "reject"),
        ("dismiss", "dismiss"),
        *([("merge_all", "merge")] if stale else []),
        ("mark_down", "mark"),
        ("back", "unmark"),
    ]


def welcome(snapshot: Snapshot, keys: Keymap) -> list[Paragraph]:
    """What the diff pane says while there is nothing to show."""
    if snapshot.error:
        return [BLANK, say(snapshot.error, "bad", lead=" ✗ ")]
    journal = f"{keys.label('focus_journal')} opens the journal, to read or take back a change."
    paragraphs = [
        say("Nothing is selected." if snapshot.plans else "Nothing waits for review.", "strong"),
        say("When an agent proposes or writes a change, its diff appears here at once.", "muted"),
        BLANK,
        *(say(line, "muted") for line in ([journal] if snapshot.history else _FIRST_STEPS)),
    ]
    if snapshot.uncommitted:
        paragraphs.append(say(f"{keys.label('commit_all')} commits what you approved.", "muted"))
    return [BLANK, *(each._replace(lead=(" ", "text")) for each in paragraphs)]


def _for_a_backlog(snapshot: Snapshot) -> list[Hint]:
    stale = sum(plan.state == "stale" for plan in snapshot.plans)
    hints: list[Hint] = [("merge_all", "merge all")] if stale > 1 else []
    return hints + ([("mark_down", "mark"), ("search", "filter")] if snapshot.plans[1:] else [])


def _for_committing(entry: Operation) -> list[Hint]:
    can_go_alone = entry.in_git.is_uncommitted and not entry.is_unreviewed
    return [*[("commit", "commit")] * can_go_alone, ("commit_all", "commit all")]


def _for_an_entry(entry: Operation, focus: str) -> list[Hint]:
    is_group = entry.event == "turn" or entry.settles_work
    can_reopen = entry.event == "dismissed" or (
        entry.event == "rejected" and not entry.is_about_work
    )
    hints: list[Hint] = [("reopen", "reopen")] if can_reopen else []
    if entry.state == "rolled-back" and entry.event == "applied" and not entry.is_an_undo:
        return [("roll_back", "redo")]
    if not (is_group or entry.event == "rolled-back" or entry.state == "applied"):
        return hints
    verb = "redo" if entry.is_an_undo else "undo"
    if focus == "files":
        hints.append(("roll_back", f"{verb} file"))
    elif focus == "diff":
        hints += [("leave_out", f"{verb} hunk or lines"), ("select_lines", "select lines")]
        hints.append(("roll_back", f"{verb} all"))
    else:
        hints.append(("roll_back", f"{verb} the rest" if entry.is_partly_taken_back else verb))
    if entry.state == "applied" and not is_group:
        hints.append(("roll_back_since", "and later"))
        hints += [("roll_back_turn", "the turn")] if entry.turn and entry.turn.prompt else []
    return hints + ([("roll_back_session", "the session")] if entry.origin.session else [])


def _can_be_waived(selection: Selection) -> bool:
    report = selection.report
    return report is not None and report.verdict == "fail" and not lacks_a_signature(report)


def _for_work(selection: Selection, focus: str) -> list[Hint]:
    hints: list[Hint] = [] if selection.blocker else [("approve", "keep")]
    hints += [("reject", "send back"), ("roll_back", "undo file" if focus == "files" else "undo")]
    if _can_be_waived(selection):
        hints.append(("waive", "waive"))
    if focus in ("diff", "files"):
        hints += [("comment", "comment"), ("leave_out", "undo part"), ("edit", "edit")]
    return [*hints, ("test", "test"), ("steer", "steer")]


def _decisions(selection: Selection, focus: str) -> list[Hint]:
    if selection.entry:
        return _for_an_entry(selection.entry, focus)
    if selection.plan and selection.plan.work:
        return _for_work(selection, focus)
    if selection.plan and selection.plan.waiting and not selection.plan.being_written:
        refusals: list[Hint] = [("reject", "reject"), ("dismiss", "dismiss")]
        if _can_be_waived(selection):
            refusals.append(("waive", "waive"))
        if has_conflict_markers(selection.plan, selection.blocker):
            return [("merge", "resolve"), *refusals]
        if selection.plan.state == "stale":
            return [("merge", "merge"), *refusals]
        shaping: list[Hint] = [("comment", "comment"), ("leave_out", "leave out"), ("edit", "edit")]
        approval: list[Hint] = [] if selection.blocker else [("approve", "approve")]
        return [
            *approval,
            *refusals,
            *(shaping if focus in ("diff", "files") else []),
            ("test", "test"),
            ("steer", "steer"),
        ]
    if selection.plan and selection.plan.is_outdated:
        return [("reject", "reject"), ("steer", "steer")]
    can_go = selection.plan and selection.plan.state in ("invalid", "approved", "diverged")
    return [("dismiss", "dismiss")] if can_go else []
