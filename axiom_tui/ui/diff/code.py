"""One line of a file as styled runs: syntax, changed words, matches and marks, in that order."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from rich.segment import Segment
from rich.style import Style

from axiom_tui.diff.visible import Mark, marks
from axiom_tui.ui.widgets.segments import Runs
from axiom_tui.ui.widgets.styles import Ink

Layer = Iterable[tuple[int, int, Style]]


def code_runs(text: str, layers: Sequence[Layer], ink: Ink, changed: bool) -> Runs:
    """A later layer replaces an earlier one. No layer can hide a character."""
    styles = [ink.text] * len(text)
    for layer in layers:
        for start, end, style in layer:
            styles[start:end] = [style] * (min(end, len(text)) - start)
    runs: Runs = []
    position = 0
    for mark in marks(text):
        runs += _plain(text, styles, position, mark.start)
        runs.append(_marked(mark, styles[mark.start], ink, changed))
        position = mark.end
    return runs + _plain(text, styles, position, len(text))


def _plain(text: str, styles: list[Style], start: int, end: int) -> Runs:
    runs = []
    for _, group in groupby(styles[start:end], key=id):
        length = len(list(group))
        runs.append(Segment(text[start : start + length], styles[start]))
        start += length
    return runs


def _marked(mark: Mark, under: Style, ink: Ink, changed: bool) -> Segment:
    if mark.kind in ("hidden", "lookalike"):
        return Segment(mark.shown, ink.alarm)
    if under.bgcolor:
        return Segment(mark.shown, under)
    if mark.kind == "code":
        return Segment(mark.shown, under + ink.warning)
    return Segment(mark.shown, under + (ink.muted if changed else ink.faint))
