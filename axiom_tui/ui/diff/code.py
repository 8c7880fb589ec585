"""One line of a file as styled runs: syntax, changed words, matches and marks, in that order."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from rich.segment import Segment
from rich.style import Style

from axiom_tui.diff.visible import Escape, escapes
from axiom_tui.ui.widgets.segments import Segments
from axiom_tui.ui.widgets.styles import Styles

Layer = Iterable[tuple[int, int, Style]]


def code_segments(text: str, layers: Sequence[Layer], styles: Styles, changed: bool) -> Segments:
    """A later layer replaces an earlier one. No layer can hide a character."""
    by_column = [styles.text] * len(text)
    for layer in layers:
        for start, end, style in layer:
            by_column[start:end] = [style] * (min(end, len(text)) - start)
    segments: Segments = []
    position = 0
    for escape in escapes(text):
        segments += _plain(text, by_column, position, escape.start)
        segments.append(_escaped(escape, by_column[escape.start], styles, changed))
        position = escape.end
    return segments + _plain(text, by_column, position, len(text))


def _plain(text: str, by_column: list[Style], start: int, end: int) -> Segments:
    segments = []
    for _, group in groupby(by_column[start:end], key=id):
        length = len(list(group))
        segments.append(Segment(text[start : start + length], by_column[start]))
        start += length
    return segments


def _escaped(escape: Escape, under: Style, styles: Styles, changed: bool) -> Segment:
    if escape.kind in ("hidden", "lookalike"):
        return Segment(escape.shown, styles.alarm)
    if under.bgcolor:
        return Segment(escape.shown, under)
    if escape.kind == "code":
        return Segment(escape.shown, under + styles.warning)
    return Segment(escape.shown, under + (styles.muted if changed else styles.faint))
