"""The line at the top, with the root's state, and the line at the bottom, with keys and news."""

from dataclasses import dataclass
from pathlib import Path

from rich.segment import Segment
from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.timer import Timer
from textual.widget import Widget

from axiom_tui.diff.visible import visible
from axiom_tui.model.wording import count
from axiom_tui.review.watch.monitor import Snapshot
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.segments import Segments, cells, elided, joined, padded, safe, spread
from axiom_tui.ui.widgets.styles import Tone

Hint = tuple[str, str]
"""An action's name, and a word for it."""

_NOTICE_SECONDS = 6.0
_ALWAYS: list[Hint] = [("help", "help"), ("quit", "quit")]


def root_labels(roots: list[Path]) -> dict[Path, str]:
    """The shortest endings that tell the roots apart. A single root needs none."""
    if len(roots) == 1:
        return {}
    depth = 1
    while len({root.parts[-depth:] for root in roots}) < len(roots):
        depth += 1
    return {root: str(Path(*root.parts[-depth:])) for root in roots}


def _from_home(root: Path) -> str:
    at_home = root.is_relative_to(Path.home()) and root != Path.home()
    return f"~/{root.relative_to(Path.home())}" if at_home else str(root)


@dataclass
class ActionClicked(Message):
    action: str


class _Bar(Widget):
    ALLOW_SELECT = False

    def __init__(self, ui: UiContext, name: str) -> None:
        super().__init__(id=name)
        self.ui = ui

    def draw(self, width: int) -> Segments:
        raise NotImplementedError

    def render_line(self, y: int) -> Strip:
        width = self.size.width
        return Strip(padded([Segment(" "), *self.draw(width - 2)], width, self.ui.styles.base))


class Header(_Bar):
    def __init__(self, ui: UiContext, roots: list[Path]) -> None:
        super().__init__(ui, "header")
        self._place = ", ".join(root_labels(roots).values()) or _from_home(roots[0])
        self._snapshot = Snapshot()
        self._automatic = ""
        self._notes = 0
        self._testing = False
        self._unheld = ""
        self._scanning = ""

    def show_scanning(self, progress: str) -> None:
        self._scanning = progress
        self.refresh()

    def show_unheld(self, words: str) -> None:
        self._unheld = words
        self.refresh()

    def show_testing(self, testing: bool) -> None:
        self._testing = testing
        self.refresh()

    def show_notes(self, undelivered: int) -> None:
        if undelivered != self._notes:
            self._notes = undelivered
            self.refresh()

    def show_automatic(self, words: str) -> None:
        if words != self._automatic:
            self._automatic = words
            self.refresh()

    def show(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.refresh()

    def draw(self, width: int) -> Segments:
        styles = self.ui.styles
        name = [Segment("axiom  ", styles.accent + styles.strong)]
        state = joined(self._state(), "   ")
        place = elided([safe(self._place, styles.muted)], width - cells(name + state) - 2, True)
        return spread(name + place, state, width)

    def _state(self) -> Segments:
        styles, snapshot = self.ui.styles, self._snapshot
        if snapshot.error:
            return [Segment(" the store cannot be read ", styles.alarm)]
        undecided = [plan for plan in snapshot.plans if plan.is_undecided]
        waiting = sum(plan.waiting or plan.key in snapshot.awaited for plan in undecided)
        unreviewed = len(undecided) - waiting
        waiting += sum(plan.is_outdated for plan in snapshot.plans)
        state = [
            *self._alarms(),
            Segment(f"{waiting} waiting", styles.strong if waiting else styles.muted),
        ]
        if unreviewed:
            state.append(Segment(f"{unreviewed} unreviewed", styles.warning))
        if snapshot.uncommitted:
            state.append(Segment(f"{snapshot.uncommitted} to commit", styles.muted))
        if self._notes:
            state.append(Segment(f"{count(self._notes, 'note')} on the way", styles.accent))
        if self._testing:
            state.append(Segment("testing…", styles.accent))
        elif self._scanning:
            state.append(Segment(self._scanning, styles.accent))
        elif snapshot.mode == "turn":
            state.append(Segment("by turn", styles.muted))
        return state

    def _alarms(self) -> Segments:
        styles, snapshot = self.ui.styles, self._snapshot
        states = {plan.state for plan in snapshot.plans}
        words = ["frozen"] if snapshot.freeze else []
        words += [state for state in ("interrupted", "diverged") if state in states]
        words += ["history damaged"] if snapshot.chain_error else []
        words += ["disk full"] if snapshot.is_disk_full else []
        words += ["scan incomplete"] if snapshot.scan_problem else []
        words += [self._unheld] if self._unheld else []
        alarms = [Segment(f" {word} ", styles.alarm) for word in words]
        if self._automatic:
            alarms.append(Segment(f" {visible(self._automatic)} ", styles.caution))
        return alarms


class Footer(_Bar):
    def __init__(self, ui: UiContext) -> None:
        super().__init__(ui, "footer")
        self._hints: list[Hint] = []
        self._spans: list[tuple[range, str]] = []
        self._notice: tuple[str, Tone] | None = None
        self._timer: Timer | None = None

    def offer(self, hints: list[Hint]) -> None:
        if hints != self._hints:
            self._hints = hints
            self.refresh()

    def tell(self, notice: str, tone: Tone = "text") -> None:
        """Say something until the next key, or for a few seconds."""
        self.clear_notice()
        self._notice = notice, tone
        self._timer = self.set_timer(_NOTICE_SECONDS, self.clear_notice)
        self.refresh()

    def clear_notice(self) -> None:
        if self._timer:
            self._timer.stop()
            self._notice = self._timer = None
            self.refresh()

    def draw(self, width: int) -> Segments:
        self._spans = []
        if self._notice:
            text, tone = self._notice
            return elided([safe(text, self.ui.styles.tone(tone))], width)
        hints = [hint for hint in self._hints + _ALWAYS if self.ui.keys.labels(hint[0])]
        while len(hints) > len(_ALWAYS) and sum(cells(self._hint(h)) for h in hints) > width + 2:
            del hints[-len(_ALWAYS) - 1]
        segments: Segments = []
        for hint in hints:
            start = cells(segments) + 1
            segments += self._hint(hint)
            self._spans.append((range(start, cells(segments) - 1), hint[0]))
        return segments

    def on_click(self, event: events.Click) -> None:
        for span, action in self._spans:
            if event.x in span:
                self.post_message(ActionClicked(action))

    def _hint(self, hint: Hint) -> Segments:
        styles, (action, word) = self.ui.styles, hint
        key = safe(self.ui.keys.label(action), styles.accent + styles.strong)
        return [key, Segment(f" {word}  ", styles.muted)]
