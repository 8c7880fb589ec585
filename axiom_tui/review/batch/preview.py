"""What the reviewer is shown of a batch."""

from dataclasses import replace
from typing import NamedTuple

from axiom_tui.model.assessment import Signal
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.review.batch.combine import Batch
from axiom_tui.review.policy.assessment import assess
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.preview.preview import (
    Preview,
    add_remarks,
    preview_of,
    preview_of_work,
    with_renames,
)
from axiom_tui.review.signals.collect import signals_of
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.project import Project
from axiom_tui.store.store import Store

_WRITTEN_ALREADY = "written already"


class MemberDetails(NamedTuple):
    plan: PlanState
    intent: str
    merged: list[str]
    """The paths at which it was merged with an earlier member, or with later edits."""
    signals: list[Signal]
    """About the plan itself. Those about its lines are the whole batch's."""
    comments: int


class BatchPreview(NamedTuple):
    files: list[FileChange]
    members: list[MemberDetails]
    signals: list[Signal]


def preview_of_batch(project: Project, batch: Batch) -> BatchPreview:
    """Loads every diff, so it can be slow."""
    files = [*_kept_files(project.store, batch), *_written_files(project.store, batch)]
    preview = Preview(batch.digest, batch.name, None, files)
    preview.load()
    if unseen := [file.path for file in preview.files if file.missing]:
        message = f"{unseen[0]} changed while it was being read, or its copy is gone. Try again."
        raise AxiomError(Code.PREIMAGE_CHANGED, message, unseen[0])
    merged = {each.plan.key: [step.path for step in each.steps] for each in batch.members}
    members = [_details(project, plan, merged.get(plan.key, [])) for plan in batch.plans]
    return BatchPreview(preview.files, members, signals_of(preview))


def _kept_files(store: Store, batch: Batch) -> list[FileChange]:
    if not batch.works:
        return []
    masked = frozenset(path for work in batch.works for path in work.masked)
    as_one = replace(batch.works[0], net=batch.written_already, masked=masked)
    files = preview_of_work(store, as_one).files
    for file in files if batch.members else ():
        file.remark = ", ".join(filter(None, [_WRITTEN_ALREADY, file.remark]))
    return files


def _written_files(store: Store, batch: Batch) -> list[FileChange]:
    files = [FileChange(*change, batch.outcome.read) for change in batch.change_set.changes]
    by_path = {file.path: file for file in files}
    for part in batch.change_set.parts:
        add_remarks(store, [by_path[path] for path in part.paths], part.undo)
    return with_renames(files)


def _details(project: Project, plan: PlanState, merged: list[str]) -> MemberDetails:
    store = project.store
    intent = "" if plan.work or plan.scanned else preview_of(store, plan).intent or ""
    signals = [*assess(project, plan).signals, *signals_of(Preview("", "", intent))]
    if intent.removesuffix(".") == plan.title:
        intent = ""
    comments = store.comments.on(plan.open_review.id) if plan.open_review else []
    return MemberDetails(plan, intent, merged, signals, len(comments))
