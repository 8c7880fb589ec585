"""Which steps of the log lie between two versions of a file."""

from collections.abc import Container
from contextlib import suppress
from enum import IntEnum

from axiom_tui.diff.git_patch import Blob
from axiom_tui.diff.presence import FileEdit, Signs
from axiom_tui.review.history.commits.steps import EditOf, Step, UnreadableError


class Extent(IntEnum):
    REWRITTEN = 0
    """Its lines have changed, but not to what it wrote. Someone may have edited them since."""
    PART = 1
    WHOLE = 2


def steps_between(
    steps: list[Step], old: Blob | None, new: Blob | None, edit_of: EditOf
) -> dict[int, Extent]:
    """By write, those that `new` holds more of than `old` does.

    Going back from `new` uncovers the steps that later ones overwrote. Going forward from `old`
    then finds those that only took lines of an earlier one away again.
    """
    shown: list[tuple[Step, FileEdit, Signs | None]] = []
    rest = new
    for step in reversed(steps):
        if rest == old:
            break
        with suppress(UnreadableError):
            edit = edit_of(step.change)
            if (edit.before, edit.after) == (old, rest):  # the usual case needs no diff
                shown.append((step, edit, None))
                break
            if signs := edit.signs_in(rest):
                shown.append((step, edit, signs))
                if news := signs - edit.signs_in(old):
                    rest = edit.taken_from(rest, news)
    found, file = {}, old
    for step, edit, seen in reversed(shown):
        if seen is None:
            found[step.write], file = Extent.WHOLE, edit.after
        elif news := seen - edit.signs_in(file):
            file = edit.put_into(file).file
            if not any(each.is_certain for each in news):
                found[step.write] = Extent.REWRITTEN
            else:
                found[step.write] = Extent.WHOLE if edit.is_all_of_it(seen) else Extent.PART
    return dict.fromkeys(found, Extent.WHOLE) if file == new else found


def replayed(
    steps: list[Step], file: Blob | None, edit_of: EditOf, prefers_the_file: bool = False
) -> Blob | None:
    for step in steps:
        file = edit_of(step.change).put_into(file, prefers_the_file).file
    return file


def without_cancelled(steps: list[Step], in_git: Container[int]) -> list[Step]:
    """Without each undo that takes back only what git never had, and without what it takes."""
    left = {step.write: step for step in steps}
    for undo in reversed(steps):
        is_plain = undo.takes and not undo.takes_part_of and undo.write in left
        if is_plain and all(each in left and each not in in_git for each in undo.takes):
            for write in (undo.write, *undo.takes):
                del left[write]
    return list(left.values())
