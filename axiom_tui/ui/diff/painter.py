"""From a row of a section to lines on screen."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.rows import Row
from axiom_tui.diff.side import Side
from axiom_tui.diff.visible import Escape, escapes
from axiom_tui.diff.words import emphasis
from axiom_tui.ui.diff.header import header_lines
from axiom_tui.ui.diff.section import Section
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import comment_paragraph, say
from axiom_tui.ui.widgets.segments import Segments, cells, elided, padded, safe, wrapped
from axiom_tui.ui.widgets.styles import LineStyles, Styles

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


_CONTINUES = "↪"


@dataclass
class Painted:
    lines: list[Segments]
    awaits_colour: bool = False
    runs_off: bool = False
    """Whether its text goes on past the pane's right edge."""
    line_of_match: int = 0
    column_of_match: int = 0
    """How far to scroll sideways to see the first match."""


@dataclass(frozen=True)
class Painter:
    ui: UiContext
    width: int
    column: int
    """How far the text is scrolled sideways."""
    pattern: re.Pattern[str] | None
    in_colour: bool

    def paint(self, section: Section, offset: int) -> Painted:
        painted, styles = self._row(section, offset), self.ui.styles
        for comment in section.comments_at(offset):
            lines = comment_paragraph(comment).lines(styles, self.width - 1)
            painted.lines += [padded(line, self.width, styles.band) for line in lines]
        return painted

    def _row(self, section: Section, offset: int) -> Painted:
        styles, row, diff = self.ui.styles, section.row_at(offset), section.diff
        if offset == 0:
            unfold_key = self.ui.keys.label("more_context")
            return Painted(header_lines(section, styles, self.width, unfold_key))
        if row is None or diff is None:
            remark = say(section.remarks[offset - 1], "warning", lead="    ")
            return Painted([padded(line, self.width) for line in remark.lines(styles, self.width)])
        if row.kind == "hunk":
            return Painted([self._gap(section, diff, offset, row)])
        painted = Painted([])
        draw = self._split if section.split else self._unified
        painted.lines = draw(section, diff, row, painted)
        return painted

    def _gap(self, section: Section, diff: FileDiff, offset: int, row: Row) -> Segments:
        styles, start = self.ui.styles, row.new or 0
        heading = section.rows.heading(row) if section.rows else ""
        if not diff.is_complete and offset == len(section) - 1:
            words = "Comparing the rest…"
        else:
            words = diff.unchanged(start, row.hidden)
            if diff.new.is_long(start) or diff.new.is_long(start + row.hidden - 1):
                words += f", {self.ui.keys.label('more_context')} unfolds"
        indent = section.digits if section.split else 2 * section.digits + 1
        segments = [
            Segment(f"{'⋯':>{indent}}   {words}  ", styles.muted),
            safe(heading.strip(), styles.accent),
        ]
        return padded(elided(segments, self.width), self.width)

    def _unified(
        self, section: Section, diff: FileDiff, row: Row, painted: Painted
    ) -> list[Segments]:
        numbers = [_number(diff, diff.old, row.old), _number(diff, diff.new, row.new)]
        gutter = " ".join(number.rjust(section.digits) for number in numbers)
        side, index = (diff.old, row.old or 0) if row.new is None else (diff.new, row.new)
        segments = self._code(section, diff, side, index, row, painted)
        return self._lines(gutter, segments, self._kind(diff, side, row), self.width, painted)

    def _split(
        self, section: Section, diff: FileDiff, row: Row, painted: Painted
    ) -> list[Segments]:
        left_width = (self.width - 1) // 2
        widths = left_width, self.width - 1 - left_width
        halves: list[list[Segments]] = []
        fillers: list[Segments] = []
        for side, index, width in zip((diff.old, diff.new), row[1:3], widths, strict=True):
            if index is None:
                halves.append([])
                fillers.append([Segment("╱" * width, self.ui.styles.hatch)])
                continue
            kind = self._kind(diff, side, row)
            segments = self._code(section, diff, side, index, row, painted)
            gutter = _number(diff, side, index).rjust(section.digits)
            halves.append(self._lines(gutter, segments, kind, width, painted))
            fillers.append(padded([], width, kind[1].body))
        height = max(map(len, halves))
        left, right = (
            half + [filler] * (height - len(half))
            for half, filler in zip(halves, fillers, strict=True)
        )
        rule = Segment("│", self.ui.styles.faint)
        return [[*old, rule, *new] for old, new in zip(left, right, strict=True)]

    def _kind(self, diff: FileDiff, side: Side, row: Row) -> tuple[str, LineStyles]:
        styles = self.ui.styles
        if row.kind == "same":
            return " ", styles.same
        return ("-", styles.removed) if side is diff.old else ("+", styles.added)

    def _code(
        self, section: Section, diff: FileDiff, side: Side, index: int, row: Row, painted: Painted
    ) -> Segments:
        styles, text = self.ui.styles, side.text(index)
        line_styles, changed = self._kind(diff, side, row)[1], row.kind == "change"
        layers: list[Layer] = []
        painted.awaits_colour |= not self.in_colour
        if line_styles.takes_syntax and self.in_colour:
            spans = self.ui.highlighter.spans(section.file.path, side, index)
            painted.awaits_colour |= spans is None
            layers.append((start, end, styles.syntax[name]) for start, end, name in spans or ())
        if changed and self.in_colour:
            layers.append((*each, line_styles.word) for each in emphasis(diff, side, index))
        if self.pattern:
            layers.append((*match.span(), styles.match) for match in self.pattern.finditer(text))
        segments = code_segments(text, layers, styles, changed)
        if ending := diff.ending(side, index):
            segments.append(Segment(ending, styles.warning if changed else styles.muted))
        return segments

    def _lines(
        self,
        gutter: str,
        segments: Segments,
        kind: tuple[str, LineStyles],
        width: int,
        painted: Painted,
    ) -> list[Segments]:
        styles, (sign, line_styles) = self.ui.styles, kind
        room = width - len(gutter) - 3
        pieces = (
            wrapped(segments, room)
            if self.ui.config.wrap
            else [self._window(segments, room, painted)]
        )
        painted.runs_off |= any(cells(piece) > room for piece in pieces)
        continued = _CONTINUES.rjust(len(gutter))
        # The sign is on every line, so that no part of a change can pass for context.
        sign_run = Segment(f" {sign} ", line_styles.sign)
        if self.pattern:
            self._locate_match(segments, pieces, room, painted)
        lines = []
        for number, piece in enumerate(pieces):
            label = continued if number or gutter.isspace() else gutter
            lines.append(
                padded([Segment(label, styles.muted), sign_run, *piece], width, line_styles.body)
            )
        return lines

    def _locate_match(
        self, segments: Segments, pieces: list[Segments], room: int, painted: Painted
    ) -> None:
        first = self._first_match(segments)
        if first is None:
            return
        if self.ui.config.wrap:
            matching = (n for n, piece in enumerate(pieces) if self._first_match(piece) is not None)
            painted.line_of_match = next(matching)
        elif cells(segments[: first + 1]) >= room:
            painted.column_of_match = max(cells(segments[:first]) - room // 3, 0)

    def _first_match(self, segments: Segments) -> int | None:
        return next(
            (n for n, segment in enumerate(segments) if segment.style == self.ui.styles.match), None
        )

    def _window(self, segments: Segments, room: int, painted: Painted) -> Segments:
        length, style = cells(segments), self.ui.styles.match
        before = [Segment("«", style)] if self.column and length else []
        after = [Segment("»", style)] if length > self.column + room else []
        painted.runs_off |= bool(after)
        start, end = self.column + len(before), self.column + room - len(after)
        return [*before, *Strip(segments, length).crop(start, max(start, end)), *after]


def _number(diff: FileDiff, side: Side, index: int | None) -> str:
    return "" if index is None else str(diff.number(side, index) or "")
