"""An undo or a recovery as it is put to a person: its diff, its warnings, or what blocks it."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from axiom_tui.diff.resolution import ConflictedFile
from axiom_tui.engine.write.recovery import examine
from axiom_tui.model.change import Change
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.operation import Effect, Operation
from axiom_tui.model.wording import some
from axiom_tui.review.history.commits.standing import standing_of
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.preview.preview import (
    Preview,
    add_remarks,
    masking,
    preview_recovery,
    with_renames,
)
from axiom_tui.review.record.turns import catch_up
from axiom_tui.review.undo import attribution
from axiom_tui.review.undo.apply import UndoRequest, undo_plan_for
from axiom_tui.review.undo.conflict import UndoConflict
from axiom_tui.review.undo.plan import UndoPlan
from axiom_tui.review.undo.rewind import Strategy
from axiom_tui.store.git.repo import checkout_of
from axiom_tui.store.store import Store


class UndoStatus(NamedTuple):
    """How an entry of the journal stands today."""

    sentence: str
    edited: list[str]
    """Its files that have changed since."""
    conflicts: list[str]
    blocker: AxiomError | None
    """To an undo that merges."""
    obstacle: AxiomError | None
    """To one that does not."""

    def to_wire(self) -> dict[str, Any]:
        obstacle = self.obstacle and self.obstacle.to_wire()
        return {"changedSince": self.edited, "conflicts": self.conflicts, "obstacle": obstacle}


def undo_status_of(store: Store, entry: Operation) -> UndoStatus | None:
    """None for an entry that stands for no write."""
    request = UndoRequest(entry, "merge")
    if entry.event not in ("applied", "rolled-back") and not request.is_of_a_group:
        return None
    try:
        undo_plan = undo_plan_for(store, request)
        return _status_of(undo_plan) if undo_plan.taken else None
    except (AxiomError, OSError) as error:
        return UndoStatus(coded(error).message, [], [], coded(error), coded(error))


def _status_of(undo_plan: UndoPlan) -> UndoStatus:
    edited, conflicts = undo_plan.edited, [each.path for each in undo_plan.conflicts]
    if edited and (fate := undo_plan.targets.overtaken):
        error = AxiomError(Code.CONFLICT, fate)
        return UndoStatus(fate, edited, conflicts, error, error)
    blocker = _blocker_of(undo_plan)
    if undo_plan.missing:
        return UndoStatus(str(blocker), edited, conflicts, blocker, blocker)
    is_partial = any(write.is_partly_taken_back for write in undo_plan.targets.writes)
    opening, it = ("Partly undone. ", "the rest") if is_partial else ("", "it")
    is_redo = undo_plan.title.startswith("Redo")
    doing, done = (f"Redoing {it}", "redone") if is_redo else (f"Undoing {it}", "undone")
    if conflicts:
        authors = attribution.opponents(undo_plan)
        sentence = (
            f"{doing} conflicts with later edits of {some(conflicts)}"
            f"{f', made by {authors}' if authors else ''}. You choose what stays."
        )
    elif edited:
        sentence = (
            f"{some(edited)} changed since, by {attribution.later_authors(undo_plan)}. "
            f"{it.capitalize()} can be {done} cleanly, and those edits stay."
        )
    else:
        sentence = f"Its files have not changed since, and {it} can be {done} cleanly."
    obstacle = undo_plan.refusal() if edited else None
    return UndoStatus(opening + sentence, edited, conflicts, blocker, obstacle)


def _blocker_of(undo_plan: UndoPlan) -> AxiomError | None:
    try:
        undo_plan.require_possible()
    except AxiomError as error:
        return error
    return None


def warnings_about(store: Store, undo_plan: UndoPlan) -> list[str]:
    if undo_plan.conflicts:
        return _other_branches(store, undo_plan)
    warnings = [
        *_other_branches(store, undo_plan),
        *_side_effects(store, undo_plan),
        *attribution.neighbours(undo_plan),
        *_left_to_commit(store, undo_plan),
    ]
    if not undo_plan.changes and undo_plan.strategy != "refuse":
        warnings.append("No file changes. This only marks it as undone.")
    return warnings


def _other_branches(store: Store, undo_plan: UndoPlan) -> list[str]:
    now = checkout_of(store.root)
    decisions = (write.decision for write in undo_plan.targets.writes)
    then = dict.fromkeys(each.branch for each in decisions if each and each.branch)
    others = [branch for branch in then if branch != now.branch]
    if not others:
        return []
    return [f"This was applied on {some(others)}, and you are on {now.branch or 'no branch'}."]


def _side_effects(store: Store, undo_plan: UndoPlan) -> list[str]:
    """On the changes that are not being taken back."""
    named = {write.subject for write in undo_plan.targets.writes}

    def labels(effects: Iterable[Effect]) -> list[str]:
        others = {each.target for each in effects} - named
        return [store.operations.get(each).label for each in sorted(others)]

    effects, warnings = undo_plan.effects, []
    if overwritten := labels(each for each in effects if each.now == "overwritten"):
        warnings.append(f"This also overwrites what {some(overwritten, 10)} did to those files.")
    if partly := labels(each for each in effects if each.was == each.now):
        warnings.append(f"This also overwrites a part of what {some(partly, 10)} did.")
    if back := labels(each for each in effects if each.was != each.now == "done"):
        warnings.append(f"This brings back what {some(back, 10)} did.")
    return warnings


def _left_to_commit(store: Store, undo_plan: UndoPlan) -> list[str]:
    standing, changing = standing_of(store), {change.path for change in undo_plan.changes}
    committed = {
        change.path
        for write, changes in undo_plan.taken
        for change in changes
        if change.path in changing and standing.has_reached_git(write, change.path)
    }
    if not committed:
        return []
    return [
        "The change is committed, and the undo changes only the working tree. "
        f"Afterwards, commit {some(sorted(committed))}, and push if the change was pushed. "
        "`axiom-tui commit` commits just the undo."
    ]


_OF_EDITS: dict[Strategy, str] = {
    "refuse": "edited since by {}",
    "merge": "stays: edited since by {}",
    "force": "wiped: edited since by {}",
}


class UndoPreview(NamedTuple):
    preview: Preview
    """Its digest is the one to confirm, and its name is the undo's title."""
    changes: list[Change]
    blocker: AxiomError | None = None
    remarks: tuple[str, ...] = ()
    edited: tuple[str, ...] = ()
    taken: tuple[str, ...] = ()
    """The entries that it takes back, newest first."""
    overtaken: str = ""
    """If the records say that this was taken back, or applied again, since: what they say."""
    conflicts: tuple[tuple[UndoConflict, ConflictedFile], ...] = ()
    """Each with what the conflict view makes of it."""
    restorable: tuple[str, ...] = ()
    """If the earlier content of some files is gone: the others."""
    wipes: str = ""
    """For a forced undo: which later edits it destroys."""


