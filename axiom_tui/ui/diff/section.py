"""One file's part of the stream: a header, any remarks, then its rows."""

from bisect import bisect_left
from operator import attrgetter

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.generated import generated_kind
from axiom_tui.diff.rows import Row, Rows
from axiom_tui.model.feedback import Comment
from axiom_tui.review.preview.file_change import FileChange

WHOLE_FILE = 10**9


class Section:
    def __init__(self, file: FileChange, context: int) -> None:
        self.file = file
        self.context = context
        self.diff: FileDiff | None = None
        self.rows: Rows | None = None
        self.split = False
        self.folded = False
        self.folds_long_lines = True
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
        longest = max(self.diff.old.line_count, self.diff.new.line_count) if self.diff else 0
        return max(len(str(longest)), 2)

    @property
    def two_sided(self) -> bool:
        return bool(self.diff and self.diff.old.lines and self.diff.new.lines)

    @property
    def is_loaded(self) -> bool:
        return bool(self.diff and self.diff.is_complete)

    @property
    def seen(self) -> bool:
        """Whether its header, its remarks and every changed line have been on screen in full."""
        top_seen = self.is_loaded and len(self._top_rows_seen) >= self.first_row
        return self.seen_before or (top_seen and len(self._lines_seen) == self._changed_lines)

    @property
    def viewed(self) -> bool:
        return self.marked or self.seen

    def lay_out(self, split: bool) -> None:
        """Catch up with the file's loading and the view settings."""
        start = self.file.start  # read first, as another thread drops it once the diff is there
        diff = self.file.diff or start
        if diff is not None and diff is not self.diff:
            self._take(diff)
        self.split = self.two_sided and split
        wanted = diff, self.context, self.folded, self.folds_long_lines, self.split
        if diff is None or wanted == self._layout:
            return
        self._layout = wanted
        self.remarks = [*filter(None, [self.file.missing]), *diff.summaries]
        self.rows = None
        if not self.folded:
            self.rows = Rows(diff, self.context, self.split, self.folds_long_lines)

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
        """Where `]` stops: at the first change of each hunk, or else at the header."""
        first_row, changes = self.first_row, self.rows.first_changes if self.rows else []
        return [first_row + row for row in changes] or [0]

    def new_line_at(self, offset: int) -> int:
        """The line of the new file that a row is about. Above a change, that is the change."""
        diff, row = self.diff, self.row_at(offset)
        if diff is None or not diff.edits or self.file.view:
            return 1
        if row and row.kind != "hunk" and row.new is not None:
            return diff.new.line_of(row.new)
        # A removed line is in the first edit that ends after it. A gap is before that edit.
        old = 0 if row is None else (row.old or 0) + max(row.hidden, 1)
        following = bisect_left(diff.edits, old, key=attrgetter("old_end"))
        edit = diff.edits[min(following, len(diff.edits) - 1)]
        return max(diff.new.line_of(min(edit.new_start, len(diff.new.lines) - 1)), 1)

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
