"""Everything there is to show about one file's content changing."""

from bisect import bisect_left
from collections.abc import Iterable
from copy import copy
from operator import attrgetter

from axiom_tui.diff.edits import LineEdit, first_edits, line_edits
from axiom_tui.diff.side import UTF_8, Side
from axiom_tui.model.digests import digest_of
from axiom_tui.model.wording import count


class FileDiff:
    """None is an absent file. With `as_text`, no side counts as binary.

    With `start_only`, a diff that would be slow has only its first edits, until `completed`.
    """

    def __init__(
        self, old: bytes | None, new: bytes | None, as_text: bool = False, start_only: bool = False
    ) -> None:
        self.old = Side(old, as_text)
        self.new = Side(new, as_text)
        if self.old.present and self.new.present and self.old.encoding != self.new.encoding:
            self.old = Side(old, as_text, keep_bom=True)
            self.new = Side(new, as_text, keep_bom=True)
        self.binary = self.old.binary or self.new.binary
        self.has_long_lines = self.old.has_long_lines or self.new.has_long_lines
        first = first_edits(self.old.lines, self.new.lines) if start_only else None
        self.is_complete = first is None
        self._take(first or line_edits(self.old.lines, self.new.lines))

        texts = [side for side in (self.old, self.new) if side.present and not side.binary]
        newlines = [side.newline for side in texts if side.newline]
        self._usual_newline = "CRLF" if set(newlines) == {"CRLF"} else "LF"
        self.notes = _unless_usual([side.encoding for side in texts], UTF_8)
        self.notes += _unless_usual(newlines, "LF")
        if not all(side.valid_text for side in texts):
            self.notes.append("not UTF-8")
        if (old if new is None else new) == b"":
            self.notes.append("empty")

        self.summaries: list[str] = []
        if old and self.old.binary:
            self.summaries.append(_summary("before", old))
        if new and self.new.binary:
            self.summaries.append(_summary("after", new))

    def completed(self) -> "FileDiff":
        """This one stays as it is, since it may be on screen."""
        whole = copy(self)
        whole.is_complete = True
        whole._take(line_edits(self.old.lines, self.new.lines))
        return whole

    def number(self, side: Side, index: int) -> int | None:
        """The line number to print. Within a long line, each change has it."""
        if not side.is_continued(index):
            return side.line_of(index)
        start_of = attrgetter("old_start" if side is self.old else "new_start")
        found = bisect_left(self.edits, index, key=start_of)
        starts_an_edit = found < len(self.edits) and start_of(self.edits[found]) == index
        return side.line_of(index) if starts_an_edit else None

    def unchanged(self, start: int, length: int) -> str:
        """In words, the new side's entries from `start` on: whole lines, and parts of long ones."""
        side, end, loose_bytes = self.new, start + length, 0
        while start < end and side.is_continued(start):
            loose_bytes += len(side.lines[start])
            start += 1
        while start < end and side.continues(end - 1):
            loose_bytes += len(side.lines[end - 1])
            end -= 1
        if start == end:
            return count(loose_bytes, "unchanged byte")
        lines = count(side.line_of(end - 1) - side.line_of(start) + 1, "unchanged line")
        return f"{lines} and {count(loose_bytes, 'byte')}" if loose_bytes else lines

    def ending(self, side: Side, index: int) -> str:
        """What to draw after the line's text: nothing for the ending usual in this file."""
        line = side.lines[index]
        if not line.endswith(b"\n"):
            return "" if side.continues(index) else "‹no newline›"
        newline = "CRLF" if line.endswith(b"\r\n") else "LF"
        # A line break put into a long line, just where a piece ends, changes nothing else.
        passes_for_a_piece = line[:-1].removesuffix(b"\r") in self._continued_pieces
        return f"‹{newline}›" if passes_for_a_piece or newline != self._usual_newline else ""

    def _take(self, edits: list[LineEdit]) -> None:
        if self.old.has_long_lines and self.new.has_long_lines and self.is_complete:
            from axiom_tui.diff.long_lines import narrowed  # few files need it

            self.old, self.new = copy(self.old), copy(self.new)
            edits = narrowed(self.old, self.new, edits)
        self.edits = edits
        self.removed = _lines_touched(self.old, (edit[:2] for edit in edits))
        self.added = _lines_touched(self.new, (edit[2:] for edit in edits))
        self._continued_pieces = self.old.continued_pieces() | self.new.continued_pieces()


def _lines_touched(side: Side, ranges: Iterable[tuple[int, int]]) -> int:
    """Counts a long line once, however many of its pieces changed."""
    total = counted_to = 0
    for start, end in ranges:
        if start < end:
            last = side.line_of(end - 1)
            total += last - max(side.line_of(start) - 1, counted_to)
            counted_to = last
    return total


def _unless_usual(values: list[str], usual: str) -> list[str]:
    """A note on something that each side has: its one value, or how it changed."""
    note = " → ".join(dict.fromkeys(values))
    return [] if note in ("", usual) else [note]


def _summary(label: str, data: bytes) -> str:
    return f"{label}: binary, {count(len(data), 'byte')}, {digest_of(data)}"
