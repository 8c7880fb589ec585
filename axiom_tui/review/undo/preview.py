"""An undo or a recovery as it is put to a person: its diff, its warnings, or what blocks it."""

from typing import Any, NamedTuple

from axiom_tui.diff.merge import merge
from axiom_tui.engine.write.recovery import examine
from axiom_tui.model.change import Change
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.operation import Operation
from axiom_tui.model.states import OperationStatus
from axiom_tui.model.wording import some
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.preview.preview import (
    Preview,
    add_remarks,
    masking,
    preview_recovery,
    with_renames,
)
from axiom_tui.review.record.turns import catch_up
from axiom_tui.review.undo.apply import UndoRequest, undo_plan_for
from axiom_tui.review.undo.plan import Strategy, UndoPlan
from axiom_tui.store.git.repo import checkout_of
from axiom_tui.store.git.run import blob_reader
from axiom_tui.store.store import Store


class UndoStatus(NamedTuple):
    """How an apply or a rollback stands today."""

    edited: list[str]
    """Its files that have changed since."""
    blocker: AxiomError | None
    """To a plain undo."""

    @property
    def sentence(self) -> str:
        if self.blocker is None:
            return "Its files have not changed since, and it can be taken back."
        if self.edited and self.blocker.details.get("drifted"):
            return f"{some(self.edited)} changed since. Taking it back needs a merge, or force."
        return self.blocker.message

    def to_wire(self) -> dict[str, Any]:
        return {"changedSince": self.edited, "obstacle": self.blocker and self.blocker.to_wire()}


def undo_status_of(store: Store, entry: Operation) -> UndoStatus | None:
    """None for an entry that changed no file."""
    if entry.event not in ("applied", "rolled-back"):
        return None
    edited: list[str] = []
    try:
        undo_plan = undo_plan_for(store, UndoRequest(entry))
        edited = undo_plan.edited
        if undo_plan.targets.overtaken and edited:
            return UndoStatus(edited, AxiomError(Code.CONFLICT, undo_plan.targets.overtaken))
        undo_plan.require_contents()
        undo_plan.require_possible()
    except (AxiomError, OSError) as error:
        return UndoStatus(edited, coded(error))
    return UndoStatus(edited, None)


def warnings_about(store: Store, undo_plan: UndoPlan) -> list[str]:
    warnings = [
        *_other_branches(store, undo_plan),
        *_side_effects(store, undo_plan),
        *_left_to_commit(store, undo_plan),
    ]
    if not undo_plan.changes and undo_plan.strategy != "refuse":
        warnings.append("No file changes. This only marks it as taken back.")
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

    def becoming(status: OperationStatus) -> list[str]:
        others = {each.target for each in undo_plan.effects if each.now == status} - named
        return [store.operations.get(each).label for each in sorted(others)]

    warnings = []
    if overwritten := becoming("overwritten"):
        warnings.append(f"This also overwrites what {some(overwritten, 10)} did to those files.")
    if back := becoming("done"):
        warnings.append(f"This brings back what {some(back, 10)} did.")
    return warnings


def _left_to_commit(store: Store, undo_plan: UndoPlan) -> list[str]:
    head = checkout_of(store.root).commit
    changing = {change.path for change in undo_plan.changes}
    candidates = [
        change
        for write, changes in undo_plan.taken
        if head and not (write.decision and write.decision.commit == head)
        for change in changes
        if change.path in changing
    ]
    if not candidates:
        return []
    with blob_reader(store.root) as read:
        committed = {
            each.path for each in candidates if _holds(read(f"HEAD:./{each.path}"), each, undo_plan)
        }
    if not committed:
        return []
    return [
        "The change is committed, and the undo changes only the working tree. "
        f"Afterwards, commit {some(sorted(committed))}, and push if the change was pushed."
    ]


def _holds(content: bytes | None, change: Change, undo_plan: UndoPlan) -> bool:
    """Whether taking the change back would alter this content, but for its line endings."""
    path, before, after = change
    sides = [
        after and undo_plan.read(path, after.sha256),
        content,
        before and undo_plan.read(path, before.sha256),
    ]
    base, ours, theirs = (each and each.replace(b"\r\n", b"\n") for each in sides)
    return merge(base, ours, theirs, ("", "")) != (ours, 0)


_OF_EDITS: dict[Strategy, str] = {
    "refuse": "edited since",
    "merge": "edited since; this stays",
    "force": "edited since; this is set aside",
}


class UndoPreview(NamedTuple):
    preview: Preview
    """Its digest is the one to confirm."""
    changes: list[Change]
    blocker: AxiomError | None = None
    remarks: tuple[str, ...] = ()
    edited: tuple[str, ...] = ()
    taken: tuple[str, ...] = ()
    """The entries that it takes back, newest first."""
    overtaken: bool = False
    """Whether the records say that this was taken back, or applied again, since."""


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
    preview = Preview(digest, request.name, files=masking(_files(undo_plan), undo_plan.visibility))
    preview.load_first_screen()
    return UndoPreview(
        preview,
        undo_plan.changes,
        blocker,
        tuple(warnings_about(store, undo_plan)),
        tuple(undo_plan.edited),
        tuple(write.label for write in undo_plan.targets.writes),
        bool(undo_plan.targets.overtaken),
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
    edits = [FileChange(*edit, read, "drift", _OF_EDITS[strategy]) for edit in undo_plan.edits]
    if undo_plan.conflicts:
        return [
            FileChange(path, undo_plan.tree[path], undo_plan.wanted[path], read, remark="conflict")
            for path in undo_plan.conflicts
        ] + edits
    changes = [FileChange(*change, read) for change in undo_plan.changes]
    if strategy == "refuse":
        edited = set(undo_plan.edited)
        for file in changes:
            file.remark = "if forced" if file.path in edited else ""
    add_remarks(undo_plan.store, changes, undo_plan.undo)
    changes = with_renames(changes)
    return changes + edits if strategy == "merge" else edits + changes
