"""Naming those whose later edits an undo keeps, touches, collides with or wipes."""

from collections.abc import Iterable

from axiom_tui.diff.merge import Conflict
from axiom_tui.diff.resolution import ConflictedFile
from axiom_tui.model.change import Version
from axiom_tui.model.wording import count, some
from axiom_tui.review.undo.conflict import UndoConflict
from axiom_tui.review.undo.later import Step, authors_of
from axiom_tui.review.undo.plan import UndoPlan

_MOST_TRACED_FILES = 200
_MOST_TRACED_STEPS = 25
_MOST_AUTHORS = 5
_MOST_NEIGHBOURS = 8


def opponents(undo_plan: UndoPlan) -> str:
    """Empty if they are many: each has to be read, for every entry that the cursor passes."""
    conflicts = undo_plan.conflicts[:_MOST_TRACED_FILES]
    if sum(len(undo_plan.later_steps(each.path)) for each in conflicts) > _MOST_TRACED_STEPS:
        return ""
    return _listed(name for each in conflicts for name in _authors_in_the_way(undo_plan, each))


def later_authors(undo_plan: UndoPlan) -> str:
    paths = undo_plan.edited[:_MOST_TRACED_FILES]
    return _listed(step.author for path in paths for step in undo_plan.later_steps(path))


def _listed(authors: Iterable[str]) -> str:
    return some(list(dict.fromkeys(authors)), _MOST_AUTHORS) or "an earlier undo"


def _authors_in_the_way(
    undo_plan: UndoPlan, conflict: UndoConflict, lines: list[range] | None = None
) -> list[str]:
    """Of these lines of the file as the conflict has it, or of all that conflict."""
    path = conflict.path
    if lines is None:
        lines = [each.ours_lines for each in conflict.merge(undo_plan.read).conflicts]
    steps: list[Step] = []
    if lines:
        authorship = undo_plan.authorship(path)
        if conflict.ours != undo_plan.tree[path]:  # newer writes have been taken out already
            authorship = authorship.undone_to(undo_plan.content(path, conflict.ours))
        found = (step for each in lines for step in authorship.within(each))
        steps = [step for step in found if not step.is_among(undo_plan.ids)]
    paths = [each for each, _ in conflict.obstacles[:_MOST_TRACED_FILES]] or [path]
    return authors_of(steps or [step for each in paths for step in undo_plan.later_steps(each)])


def neighbours(undo_plan: UndoPlan) -> list[str]:
    """Lines that merge can still depend on one another."""
    found = []
    for path in undo_plan.edited[:_MOST_TRACED_FILES] if undo_plan.strategy == "merge" else ():
        wanted = undo_plan.content(path, undo_plan.wanted[path])
        if wanted is None or b"\0" in wanted or not undo_plan.tree[path]:
            continue
        for line, step in undo_plan.authorship(path).beside_changes_to(wanted):
            if not step.is_among(undo_plan.ids):
                found.append(
                    f"{path}:{line} is right beside the undo, and was changed by {step.author}."
                )
    if more := len(found[_MOST_NEIGHBOURS:]):
        found[_MOST_NEIGHBOURS:] = [f"The same goes for {count(more, 'more line')}."]
    return found


def conflicted_file(undo_plan: UndoPlan, conflict: UndoConflict) -> ConflictedFile:
    theirs = f"the {undo_plan.title.partition(':')[0].lower()}"

    def labels_of(hunk: Conflict) -> tuple[str, str]:
        return _listed(_authors_in_the_way(undo_plan, conflict, [hunk.ours_lines])), theirs

    notes = _note_on(conflict.ours), _note_on(conflict.theirs)
    if obstacles := [path for path, _ in conflict.obstacles]:
        notes = f"keeps {some(obstacles)}", f"deletes {some(obstacles)}, in its way"
    return ConflictedFile(
        conflict.path,
        conflict.merge(undo_plan.read),
        (_listed(_authors_in_the_way(undo_plan, conflict, [])), theirs),
        labels_of,
        masked=undo_plan.visibility.get(conflict.path) == "masked",
        notes=notes,
    )


def _note_on(version: Version | None) -> str:
    return "link" if version and version.is_link else ""


def wipes(undo_plan: UndoPlan) -> str:
    changing = {change.path for change in undo_plan.changes}
    paths = [path for path in undo_plan.edited if path in changing]
    if undo_plan.strategy != "force" or not paths:
        return ""
    authors = (step.author for path in paths for step in undo_plan.later_steps(path))
    return (
        f"This wipes every later edit of {some(paths)}: "
        f"those by {some(list(dict.fromkeys(authors)), 10) or 'an earlier undo'}."
    )
