"""Pane 5: the history, newest first."""

from collections.abc import Callable, Sequence
from pathlib import Path

from rich.segment import Segment

from axiom_tui.model.clock import age
from axiom_tui.model.operation import Operation
from axiom_tui.model.wording import count
from axiom_tui.review.history.log import without_derived
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.list_pane import ListPane
from axiom_tui.ui.widgets.paragraphs import Paragraph, say
from axiom_tui.ui.widgets.segments import Segments, cells, joined, safe, spread
from axiom_tui.ui.widgets.styles import Tone

_TONES: dict[str, Tone] = {
    "applied": "good",
    "rolled-back": "warning",
    "recovered": "warning",
    "undone": "warning",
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
        self._unread: frozenset[str] = frozenset()
        self._digits = 1
        self._read = False

    def show(self, entries: list[Operation], from_the_top: bool) -> None:
        self._read = True
        self._digits = len(str(len(entries)))
        self.set_items(without_derived(entries), from_the_top)

    def show_found(self, entries: list[Operation], remark: str) -> None:
        self._found, self.remark = without_derived(entries), remark
        selected = self.selected
        stays = selected is not None and selected.key in (each.key for each in entries)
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

    def mark_unread(self, keys: frozenset[str]) -> None:
        if keys != self._unread:
            self._unread = keys
            self.redraw()

    def height_of(self, row: int) -> int:
        return 1

    def draw_item(self, item: Operation, width: int) -> list[Segments]:
        styles = self.ui.styles
        number = f"#{item.seq}" if item.seq else ""
        when = "" if item.event == "corrupt" else age(item.at)
        tone: Tone = "muted" if item.taken_back else _TONES.get(item.event, "muted")
        left = [
            Segment(f"{number:>{self._digits + 1}}  {when:<10}  ", styles.muted),
            Segment(f"{item.event.replace('-', ' '):<11}  ", styles.tone(tone)),
            *(
                [safe(f"{self._roots[item.root]}:", styles.muted), Segment(" ")]
                if self._roots
                else []
            ),
            safe(item.name),
        ]
        right = self._details(item)
        while len(right) > 1 and cells(left) + cells(joined(right)) >= width:
            right.pop(0)
        reason = item.decision.reason if item.decision else ""
        why = item.intent if item.event == "applied" else reason or item.intent
        if why:
            gap = "  " if item.name else ""
            left.append(safe(gap + " ".join(why[:width].split()), styles.muted))
        return [spread(left, joined(right), width)]

    def key_of(self, item: Operation) -> str:
        return item.key

    def hint(self) -> str:
        if not self._read:
            return "Reading the history…"
        return "Nothing has happened yet. Every apply, rollback and rejection appears here."

    def _details(self, entry: Operation) -> Segments:
        styles = self.ui.styles
        if entry.overrides:
            return [Segment(" despite a rejection ", styles.alarm)]
        if entry.error:
            return [Segment(" chain broken ", styles.alarm)]
        if entry.decision and entry.decision.action == "diverge":
            return [Segment(" not as approved ", styles.alarm)]
        if entry.key in self._unread:
            return [Segment("auto, unread", styles.warning)]
        who = "AXIOM"
        if entry.decision:
            actor = entry.decision.actor
            who = "auto" if actor.via == "auto" else actor.name.partition(" <")[0]
        files = count(entry.files, "file") if entry.files else ""
        files = entry.fate if entry.taken_back else files
        return [safe(who, styles.muted), Segment(f"{files:>10}", styles.muted)]
