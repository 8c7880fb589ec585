"""One file's part of the stream: a header, any remarks, then its rows."""

from itertools import islice

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.generated import generated_kind
from axiom_tui.diff.rows import Row, Rows
from axiom_tui.model.feedback import Comment
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.ui.config.settings import Layout

WHOLE_FILE = 10**9

_NARROWEST_SPLIT = 40
_NARROWEST_AUTO_SPLIT = 100
_SAMPLED_ROWS = 60
_SHARE_THAT_MUST_FIT = 0.8


class Section:
    def __init__(self, file: FileChange, context: int) -> None:
        self.file = file
        self.context = context
        self.diff: FileDiff | None = None
        self.rows: Rows | None = None
        self.split = False
        self.folded = False
        self.generated: str | None = None
        self.marked = False
        self.seen_before = False
        """Whether this very change was seen whole, in the plan that this one was made of."""
        self.comments: list[Comment] = []
        self.remarks: list[str] = []
        self._layout: object = None
        self._changed_lines = 0
        self._lines_seen: set[int] = set()
        self._top_rows_seen: set[int] = set()

    def __len__(self) -> int:
        return self.first_row + len(self.rows or ())

    @property
    def first_row(self) -> int:
        return 1 + len(self.remarks)

    @property
    def digits(self) -> int:
        longest = max(len(self.diff.old.lines), len(self.diff.new.lines)) if self.diff else 0
        return max(len(str(longest)), 2)

    @property
    def two_sided(self) -> bool:
        return bool(self.diff and self.diff.old.lines and self.diff.new.lines)

    @property
    def seen(self) -> bool:
        """Whether its header, its remarks and every changed line have been on screen in full."""
        top_seen = len(self._top_rows_seen) >= self.first_row
        return self.seen_before or (top_seen and len(self._lines_seen) == self._changed_lines)

    @property
    def viewed(self) -> bool:
        return self.marked or self.seen

    def lay_out(self, layout: Layout, width: int) -> None:
        """Catch up with the file's loading, the view settings and the pane's width."""
        diff = self.file.diff
        if diff is not None and diff is not self.diff:
            self._take(diff)
        wanted = diff, self.context, self.folded, layout, width
        if diff is None or wanted == self._layout:
            return
        self._layout = wanted
        self.remarks = [*filter(None, [self.file.missing]), *diff.summaries]
        wants_split = layout == "split" or (layout == "auto" and self._fits(width))
        self.split = self.two_sided and wants_split and width >= _NARROWEST_SPLIT
        self.rows = None if self.folded else Rows(diff, self.context, self.split)

    def row_at(self, offset: int) -> Row | None:
        """None for the header and the remarks."""
        return (
            self.rows[offset - self.first_row] if self.rows and offset >= self.first_row else None
        )

    def offset_of(self, old: int | None, new: int | None) -> int:
        if not self.rows or (old, new) == (None, None):
            return 0
        return self.first_row + self.rows.row_of(old, new)

    def comments_at(self, offset: int) -> list[Comment]:
        """A comment hangs under its last line, or under what hides that line."""
        return [each for each in self.comments if self._offset_for(each) == offset]

    def hunk_offsets(self) -> list[int]:
        """Where `]` stops. The first hunk starts at the header."""
        later = self.rows.hunk_starts[1:] if self.rows else []
        return [0, *(self.first_row + start for start in later)]

    def saw(self, offset: int) -> None:
        row = self.row_at(offset)
        if self.diff and offset < self.first_row:
            self._top_rows_seen.add(offset)
        if row and row.kind == "change":
            # One set holds both sides: an old line is kept as a negative number.
            self._lines_seen.update([] if row.old is None else [-1 - row.old])
            self._lines_seen.update([] if row.new is None else [row.new])

    def _offset_for(self, comment: Comment) -> int:
        if self.diff is None or not comment.first or comment.outdated:
            return 0
        if comment.side == "old":
            return self.offset_of(self.diff.old.index_of(comment.last), None)
        return self.offset_of(None, self.diff.new.index_of(comment.last))

    def _take(self, diff: FileDiff) -> None:
        if self.diff is None:
            self.generated = generated_kind(self.file.path, diff.old)
            self.folded = self.folded or bool(self.generated and diff.edits)
        self.diff = diff
        self._changed_lines = sum(edit.old_count + edit.new_count for edit in diff.edits)
        self._lines_seen = set()

    def _fits(self, width: int) -> bool:
        diff = self.diff
        if diff is None or width < _NARROWEST_AUTO_SPLIT:
            return False
        room = width // 2 - self.digits - 4
        lengths = [
            len(diff.old.lines[row.old or 0] if row.new is None else diff.new.lines[row.new])
            for row in islice(Rows(diff, 1, split=False), _SAMPLED_ROWS)
            if row.kind != "hunk"
        ]
        return sum(length <= room for length in lengths) >= _SHARE_THAT_MUST_FIT * len(lengths)
