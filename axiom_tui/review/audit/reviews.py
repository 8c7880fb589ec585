"""Compares each commit with the record in its message."""

import os
from collections.abc import Sequence
from pathlib import Path

from axiom_tui.model.wording import some
from axiom_tui.review.audit.result import Review
from axiom_tui.store.git.commits import Commit, parent_tree
from axiom_tui.store.git.fingerprint import VERSION, fingerprint_of
from axiom_tui.store.git.merges import LEAST_GIT, OwnChanges, can_merge_again, own_changes_of
from axiom_tui.store.git.objects import Objects
from axiom_tui.store.git.trailers import Record, records_in


def reviews_of(folder: Path, objects: Objects, commits: Sequence[Commit]) -> list[Review]:
    merges = _merge_reviews(folder, [commit for commit in commits if len(commit.parents) > 1])
    return [_review_of(objects, commit, merges.get(commit.id)) for commit in commits]


def _review_of(objects: Objects, commit: Commit, as_merge: Review | None) -> Review:
    if as_merge and as_merge.status == "merge":
        return as_merge
    before = parent_tree(objects, commit)
    if records := records_in(commit.message):
        return _compared(records, fingerprint_of(objects, objects.changes(before, commit.tree)))
    if as_merge:
        return as_merge
    if before == commit.tree or (before is None and not objects.changes(None, commit.tree)):
        return Review("empty")
    return Review("no-record")


def _compared(records: list[Record], fingerprint: str) -> Review:
    matching = [record for record in records if record.fingerprint == fingerprint]
    approvers = tuple(dict.fromkeys(a for record in matching or records for a in record.approvers))
    recorded = tuple(record.fingerprint for record in records)
    review = Review("changed", "", approvers, recorded, fingerprint)
    if matching:
        by_people = all(actor.is_person for actor in approvers)
        return review._replace(status="reviewed" if by_people else "script")
    if not any(each.startswith(f"{VERSION}:") for each in recorded):
        detail = "Its fingerprint is damaged, or comes from a newer axiom-tui."
        return review._replace(status="no-record", detail=detail)
    if len(records) > 1:
        detail = f"It has the records of {len(records)} commits. Audit them before the squash."
        return review._replace(detail=detail)
    return review._replace(detail="Its change is not the one that was approved.")


def _merge_reviews(folder: Path, merges: list[Commit]) -> dict[str, Review]:
    if not merges:
        return {}
    if not can_merge_again(folder):
        detail = "Checking a merge needs git {}.{} or later.".format(*LEAST_GIT)
        return {merge.id: Review("no-record", detail) for merge in merges}
    own = own_changes_of(folder, merges)
    return {merge.id: _merge_review(own.get(merge.id)) for merge in merges}


def _merge_review(own: OwnChanges | None) -> Review:
    if own is None:
        return Review("merge")
    what = "resolves conflicts" if own.has_conflicts else "has changes of its own"
    paths = some([os.fsdecode(path) for path in own.paths])
    return Review("no-record", f"This merge {what}{paths and f' in {paths}'}.")
