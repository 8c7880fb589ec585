"""Text that a plan brings, in one piece, so that it can be searched without a loop over lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.side import Side
from axiom_tui.model.assessment import Signal
from axiom_tui.review.preview.file_change import FileChange


@dataclass
class Passage:
    subject: str
    """How a message about it begins."""
    data: bytes
    path: str | None = None
    line_numbers: Sequence[range] = ()
    """Where its rows are in the file, if they are in one."""

    @cached_property
    def text(self) -> str:
        return self.data.decode("utf-8", "surrogateescape")

    def signal(self, kind: str, remark: str, row: int) -> Signal:
        """`row` counts the line breaks that come before the place in this passage."""
        numbers = chain.from_iterable(self.line_numbers)
        line = next(islice(numbers, row, None), None)
        return Signal(kind, f"{self.subject} {remark}", self.path, line)


def intent_passage(intent: str) -> Passage:
    return Passage("The intent", intent.encode(errors="replace"))


def path_passage(path: str) -> Passage:
    return Passage("The path", path.encode(errors="replace"), path)


def added_lines(file: FileChange) -> Passage:
    diff = file.load()
    spans = list(_added_runs(diff))
    data = b"".join(_bytes_of(diff.new, span) for span in spans)
    return Passage("An added line", data, file.path, spans)


def _added_runs(diff: FileDiff) -> Iterator[range]:
    """Line numbers. A long line counts whole and once, however many of its pieces changed."""
    next_line = 1
    for edit in diff.edits:
        if edit.new_count:
            first = max(diff.new.line_of(edit.new_start), next_line)
            next_line = diff.new.line_of(edit.new_end - 1) + 1
            if first < next_line:
                yield range(first, next_line)


def _bytes_of(side: Side, span: range) -> bytes:
    end = len(side.lines) if span.stop > side.line_count else side.index_of(span.stop)
    return b"".join(side.lines[side.index_of(span.start) : end])
