"""Pane 5: the history, newest first."""

from collections.abc import Callable, Sequence
from pathlib import Path

from rich.segment import Segment

from axiom_tui.model.clock import age
from axiom_tui.model.operation import Operation
from axiom_tui.model.wording import count
from axiom_tui.review.history.log import by_turn, without_derived
from axiom_tui.ui.diff.header import line_counts
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.list_pane import ListPane
from axiom_tui.ui.widgets.paragraphs import Paragraph, say
from axiom_tui.ui.widgets.segments import Segments, cells, safe, spread
from axiom_tui.ui.widgets.styles import Tone

_SIZE_CELLS = 10
_LEAST_REASON_CELLS = 8
_TONES: dict[str, Tone] = {
    "turn": "accent",
    "kept": "good",
    "combined": "good",
    "branched": "good",
    "applied": "good",
    "undo": "warning",
    "redo": "good",
    "recovered": "warning",
    "aborted": "warning",
    "failed": "bad",
    "corrupt": "bad",
    "rejected": "bad",
    "frozen": "bad",
}


class JournalPane(ListPane[Operation]):
    """`on_filter` hears of a new filter, whose answer comes to `show_found`."""

    def __init__(
        self,
        ui: UiContext,
        roots: dict[Path, str],
        on_select: Callable[[], None],
        on_filter: Callable[[], None],
    ) -> None:
        super().__init__(ui, "journal", on_select)
        self._on_filter = on_filter
        self._found: list[Operation] | None = None
        self.remark = ""
        self._roots = roots
        self._number_cells = 2
        self._shows_commits = False
        self.is_read = False

    def show(self, entries: list[Operation], from_the_top: bool) -> None:
        self.is_read = True
        self._shows_commits = any(any(each.in_git) for each in entries)
        numbers = (each.numbers for each in entries if each.undoes)
        self._number_cells = max(map(len, [f"#{len(entries)}", *numbers]))
        # Caches that a command rewrites would bury the rest. A filter finds them.
        shown = [each for each in entries if each.origin.review_state != "ignored"]
        self.set_items(by_turn(without_derived(shown)), from_the_top)

    def show_found(self, entries: list[Operation], remark: str) -> None:
        self._found, self.remark = by_turn(without_derived(entries)), remark
        selected = self.selected
        stays = selected is not None and selected.key in (each.key for each in self._found)
        self.set_items(self.all_items, from_the_top=not stays)

    def set_filter(self, text: str) -> None:
        if not text.strip():
            self._found, self.remark = None, ""
        super().set_filter(text)
        self._on_filter()

    def narrowed(self, items: Sequence[Operation]) -> Sequence[Operation]:
        return items if self._found is None else self._found

    def when_empty(self) -> list[Paragraph]:
        return [say(self.remark, "warning")] if self.remark else super().when_empty()

    def height_of(self, row: int) -> int:
        return 1

    def draw_item(self, item: Operation, width: int) -> list[Segments]:
        styles = self.ui.styles
        when = "" if item.event == "corrupt" else age(item.at)
        tone: Tone = "muted" if item.taken_back else _TONES.get(item.kind, "muted")
        left = [
            Segment(f"{item.numbers:>{self._number_cells}}  {when:<10}  ", styles.muted),
            Segment(f"{_event_of(item):<11}  ", styles.tone(tone)),
        ]
        if item.event != "turn" and item.turn and item.turn.prompt:
            left.append(Segment("│ ", styles.faint))
        if self._roots:
            left += [safe(f"{self._roots[item.root]}:", styles.muted), Segment(" ")]
        title, why = _words_of(item)
        left.append(safe(_line(title, width), styles.strong if item.event == "turn" else None))
        right = self._details(item)
        while len(right) > 1 and cells(left) + sum(cells(each) + 2 for each in right) > width:
            right.pop(0)
        details = [segment for each in right for segment in (Segment("  "), *each)][1:]
        if why and width - cells(left + details) >= _LEAST_REASON_CELLS:
            left.append(safe(("  " if title else "") + _line(why, width), styles.muted))
        return [spread(left, details, width)]

    def key_of(self, item: Operation) -> str:
        return item.key

    def hint(self) -> str:
        if not self.is_read:
            return "Reading the history…"
        return "Nothing has happened yet. Every apply, undo and rejection appears here."

    def _details(self, entry: Operation) -> list[Segments]:
        """Those in front go first when there is no room."""
        styles = self.ui.styles
        if alarm := _alarm(entry):
            return [[Segment(f" {alarm} ", styles.alarm)]]
        who = safe(_who(entry), styles.warning if entry.is_unseen else styles.muted)
        if entry.fate:
            size = [Segment(entry.fate, styles.muted)]
        elif entry.line_counts and any(entry.line_counts):
            size = line_counts(*entry.line_counts, styles)
        else:
            unit = "write" if entry.event == "turn" else "file"
            size = [Segment(count(entry.files, unit) if entry.files else "", styles.muted)]
        size = [Segment(" " * (_SIZE_CELLS - cells(size))), *size]
        if not self._shows_commits:
            return [[who], size]
        # That nobody has read it, or that it is undone, matters more than its commit.
        if entry.is_unseen:
            return [self._commit_of(entry) if entry.in_git.commits else [], size, _last(who)]
        if entry.fate and not any(entry.in_git):
            return [[who], _last(size[-1])]
        return [[who], size, self._commit_of(entry)]

    def _commit_of(self, entry: Operation) -> Segments:
        commits, is_uncommitted = entry.in_git
        if is_uncommitted:
            return _last(Segment("partly" if commits else "uncommitted", self.ui.styles.accent))
        return _last(Segment(commits[-1][:7] if commits else "", self.ui.styles.muted))


def _last(segment: Segment) -> Segments:
    """In the column of the commits."""
    return [Segment(segment.text.rjust(len("uncommitted")), segment.style)]


def _event_of(entry: Operation) -> str:
    if entry.event == "turn":
        return f"turn {entry.origin.turn}"
    if entry.origin.source and not entry.direction:
        return "from git" if entry.origin.source == "git" else "written"
    return entry.kind


def _words_of(entry: Operation) -> tuple[str, str | None]:
    """What it is, and what there is to add."""
    if entry.origin.command:
        return f"$ {entry.origin.command}", entry.title
    if entry.origin.source:
        return entry.topic, None
    if entry.event == "branched" and entry.decision:
        return entry.topic, f"on {entry.decision.branch}"
    reason = entry.decision.reason if entry.decision else ""
    intent = entry.intent if entry.title == entry.name else None  # else the title has its words
    return entry.topic, intent if entry.kind == "applied" and intent else reason or intent


def _line(text: str, width: int) -> str:
    return " ".join(text[: 2 * width].split())


def _who(entry: Operation) -> str:
    if entry.is_unseen:
        return "unreviewed"
    if entry.event == "turn" or entry.origin.source:
        return "unknown" if entry.origin.source == "unknown" else entry.agent or ""
    if entry.decision is None:
        return "AXIOM"
    actor = entry.decision.actor
    return "auto" if actor.via == "auto" else actor.name.partition(" <")[0]


def _alarm(entry: Operation) -> str | None:
    if entry.overrides:
        return "despite a rejection"
    if entry.origin.despite_freeze:
        return "despite the freeze"
    if entry.error:
        return "record damaged"
    return "not as approved" if entry.decision and entry.decision.action == "diverge" else None
