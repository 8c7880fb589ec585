"""What changed between an agent's plan and the version of it that the reviewer last saw."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from axiom_tui.engine.write.net import net_changes
from axiom_tui.engine.write.past import find_content
from axiom_tui.engine.write.prepare import version_after
from axiom_tui.engine.write.scanned import reader_of
from axiom_tui.model.change import ReadContent, Versions
from axiom_tui.model.workspace import ScannedPlan
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.preview.preview import files_of_net
from axiom_tui.review.state.plan_state import PlanState, tree_of
from axiom_tui.review.state.work import Work, last_rejection
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.store import Store

if TYPE_CHECKING:
    from axiom_tui.model.bundle import Bundle

_MOST_EARLIER_PLANS = 20


class Revision(NamedTuple):
    earlier: Review
    files: list[FileChange]
    """From what the earlier plan would have left to what this one would. Never written as such."""


def earlier_version(store: Store, plan: PlanState) -> Review | None:
    """The plan that this one revises."""
    review = plan.open_review
    if plan.state != "pending" or review is None or review.origin or review.undo:
        return None
    return _last_seen(store, plan, review)


def revision_of(store: Store, plan: PlanState) -> Revision | None:
    if plan.work:
        return _since_the_rejection(store, plan.work)
    earlier = earlier_version(store, plan)
    if earlier is None:
        return None
    if plan.scanned:
        return _between_scans(store, earlier, plan.scanned)
    old, new = store.bundles.find(earlier.digest), plan.require_bundle()
    if old is None:
        return None
    tree = tree_of(store, old) | plan.tree
    in_new = {each.sha256 for each in new.manifest.artifacts}

    def read(path: str, sha256: str) -> bytes | None:
        return find_content(store, new if sha256 in in_new else old, path, sha256)

    return Revision(earlier, _differences(tree, _outcome(old, tree), _outcome(new, tree), read))


def _between_scans(store: Store, earlier: Review, new: ScannedPlan) -> Revision | None:
    """None if the project's files have changed too: that would pass for the agent's work."""
    old = store.scanned_plans.get(earlier.digest)
    if old is None:
        return None
    tree = {path: before for path, before, _ in [*old.changes, *new.changes]}
    if old.drifted_paths(tree):
        return None
    return Revision(earlier, _differences(tree, old.outcome, new.outcome, reader_of(store)))


def _differences(
    tree: Versions, old: Versions, new: Versions, read: ReadContent
) -> list[FileChange]:
    """`old` and `new` are what the two plans would leave at their own paths."""
    before, after = tree | old, tree | new
    return [
        FileChange(path, before[path], after[path], read, remark=_remark(path, old, new))
        for path in sorted(tree)
        if before[path] != after[path]
    ]


def _since_the_rejection(store: Store, work: Work) -> Revision | None:
    rejection = None if work.is_held else last_rejection(store, work.name)
    review = rejection and rejection.decision and store.reviews.get(rejection.decision.review or 0)
    if rejection is None or not review:
        return None
    later = [each for each in work.writes if each.id > rejection.id]
    visibility = store.changes.visibility([each.id for each in work.writes])
    net = net_changes(store, later, leave_out=visibility.keys() - work.masked)
    return Revision(review, files_of_net(net, visibility))


def _last_seen(store: Store, plan: PlanState, review: Review) -> Review | None:
    """Of a plan that the reviewer amended, only their last step counts."""
    candidates = store.reviews.seen_or_applied(review.agent or "", review.id, _MOST_EARLIER_PLANS)
    for seen in candidates:
        if seen.workspace != review.workspace:
            continue
        sent = store.reviews.get(seen.origin or seen.id)
        summary = sent and store.plan_index.summary(sent.digest)
        if summary is None or plan.tree.keys().isdisjoint(summary.paths):
            continue
        earlier = store.reviews.amendment_of(seen) or seen
        if earlier.state in ("applied", "rolled-back") or earlier.undo:
            return None
        if earlier.workspace and earlier.state == "dismissed":  # the agent has started afresh
            return None
        was_taken_back = earlier.state == "superseded" and sent and sent.digest == plan.digest
        same_session = review.session and earlier.session == review.session
        same_work = same_session or review.workspace or summary.name == plan.name
        if same_work and not was_taken_back:
            return earlier
    return None


def _outcome(bundle: Bundle, tree: Versions) -> Versions:
    return {each.path: version_after(each, tree[each.path]) for each in bundle.manifest.artifacts}


def _remark(path: str, old: Versions, new: Versions) -> str:
    if path not in new:
        return "no longer in the plan"
    return "" if path in old else "not in the earlier version"
