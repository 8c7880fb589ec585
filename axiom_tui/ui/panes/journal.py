"""Pane 5: the history, newest first."""

from collections.abc import Callable
from pathlib import Path

from rich.segment import Segment

from axiom_tui.model.clock import age
from axiom_tui.model.wording import count
from axiom_tui.review.history import Entry
from axiom_tui.ui.ink import Tone
from axiom_tui.ui.look import Look
from axiom_tui.ui.panes.listing import ListPane
from axiom_tui.ui.runs import Runs, cells, joined, safe, spread

_TONES: dict[str, Tone] = {
    "applied": "good",
    "rolled-back": "warning",
    "recovered": "warning",
    "undone": "warning",
    "failed": "bad",
    "corrupt": "bad",
    "rejected": "bad",
}


class JournalPane(ListPane[Entry]):
    def __init__(self, look: Look, roots: dict[Path, str], on_select: Callable[[], None]) -> None:
        super().__init__(look, "journal", on_select)
        self._roots = roots
        self._unread: frozenset[str] = frozenset()
        self._digits = 1
        self._read = False

    def show(self, entries: list[Entry], from_the_top: bool) -> None:
        self._read = True
        self._digits = len(str(len(entries)))
        self.set_items(entries, from_the_top)

    def mark_unread(self, keys: frozenset[str]) -> None:
        if keys != self._unread:
            self._unread = keys
            self.redraw()

    def height_of(self, row: int) -> int:
        return 1

    def draw_item(self, item: Entry, width: int) -> list[Runs]:
        ink = self.look.ink
        number = f"#{item.seq}" if item.seq else ""
        when = age(item.at) if item.digest else ""
        left = [
            Segment(f"{number:>{self._digits + 1}}  {when:<10}  ", ink.muted),
            Segment(
                f"{item.event.replace('-', ' '):<11}  ", ink.tone(_TONES.get(item.event, "muted"))
            ),
            *([safe(f"{self._roots[item.root]}:", ink.muted), Segment(" ")] if self._roots else []),
            safe(item.name),
        ]
        right = self._details(item)
        while len(right) > 1 and cells(left) + cells(joined(right)) >= width:
            right.pop(0)
        if item.intent:
            left.append(safe("  " + " ".join(item.intent[:width].split()), ink.muted))
        return [spread(left, joined(right), width)]

    def key_of(self, item: Entry) -> str:
        return item.key

    def words_of(self, item: Entry) -> str:
        words = [self._roots.get(item.root), f"#{item.seq}", item.event, item.name, item.digest]
        words += [str(item.decision.actor), item.decision.reason] if item.decision else []
        words += ["unread"] if item.key in self._unread else []
        return " ".join(filter(None, words))

    def hint(self) -> str:
        if not self._read:
            return "Reading the history…"
        return "Nothing has happened yet. Every apply, rollback and rejection appears here."

    def _details(self, entry: Entry) -> Runs:
        ink = self.look.ink
        if entry.overrides:
            return [Segment(" despite a rejection ", ink.alarm)]
        if entry.fault:
            return [Segment(" chain broken ", ink.alarm)]
        if entry.decision and entry.decision.action == "diverge":
            return [Segment(" not as approved ", ink.alarm)]
        if entry.key in self._unread:
            return [Segment("auto, unread", ink.warning)]
        who = "AXIOM"
        if entry.decision:
            actor = entry.decision.actor
            who = "auto" if actor.via == "auto" else actor.name.partition(" <")[0]
        files = count(entry.files, "file") if entry.files else ""
        return [safe(who, ink.muted), Segment(f"{files:>8}", ink.muted)]
