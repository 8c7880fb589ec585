"""Styled text for the Line API. Anyone's text enters through `safe`, and is never markup."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from rich.cells import cell_len, chop_cells
from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.strip import Strip
from textual.style import Style as TextualStyle

from axiom_tui.diff.visible import visible

Segments = list[Segment]

_ELLIPSIS = "…"
_BREAK_AFTER = "(,./;"


def safe(text: str, style: Style | None = None) -> Segment:
    return Segment(visible(text), style)


def cells(segments: Iterable[Segment]) -> int:
    return sum(cell_len(segment.text) for segment in segments)


def padded(segments: Segments, width: int, style: Style | None = None) -> Segments:
    """Exactly `width` cells, with `style` under all of them."""
    segments = Segment.adjust_line_length(segments, max(width, 0))
    return list(Segment.apply_style(segments, style)) if style else segments


def elided(segments: Segments, width: int, keep_end: bool = False) -> Segments:
    """At most `width` cells, with a sign where some are left out."""
    length = cells(segments)
    if length <= width:
        return segments
    if width < 1:
        return []
    if keep_end:
        return [
            Segment(_ELLIPSIS, segments[0].style),
            *Strip(segments).crop(length - width + 1, length),
        ]
    return [*Strip(segments).crop(0, width - 1), Segment(_ELLIPSIS, segments[-1].style)]


def spread(left: Segments, right: Segments, width: int) -> Segments:
    """`right` at the right edge, and as much of `left` as fits."""
    right = elided(right, width)
    room = width - cells(right)
    return [*padded(elided(left, room - 1 if right else room), room), *right]


def joined(parts: Iterable[Segment], gap: str = "  ") -> Segments:
    segments: Segments = []
    for part in parts:
        segments += [Segment(gap), part] if segments else [part]
    return segments


def wrapped(segments: Segments, width: int, prose: bool = False) -> list[Segments]:
    """Lines of at most `width` cells. Only prose loses the space at which it breaks."""
    text = "".join(segment.text for segment in segments)
    width = max(width, 2)
    if cell_len(text) <= width:
        return [segments]
    lines = []
    for start, end in pairwise(_breaks(text, width, prose)):
        skips_space = prose and start > 0 and text[start] == " "
        lines.append(_between(segments, start + skips_space, end))
    return lines


def content(segments: Segments, base: Style) -> Content:
    """The same text for a border title."""
    styled = (
        (segment.text, TextualStyle.from_rich_style(base + segment.style)) for segment in segments
    )
    return Content.assemble(*styled)


def _breaks(text: str, width: int, prose: bool) -> Iterator[int]:
    """A break falls before a space, so that no space is lost at the end of a line."""
    start = 0
    yield start
    while start < len(text):
        first = start + (prose and start > 0 and text[start] == " ")
        end = first + _fitting(text[first : first + 4 * width], width)
        earliest = first + 1 if prose else first + (end - first) * 2 // 3 + 1
        start = _best_break(text, earliest, end) if end < len(text) else end
        yield start


def _best_break(text: str, earliest: int, latest: int) -> int:
    space = text.rfind(" ", earliest, latest + 1)
    if space < 0:
        return max(text.rfind(sign, earliest, latest) for sign in _BREAK_AFTER) + 1 or latest
    while space > earliest and text[space - 1] == " ":
        space -= 1
    return space


def _fitting(text: str, width: int) -> int:
    if text.isascii():
        return min(len(text), width)
    return len(chop_cells(text, width)[0])


def _between(segments: Segments, start: int, end: int) -> Segments:
    found, position = [], 0
    for text, style, _ in segments:
        if position + len(text) > start:
            found.append(Segment(text[max(start - position, 0) : end - position], style))
        position += len(text)
        if position >= end:
            break
    return found
