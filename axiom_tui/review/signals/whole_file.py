"""What happens to a file as a whole: its mode, its kind of content and its length."""

from collections.abc import Iterator

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.model.signal import Signal
from axiom_tui.review.file_change import FileChange

_FEWEST_LINES_LOST = 10


def whole_file_signals(file: FileChange) -> Iterator[Signal]:
    """For a file that is there after the plan."""
    yield from _mode_signals(file)
    diff = file.load()
    if diff.new.binary:
        if not _keeps_its_content(file):
            message = "The content is binary, so the diff cannot show what it holds."
            yield Signal("binary", message, file.path)
    elif not file.missing and _is_mostly_deleted(diff):
        before, after = diff.old.line_count, diff.new.line_count
        message = f"The file shrinks from {before:,} lines to {after:,}. Check what is lost."
        yield Signal("mostly-deleted", message, file.path)


def _mode_signals(file: FileChange) -> Iterator[Signal]:
    was_executable = bool(file.before and file.before.executable)
    is_executable = bool(file.after and file.after.executable)
    if is_executable and not was_executable:
        yield Signal("new-executable", "The file becomes executable.", file.path)
    elif was_executable and not is_executable:
        yield Signal("lost-executable", "The file stops being executable.", file.path)


def _keeps_its_content(file: FileChange) -> bool:
    return bool(file.before and file.after and file.before.sha256 == file.after.sha256)


def _is_mostly_deleted(diff: FileDiff) -> bool:
    """Bytes count too, or joining lines would pass for deleting them."""
    before, after = diff.old.line_count, diff.new.line_count
    if before - after < _FEWEST_LINES_LOST:
        return False
    return after * 2 < before and diff.new.size * 2 < diff.old.size
