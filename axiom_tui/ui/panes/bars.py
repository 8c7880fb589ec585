"""The line at the top, with the root's state, and the line at the bottom, with keys and news."""

from collections.abc import Callable
from pathlib import Path

from rich.segment import Segment
from textual import events
from textual.strip import Strip
from textual.timer import Timer
from textual.widget import Widget

from axiom_tui.diff.visible import visible
from axiom_tui.model.wording import count
from axiom_tui.review.watch.monitor import Snapshot
from axiom_tui.ui.widgets.context import Look
from axiom_tui.ui.widgets.segments import Runs, cells, elided, joined, padded, safe, spread
from axiom_tui.ui.widgets.styles import Tone

Hint = tuple[str, str]
"""An action's name, and a word for it."""

_NEWS_SECONDS = 6.0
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


class _Bar(Widget):
    ALLOW_SELECT = False

    def __init__(self, look: Look, name: str) -> None:
        super().__init__(id=name)
        self.look = look

    def draw(self, width: int) -> Runs:
        raise NotImplementedError

    def render_line(self, y: int) -> Strip:
        width = self.size.width
        return Strip(padded([Segment(" "), *self.draw(width - 2)], width, self.look.ink.base))


class Header(_Bar):
    def __init__(self, look: Look, roots: list[Path]) -> None:
        super().__init__(look, "header")
        self._place = ", ".join(root_labels(roots).values()) or _from_home(roots[0])
        self._snapshot = Snapshot()
        self._automatic = ""
        self._notes = 0
        self._testing = False
        self._unheld = ""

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

    def draw(self, width: int) -> Runs:
        ink = self.look.ink
        name = [Segment("axiom  ", ink.accent + ink.strong)]
        state = joined(self._state(), "   ")
        place = elided([safe(self._place, ink.muted)], width - cells(name + state) - 2, True)
        return spread(name + place, state, width)

    def _state(self) -> Runs:
        ink, snapshot = self.look.ink, self._snapshot
        if snapshot.trouble:
            return [Segment(" the store cannot be read ", ink.alarm)]
        waiting = sum(plan.waiting for plan in snapshot.plans)
        state = [
            *self._alarms(),
            Segment(f"{waiting} waiting", ink.strong if waiting else ink.muted),
        ]
        if snapshot.unread:
            state.append(Segment(f"{len(snapshot.unread)} to read", ink.warning))
        if self._notes:
            state.append(Segment(f"{count(self._notes, 'note')} on the way", ink.accent))
        if self._testing:
            state.append(Segment("testing…", ink.accent))
        elif not self._automatic:
            state.append(Segment("watching", ink.muted))
        if snapshot.chain_fault:
            state.append(Segment(" chain broken ", ink.alarm))
        elif snapshot.history is not None:
            state.append(Segment("chain ok", ink.good))
        return state

    def _alarms(self) -> Runs:
        ink, snapshot = self.look.ink, self._snapshot
        states = {plan.state for plan in snapshot.plans}
        words = ["frozen"] if snapshot.freeze else []
        words += [state for state in ("interrupted", "diverged") if state in states]
        words += [self._unheld] if self._unheld else []
        alarms = [Segment(f" {word} ", ink.alarm) for word in words]
        if self._automatic:
            alarms.append(Segment(f" {visible(self._automatic)} ", ink.caution))
        return alarms


class Footer(_Bar):
    def __init__(self, look: Look, on_click: Callable[[str], None]) -> None:
        super().__init__(look, "footer")
        self._clicked = on_click
        self._hints: list[Hint] = []
        self._spans: list[tuple[range, str]] = []
        self._news: tuple[str, Tone] | None = None
        self._timer: Timer | None = None

    def offer(self, hints: list[Hint]) -> None:
        if hints != self._hints:
            self._hints = hints
            self.refresh()

    def tell(self, news: str, tone: Tone = "text") -> None:
        """Say something until the next key, or for a few seconds."""
        self.hush()
        self._news = news, tone
        self._timer = self.set_timer(_NEWS_SECONDS, self.hush)
        self.refresh()

    def hush(self) -> None:
        if self._timer:
            self._timer.stop()
            self._news = self._timer = None
            self.refresh()

    def draw(self, width: int) -> Runs:
        self._spans = []
        if self._news:
            text, tone = self._news
            return elided([safe(text, self.look.ink.tone(tone))], width)
        hints = [hint for hint in self._hints + _ALWAYS if self.look.keys.labels(hint[0])]
        while len(hints) > len(_ALWAYS) and sum(cells(self._hint(h)) for h in hints) > width + 2:
            del hints[-len(_ALWAYS) - 1]
        runs: Runs = []
        for hint in hints:
            start = cells(runs) + 1
            runs += self._hint(hint)
            self._spans.append((range(start, cells(runs) - 1), hint[0]))
        return runs

    def on_click(self, event: events.Click) -> None:
        for span, action in self._spans:
            if event.x in span:
                self._clicked(action)

    def _hint(self, hint: Hint) -> Runs:
        ink, (action, word) = self.look.ink, hint
        key = safe(self.look.keys.label(action), ink.accent + ink.strong)
        return [key, Segment(f" {word}  ", ink.muted)]
