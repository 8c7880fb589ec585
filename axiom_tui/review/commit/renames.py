"""A move is committed whole. Its review showed no lines, so those must be accounted for."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from axiom_tui.diff.git_patch import Blob
from axiom_tui.engine.write.batch import end_to_end
from axiom_tui.model.change import ReadContent
from axiom_tui.model.decision import Decision
from axiom_tui.review.commit.merging import FileToCommit, InseparableError
from axiom_tui.review.history.commits.standing import Standing
from axiom_tui.review.history.commits.steps import Contents, Step, UnreadableError
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.preview.preview import with_renames


def require_whole_moves(
    standing: Standing,
    files: list[FileToCommit],
    contents: Contents,
    in_head: Callable[[str], Blob | None],
    read: ReadContent,
) -> None:
    """A moved file must arrive, and come from one that HEAD has or that was approved."""
    going_in: dict[Decision | None, dict[str, Step]] = defaultdict(dict)
    for step in (step for file in files for step in file.steps):
        if not (step.change.before and step.change.after):
            going_in[standing.approval_of(step.write)][step.change.path] = step
    approved: dict[Decision, list[Step]] = defaultdict(list)
    for step in (step for steps in standing.steps.values() for step in steps if going_in):
        if (approval := standing.approval_of(step.write)) and approval in going_in:
            approved[approval].append(step)
    for approval, steps in approved.items():
        for source, target in _moves(steps, read):
            removal, arrival = going_in[approval].get(source), going_in[approval].get(target)
            if removal and _has_vanished(standing, target, steps):
                why = f"moves {source} to {target}, which is gone. Commit both files with git"
                raise InseparableError(removal.write, why)
            if arrival is None or arrival.change.before:
                continue
            first = next(step for step in steps if step.change.path == source)
            with suppress(UnreadableError):
                if _is_accounted_for(standing, first, approval, in_head(source), contents):
                    continue
            raise InseparableError(
                arrival.write,
                f"moves {source}, which had lines that are neither in HEAD nor approved. "
                f"Commit {target} with git",
            )


def _moves(steps: list[Step], read: ReadContent) -> list[tuple[str, str]]:
    net = end_to_end(step.change for step in steps)
    shown = with_renames([FileChange(*each, read) for each in net if each.before != each.after])
    return [(file.renamed_from, file.path) for file in shown if file.renamed_from]


def _has_vanished(standing: Standing, path: str, steps: list[Step]) -> bool:
    """Whether a new file that no undo took back is neither in git nor in the files."""
    step = next(each for each in steps if each.change.path == path)
    is_known = step.write in standing.past.get(path, ()) or path in standing.uncommitted
    return step.stands and not is_known and path not in standing.ignored


def _is_accounted_for(
    standing: Standing, step: Step, approval: Decision, stored: Blob | None, contents: Contents
) -> bool:
    """Whether approved steps lead from what git has to the version that this step starts from."""
    path = step.change.path
    if step.write in standing.past.get(path, ()):  # its removal is committed, so git had it
        return True
    edit_of = contents.edits_of(path, stored)
    for earlier in (each for each in standing.steps[path][::-1] if each.write <= step.write):
        by = standing.approval_of(earlier.write)
        is_approved = by and (by.actor.is_person or by.actor == approval.actor)
        if earlier is step or (is_approved and earlier.change.after == step.change.before):
            step, before = earlier, edit_of(earlier.change).before
            if before is None or (stored and before.content == stored.content):
                return True
    return False
