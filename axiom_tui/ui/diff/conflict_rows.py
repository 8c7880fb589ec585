"""A file with conflicts as rows: both sides of each conflict, between lines of context."""

from bisect import bisect_right
from codecs import BOM_UTF8
from itertools import accumulate
from typing import Literal, NamedTuple

from axiom_tui.diff.merge import lines_of
from axiom_tui.diff.resolution import ConflictedFile, Hunk, Side, Stray
from axiom_tui.diff.side import Side as Text
from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.wording import count
from axiom_tui.review.preview.views import masked

SIDES: tuple[Side, Side] = "ours", "theirs"

Version = Side | Literal["base"]
_HASH_DIGITS = 12


class Block(NamedTuple):
    """Rows of one kind that follow each other."""

    kind: Literal["lines", "fold", "heading", "result"]
    hunk: Hunk | None = None
    version: Version | None = None
    lines: list[bytes] = []  # noqa: RUF012 - a default of a named tuple, and never changed
    shown: range = range(1)
    """Which of the `lines`. For a fold, those that it hides."""
    first_number: int | None = None
    """What `lines[0]` is numbered in the result. None if it is no part of that."""

    @property
    def height(self) -> int:
        return len(self.shown) if self.kind == "lines" else 1


class ConflictRows:
    """The lines are split once, so that a choice costs no more than the number of conflicts."""

    def __init__(self, file: ConflictedFile) -> None:
        self.file = file
        self.blocks: list[Block] = []
        self._starts = [0]
        self._spans: dict[Hunk, range] = {}
        self._binary: dict[Version, str] = {}
        texts: dict[tuple[int | Hunk, Version | None], bytes] = {}
        for index, part in enumerate(file.parts):
            if isinstance(part, Hunk):
                texts[part, "base"] = part.base or b""
                texts |= {(part, side): self._readable(side, part.text_of(side)) for side in SIDES}
            else:
                texts[index, None] = part
        self._lines = dict(zip(texts, _split([*texts.values()], file.masked), strict=True))

    @property
    def row_count(self) -> int:
        return self._starts[-1]

    def lines(self, hunk: Hunk, version: Version) -> list[bytes]:
        return self._lines[hunk, version]

    def rows_of(self, hunk: Hunk) -> range:
        return self._spans[hunk]

    def row_of(self, stray: Stray) -> int:
        """While no line is folded."""
        lines = self._lines[stray.part, None]
        index = next(n for n, block in enumerate(self.blocks) if block.lines is lines)
        return self._starts[index] + stray.line

    def locate(self, row: int) -> tuple[Block, int]:
        """The row's block, and its index among that block's `lines`."""
        index = bisect_right(self._starts, row) - 1
        block = self.blocks[index]
        return block, block.shown.start + row - self._starts[index]

    def describe(self, hunk: Hunk, side: Side) -> str:
        """What there is to know about a side, other than its lines."""
        if not self.file.is_whole:
            return "" if hunk.text_of(side) else "no lines"
        content = hunk.text_of(side)
        kind = "deletes the file" if content is None else "empty" if not content else ""
        notes = [self.file.notes[SIDES.index(side)], self._binary.get(side, kind)]
        return ", ".join(filter(None, notes))

    def lay_out(self, context: int | None, shows_base: bool) -> None:
        """With no `context`, the file is shown in full."""
        parts, number, extents = self.file.parts, 1, {}
        places = [index for index, part in enumerate(parts) if isinstance(part, Hunk)]
        self.blocks = []
        for index, part in enumerate(parts):
            if isinstance(part, Hunk):
                first = len(self.blocks)
                number = self._add_conflict(part, number, shows_base)
                extents[part] = first, len(self.blocks)
                continue
            lines = self._lines[index, None]
            head, tail = len(lines), 0
            if context is not None:
                head, tail = context * (index > places[0]), context * (index < places[-1])
            self._add_context(lines, number, head, tail)
            number += len(lines)
        self._starts = [0, *accumulate(block.height for block in self.blocks)]
        self._spans = {
            hunk: range(self._starts[first], self._starts[end])
            for hunk, (first, end) in extents.items()
        }

    def _add_context(self, lines: list[bytes], number: int, head: int, tail: int) -> None:
        hidden = range(head, len(lines) - tail)
        block = Block("lines", lines=lines, shown=range(len(lines)), first_number=number)
        if len(hidden) <= 1:
            self.blocks.append(block)
            return
        self.blocks += [
            block._replace(shown=range(head)),
            Block("fold", shown=hidden),
            block._replace(shown=range(hidden.stop, len(lines))),
        ]

    def _add_conflict(self, hunk: Hunk, number: int, shows_base: bool) -> int:
        """Gives the next line's number. Until a choice, both sides count from the same one."""
        for version in versions_of(hunk, shows_base):
            lines, is_kept = self.lines(hunk, version), version in hunk.chosen
            is_numbered = is_kept or (not hunk.chosen and version != "base")
            first_number = number if is_numbered else None
            self.blocks += [
                Block("heading", hunk, version),
                Block("lines", hunk, version, lines, range(len(lines)), first_number),
            ]
            number += len(lines) if is_kept else 0
        self.blocks.append(Block("result", hunk))
        return number if hunk.chosen else number + len(self.lines(hunk, "ours"))

    def _readable(self, side: Side, content: bytes | None) -> bytes:
        if not (self.file.is_whole and content):
            return content or b""
        text = Text(content)
        if text.binary:
            start = sha256_hex(content)[:_HASH_DIGITS]
            self._binary[side] = f"binary, {count(len(content), 'byte')}, {start}"
        return b"".join(text.lines)


def versions_of(hunk: Hunk, shows_base: bool) -> list[Version]:
    """In the order in which they are shown, which is that of the result."""
    sides: list[Version] = [*(hunk.chosen if hunk.chosen[1:] else SIDES)]
    return ["base", *sides] if shows_base and hunk.base is not None else sides


def _split(texts: list[bytes], is_masked: bool) -> list[list[bytes]]:
    """Masked as one text, so that equal values get one number on both sides."""
    split = [[] if text == BOM_UTF8 else lines_of(text) for text in texts]
    if not is_masked:
        return split
    bare = (line.rstrip(b"\r\n") for lines in split for line in lines)
    hidden = iter((masked(b"\n".join(bare), None)[0] or b"").split(b"\n"))
    return [[next(hidden) + line[len(line.rstrip(b"\r\n")) :] for line in each] for each in split]
