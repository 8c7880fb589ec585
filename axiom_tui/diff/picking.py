"""Leaving some of a file's edits out."""

from collections.abc import Container

from axiom_tui.diff.edits import Edit
from axiom_tui.diff.file_diff import FileDiff


def can_pick(diff: FileDiff) -> bool:
    """Whether lines of both sides can stand in one file."""
    both = diff.old.present and diff.new.present
    return both and not diff.binary and diff.old.encoding == diff.new.encoding


def without(diff: FileDiff, unwanted: Container[Edit]) -> bytes:
    lines, position = [], 0
    for edit in diff.edits:
        if edit in unwanted:
            lines += diff.new.lines[position : edit.new_start]
            lines += diff.old.lines[edit.old_start : edit.old_end]
            position = edit.new_end
    return diff.new.encoded(lines + diff.new.lines[position:])
