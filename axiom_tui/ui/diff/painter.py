"""From a row of a section to lines on screen."""

import re
from dataclasses import dataclass

from rich.segment import Segment
from textual.strip import Strip

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.rows import Row
from axiom_tui.diff.side import Side
from axiom_tui.diff.words import emphasis
from axiom_tui.model.wording import count
from axiom_tui.ui.diff.code import Layer, code_runs
from axiom_tui.ui.diff.header import header_lines
from axiom_tui.ui.diff.section import Section
from axiom_tui.ui.widgets.context import Look
from axiom_tui.ui.widgets.paragraphs import comment_paragraph, say
from axiom_tui.ui.widgets.segments import Runs, cells, elided, padded, safe, wrapped
from axiom_tui.ui.widgets.styles import LineInk

_CONTINUES = "↪"


@dataclass
class Painted:
    lines: list[Runs]
    awaits_colour: bool = False
    runs_off: bool = False
    """Whether its text goes on past the pane's right edge."""
    line_of_match: int = 0
    column_of_match: int = 0
    """How far to scroll sideways to see the first match."""


@dataclass(frozen=True)
class Painter:
    look: Look
    width: int
    column: int
    """How far the text is scrolled sideways."""
    pattern: re.Pattern[str] | None
    in_colour: bool

    def paint(self, section: Section, offset: int) -> Painted:
        painted, ink = self._row(section, offset), self.look.ink
        for comment in section.comments_at(offset):
            lines = comment_paragraph(comment).lines(ink, self.width - 1)
            painted.lines += [padded(line, self.width, ink.band) for line in lines]
        return painted

    def _row(self, section: Section, offset: int) -> Painted:
        ink, row, diff = self.look.ink, section.row_at(offset), section.diff
        if offset == 0:
            return Painted(header_lines(section, ink, self.width))
        if row is None or diff is None:
            remark = say(section.remarks[offset - 1], "warning", lead="    ")
            return Painted([padded(line, self.width) for line in remark.lines(ink, self.width)])
        if row.kind == "hunk":
            return Painted([self._gap(section, offset, row)])
        painted = Painted([])
        draw = self._split if section.split else self._unified
        painted.lines = draw(section, diff, row, painted)
        return painted

    def _gap(self, section: Section, offset: int, row: Row) -> Runs:
        ink = self.look.ink
        heading = section.rows.heading(offset - section.first_row) if section.rows else ""
        indent = section.digits if section.split else 2 * section.digits + 1
        runs = [
            Segment(f"{'⋯':>{indent}}   {count(row.hidden, 'unchanged line')}  ", ink.muted),
            safe(heading.strip(), ink.accent),
        ]
        return padded(elided(runs, self.width), self.width)

    def _unified(self, section: Section, diff: FileDiff, row: Row, painted: Painted) -> list[Runs]:
        numbers = [_number(diff.old, row.old), _number(diff.new, row.new)]
        gutter = " ".join(number.rjust(section.digits) for number in numbers)
        side, index = (diff.old, row.old or 0) if row.new is None else (diff.new, row.new)
        runs = self._code(section, diff, side, index, row, painted)
        return self._lines(gutter, runs, self._kind(diff, side, row), self.width, painted)

    def _split(self, section: Section, diff: FileDiff, row: Row, painted: Painted) -> list[Runs]:
        left_width = (self.width - 1) // 2
        widths = left_width, self.width - 1 - left_width
        halves: list[list[Runs]] = []
        fillers: list[Runs] = []
        for side, index, width in zip((diff.old, diff.new), row[1:3], widths, strict=True):
            if index is None:
                halves.append([])
                fillers.append([Segment("╱" * width, self.look.ink.hatch)])
                continue
            kind = self._kind(diff, side, row)
            runs = self._code(section, diff, side, index, row, painted)
            gutter = _number(side, index).rjust(section.digits)
            halves.append(self._lines(gutter, runs, kind, width, painted))
            fillers.append(padded([], width, kind[1].body))
        height = max(map(len, halves))
        left, right = (
            half + [filler] * (height - len(half))
            for half, filler in zip(halves, fillers, strict=True)
        )
        rule = Segment("│", self.look.ink.faint)
        return [[*old, rule, *new] for old, new in zip(left, right, strict=True)]

    def _kind(self, diff: FileDiff, side: Side, row: Row) -> tuple[str, LineInk]:
        ink = self.look.ink
        if row.kind == "same":
            return " ", ink.same
        return ("-", ink.removed) if side is diff.old else ("+", ink.added)

    def _code(
        self, section: Section, diff: FileDiff, side: Side, index: int, row: Row, painted: Painted
    ) -> Runs:
        ink, text = self.look.ink, side.text(index)
        line_ink, changed = self._kind(diff, side, row)[1], row.kind == "change"
        layers: list[Layer] = []
        painted.awaits_colour |= not self.in_colour
        if line_ink.takes_syntax and self.in_colour:
            spans = self.look.highlighter.spans(section.file.path, side, index)
            painted.awaits_colour |= spans is None
            layers.append((start, end, ink.syntax[name]) for start, end, name in spans or ())
        if changed and self.in_colour:
            layers.append((*each, line_ink.word) for each in emphasis(diff, side, index))
        if self.pattern:
            layers.append((*match.span(), ink.match) for match in self.pattern.finditer(text))
        runs = code_runs(text, layers, ink, changed)
        if ending := diff.ending(side, index):
            runs.append(Segment(ending, ink.warning if changed else ink.muted))
        return runs

    def _lines(
        self, gutter: str, runs: Runs, kind: tuple[str, LineInk], width: int, painted: Painted
    ) -> list[Runs]:
        ink, (sign, line_ink) = self.look.ink, kind
        room = width - len(gutter) - 3
        pieces = (
            wrapped(runs, room) if self.look.config.wrap else [self._window(runs, room, painted)]
        )
        painted.runs_off |= any(cells(piece) > room for piece in pieces)
        continued = _CONTINUES.rjust(len(gutter))
        # The sign is on every line, so that no part of a change can pass for context.
        sign_run = Segment(f" {sign} ", line_ink.sign)
        if self.pattern:
            self._locate_match(runs, pieces, room, painted)
        lines = []
        for number, piece in enumerate(pieces):
            label = continued if number or gutter.isspace() else gutter
            lines.append(
                padded([Segment(label, ink.muted), sign_run, *piece], width, line_ink.body)
            )
        return lines

    def _locate_match(self, runs: Runs, pieces: list[Runs], room: int, painted: Painted) -> None:
        first = self._first_match(runs)
        if first is None:
            return
        if self.look.config.wrap:
            matching = (n for n, piece in enumerate(pieces) if self._first_match(piece) is not None)
            painted.line_of_match = next(matching)
        elif cells(runs[: first + 1]) >= room:
            painted.column_of_match = max(cells(runs[:first]) - room // 3, 0)

    def _first_match(self, runs: Runs) -> int | None:
        return next((n for n, run in enumerate(runs) if run.style == self.look.ink.match), None)

    def _window(self, runs: Runs, room: int, painted: Painted) -> Runs:
        length, style = cells(runs), self.look.ink.match
        before = [Segment("«", style)] if self.column and length else []
        after = [Segment("»", style)] if length > self.column + room else []
        painted.runs_off |= bool(after)
        start, end = self.column + len(before), self.column + room - len(after)
        return [*before, *Strip(runs, length).crop(start, max(start, end)), *after]


def _number(side: Side, index: int | None) -> str:
    return "" if index is None else str(side.number(index) or "")
