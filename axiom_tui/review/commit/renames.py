"""A review shows a moved file without its lines, so those must have been accounted for before."""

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


def require_known_sources(
    standing: Standing,
    files: list[FileToCommit],
    contents: Contents,
    in_head: Callable[[str], Blob | None],
    read: ReadContent,
) -> None:
    """Each new file that was shown as moved must come from one that HEAD has, or was approved."""
    creators: dict[Decision | None, dict[str, int]] = defaultdict(dict)
    for step in (step for file in files for step in file.steps if step.change.before is None):
        creators[standing.approval_of(step.write)][step.change.path] = step.write
    approved: dict[Decision, list[Step]] = defaultdict(list)
    for step in (step for steps in standing.steps.values() for step in steps if creators):
        if (approval := standing.approval_of(step.write)) and approval in creators:
            approved[approval].append(step)
    for approval, steps in approved.items():
        net = end_to_end(step.change for step in steps)
        shown = with_renames([FileChange(*each, read) for each in net if each.before != each.after])
        for file in shown:
            source, write = file.renamed_from, creators[approval].get(file.path)
            if not (source and write):
                continue
            first = next(step for step in steps if step.change.path == source)
            with suppress(UnreadableError):
                if _is_accounted_for(standing, first, approval, in_head(source), contents):
                    continue
            raise InseparableError(
                write,
                f"moves {source}, which had lines that are neither in HEAD nor approved. "
                f"Commit {file.path} with git",
            )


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