def preview_undo(store: Store, request: UndoRequest) -> UndoPreview | None:
    """None if the tree and the records are as wanted already."""
    catch_up(store)
    undo_plan = undo_plan_for(store, request)
    if undo_plan.is_void:
        return None
    digest, blocker = "", None
    try:
        digest = undo_plan.change_set.digest
    except AxiomError as error:
        blocker = error
    files = masking(_files(undo_plan), undo_plan.visibility)
    preview = Preview(digest, undo_plan.title, files=files)
    preview.load_first_screen()
    paths = {change.path for _, changes in undo_plan.taken for change in changes}
    conflicts = () if undo_plan.missing else undo_plan.conflicts
    return UndoPreview(
        preview,
        undo_plan.changes,
        blocker,
        tuple(warnings_about(store, undo_plan)),
        tuple(undo_plan.edited),
        tuple(write.label for write in undo_plan.targets.writes),
        undo_plan.targets.overtaken,
        tuple((each, attribution.conflicted_file(undo_plan, each)) for each in conflicts),
        tuple(sorted(paths.difference(undo_plan.missing))) if undo_plan.missing else (),
        attribution.wipes(undo_plan),
    )


def preview_recover(store: Store, digest: str) -> UndoPreview:
    interruption = examine(store, digest)
    if interruption is None:
        raise AxiomError(Code.NOT_FOUND, "It has been recovered already.")
    preview = preview_recovery(store, interruption)
    preview.load_first_screen()
    return UndoPreview(preview, interruption.changes)


def _files(undo_plan: UndoPlan) -> list[FileChange]:
    """Whatever needs a decision comes first: conflicts, or the edits that would be lost."""
    read, strategy = undo_plan.read, undo_plan.strategy
    edits = [each for path in undo_plan.edited for each in _later_edits(undo_plan, path)]
    if undo_plan.conflicts:
        return [
            FileChange(path, undo_plan.tree[path], undo_plan.wanted[path], read, remark="conflict")
            for path, *_ in undo_plan.conflicts
        ] + edits
    changes = [FileChange(*change, read) for change in undo_plan.changes]
    if strategy == "refuse":
        edited = set(undo_plan.edited)
        for file in changes:
            file.remark = "if forced" if file.path in edited else ""
    add_remarks(undo_plan.store, changes, undo_plan.undo)
    changes = with_renames(changes)
    return changes + edits if strategy == "merge" else edits + changes


def _later_edits(undo_plan: UndoPlan, path: str) -> list[FileChange]:
    """One for each author in turn."""
    remark = _OF_EDITS["refuse" if path in undo_plan.contested else undo_plan.strategy]
    return [
        FileChange(*step.change, undo_plan.read, "drift", remark.format(step.author))
        for step in undo_plan.later_steps(path)
    ]
