"""Putting the chosen steps of one file onto HEAD, and onto what is staged."""

from collections.abc import Container
from typing import NamedTuple

from axiom_tui.diff.git_patch import Blob
from axiom_tui.model.change import Change
from axiom_tui.model.wording import some
from axiom_tui.review.history.commits.standing import Standing
from axiom_tui.review.history.commits.steps import Contents, EditOf, Step
from axiom_tui.review.history.commits.tracing import Extent, replayed, steps_between


class InseparableError(Exception):
    """The message says what the write depends on, and what to do about it."""

    def __init__(self, write: int, message: str) -> None:
        super().__init__(message)
        self.write = write


class FileToCommit(NamedTuple):
    path: str
    old: Blob | None
    new: Blob | None
    steps: list[Step]


class _Run(NamedTuple):
    """Steps with no other edit between them."""

    first: int
    last: int
    change: Change


def steps_to_commit(standing: Standing, path: str, chosen: Container[int]) -> list[Step]:
    """A write goes in net of its undos, and an undo with the writes that it takes back."""
    waiting = standing.uncommitted[path]
    taken = {
        step.write
        for step in waiting
        if step.write in chosen and step.stands and not standing.trails_its_target(step)
    }
    for step in waiting:
        if standing.approval_of(step.write) and not taken.isdisjoint(step.takes_part_of):
            taken.add(step.write)
    for step in reversed(waiting):
        taken |= step.takes if step.write in taken else set()
    return [step for step in waiting if step.write in taken]


def merged_onto(
    standing: Standing, steps: list[Step], old: Blob | None, edit_of: EditOf
) -> FileToCommit:
    path, file, taken = steps[0].change.path, old, {step.write for step in steps}
    for run in _runs(steps):
        left_out = [
            step.write
            for step in standing.uncommitted[path]
            if step.write < run.first and step.write not in taken
        ]
        file, is_clean = edit_of(run.change).put_into(file)
        # A person's edit of a file is no reason to keep a file that was deleted since.
        if not is_clean and (left_out or run.change.after):
            raise InseparableError(run.last, _built_on(standing, path, left_out))
    _require_as_kept(standing, steps, old, file, edit_of)
    return FileToCommit(path, old, file, steps)


def restaged(file: FileToCommit, staged: Blob | None, contents: Contents) -> Blob | None:
    """What the person had staged, on top of the new commit."""
    if staged in (file.old, file.new):
        return file.new
    edit_of = contents.edits_of(file.path, file.old, staged, file.new)
    held = steps_between(file.steps, file.old, staged, edit_of)
    missing = [step for step in file.steps if held.get(step.write) != Extent.WHOLE]
    return replayed(missing, staged, edit_of, prefers_the_file=True)


def _runs(steps: list[Step]) -> list[_Run]:
    runs: list[_Run] = []
    for step in steps:
        if runs and runs[-1].change.after == step.change.before:
            first, _, change = runs.pop()
            runs.append(_Run(first, step.write, change._replace(after=step.change.after)))
        else:
            runs.append(_Run(step.write, step.write, step.change))
    return runs


def _built_on(standing: Standing, path: str, earlier: list[int]) -> str:
    lines = f"changes lines of {path} that"
    if unreviewed := [write for write in earlier if not standing.approval_of(write)]:
        return (
            f"{lines} unreviewed work wrote ({_numbers(standing, unreviewed)}). "
            "Review that work first, or commit the file with git"
        )
    if earlier:
        return f"{lines} {_numbers(standing, earlier)} changed before. Commit them together"
    return (
        f"{lines} differ in HEAD, as after an edit of yours that is not committed. Commit the "
        "file with git. Or undo the change, commit your edit, and redo the change"
    )


def _require_as_kept(
    standing: Standing, steps: list[Step], old: Blob | None, new: Blob | None, edit_of: EditOf
) -> None:
    """Work is reviewed as one diff, which shows no line that a later write of it replaced."""
    path, taken = steps[0].change.path, {step.write for step in steps}
    kept = [s for s in steps if s.stands and standing.writes[s.write].origin.review_state]
    for decision, step in {standing.reviewers.get(s.write): s for s in reversed(kept)}.items():
        with_it = [
            each
            for each in standing.steps[path]
            if each.write > step.write and standing.reviewers.get(each.write) == decision
        ]
        others = [each.write for each in with_it if each.write not in taken and each.stands]
        if not others:
            continue
        own = [s for s in steps if s.write <= with_it[-1].write]
        own = [s for s in own if standing.reviewers.get(s.write) == decision]
        shown = edit_of(with_it[-1].change).after
        for run in _runs(own):
            edit = edit_of(run.change)
            going_in = edit.signs_in(new) - edit.signs_in(old)
            if any(each.is_certain for each in going_in - edit.signs_in(shown)):
                raise InseparableError(
                    run.last,
                    f"was kept together with {_numbers(standing, others)}, which changed its "
                    f"lines of {path} before anyone saw them. Commit them together",
                )


def _numbers(standing: Standing, writes: list[int]) -> str:
    return some([f"#{standing.writes[each].seq}" for each in writes])
