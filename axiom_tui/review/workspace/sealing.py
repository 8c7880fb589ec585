"""Sealing what a workspace has changed as its one waiting plan."""

from contextlib import suppress

from axiom_tui.engine.compile.draft import plan_name
from axiom_tui.engine.write.net import merge_change
from axiom_tui.engine.write.scanned import seal_scanned, targets_now
from axiom_tui.model.change import Change, Version
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.limits import MAX_SCANNED_PATHS
from axiom_tui.model.paths import parents_of
from axiom_tui.model.wording import describe_edit, storable
from axiom_tui.model.workspace import CONFLICT_LABELS, ScannedPlan, Workspace
from axiom_tui.review.gate.submit import open_scanned
from axiom_tui.review.state.hand_on import hand_on
from axiom_tui.store.copies import Keep
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.store import Store
from axiom_tui.worktree.workspace.files import WorkspaceFiles

_MORE_TO_COME = "The agent has written more since you changed this plan. That comes next."


def found_changes(files: WorkspaceFiles) -> list[Change]:
    """From the base to the workspace, as far as a plan can hold them. Deletions come first."""
    changes = []
    for path in files.changed:
        rows = files.base(path), files.row(path)
        if all(row is None or row.version for row in rows) and not files.ignored_part(path):
            changes.append(Change(path, *(row and row.version for row in rows)))
    return sorted(changes, key=lambda each: (each.after is not None, each.path))


def scan_plan(
    store: Store, name: str, files: WorkspaceFiles, found: list[Change], conflicts: list[str]
) -> ScannedPlan | None:
    """Merged onto today's project, so that the person's own edits are no part of it.

    Where that conflicts, the change stays one of the base, which makes the plan stale.
    """
    today = targets_now(store.tree, [change.path for change in found])
    pairs: list[tuple[Change, Change]] = []
    with store.copies.keeping() as keep:
        for change in found:
            if len(pairs) == MAX_SCANNED_PATHS:
                break
            for version in filter(None, change[1:]):
                keep(version.sha256, files.read(change.path, version.sha256) or b"")
            merged = _onto_today(store, files, change, today[change.path], keep)
            if merged.before != merged.after:
                pairs.append((change, merged))
    if not pairs:
        return None
    pairs.sort(key=lambda pair: pair[0].path)
    changes = [merged for _, merged in pairs]
    title, intent = describe_edit({path: (bool(old), bool(new)) for path, old, new in changes})
    return ScannedPlan(
        plan_name(title),
        storable(intent),
        changes,
        _emptied(files, changes),
        {"workspace": name},
        [change for change, _ in pairs],
        sorted({*conflicts} & {change.path for change in changes}),
    )


def seal(
    store: Store,
    workspace: Workspace,
    files: WorkspaceFiles,
    plan: ScannedPlan | None,
    left_out: list[str],
    is_last: bool,
) -> None:
    """`is_last` is for a workspace that is about to go, so that nothing can wait for later."""
    latest = store.reviews.latest_of_workspace(workspace.name)
    earlier = latest and store.scanned_plans.get(latest.digest)
    is_new = files.has_new_work and not (plan and earlier and plan.found == earlier.found)
    if latest and latest.digest in store.operations.digests_being_written():
        return
    if latest and latest.is_open and latest.origin and not (is_new and is_last):
        # What a person has amended is theirs, and the rest follows their decision.
        _set_left_out(store, latest, [*left_out, _MORE_TO_COME] if is_new else left_out)
        return
    if latest and latest.state == "rejected" and not is_new:
        files.has_new_work = False
        return
    digest = None
    if plan:
        digest = latest.digest if latest and plan == earlier else seal_scanned(store, plan).digest
    with store.database.transaction(durable=True):
        if store.reviews.latest_of_workspace(workspace.name) != latest:
            return  # it has been decided just now, and that comes first
        review = _open(store, workspace, digest, plan, latest) if plan and digest else None
        if review:
            _set_left_out(store, review, left_out)
        if review and latest and review != latest and not (files.has_new_work and review.turn):
            store.reviews.set_turn(review.id, latest.turn)  # only a merge has made it
        if latest and latest.is_open and latest.digest != digest and not latest.origin:
            _supersede(store, latest, review)
            store.scanned_plans.forget_superseded(workspace.name)
    files.has_new_work = False


def _open(
    store: Store, workspace: Workspace, digest: str, plan: ScannedPlan, latest: Review | None
) -> Review:
    if latest and latest.is_open and latest.digest == digest:
        if plan != store.scanned_plans.get(digest):
            store.scanned_plans.put(digest, plan)
        return latest
    review = open_scanned(store, digest, plan, workspace.agent, workspace.session)
    store.reviews.set_workspace(review.id, workspace.name)
    return review


def _set_left_out(store: Store, review: Review, sentences: list[str]) -> None:
    if review.left_out.splitlines() != sentences:
        store.reviews.set_left_out(review.id, "\n".join(sentences))


def _supersede(store: Store, ended: Review, review: Review | None) -> None:
    store.reviews.close(ended.id, "superseded", superseded_by=review and review.digest)
    if review:
        hand_on(store, ended, review)


def _onto_today(
    store: Store, files: WorkspaceFiles, change: Change, today: Version | None, keep: Keep
) -> Change:
    if today == change.before:
        return change
    loaded = None
    with suppress(AxiomError, OSError):
        loaded = store.tree.load_current(change.path)
    if (loaded and loaded[0]) != today:
        return change

    def read(path: str, sha256: str) -> bytes | None:
        return loaded[1] if loaded and loaded[0].sha256 == sha256 else files.read(path, sha256)

    result = merge_change(change, today, read, CONFLICT_LABELS)
    if result.conflicts or result.is_lost:
        return change
    if loaded:
        keep(loaded[0].sha256, loaded[1])
    if result.version and result.content is not None:
        keep(result.version.sha256, result.content)
    return Change(change.path, today, result.version)


def _emptied(files: WorkspaceFiles, changes: list[Change]) -> list[str]:
    """The folders that the agent removed with their files, and the empty ones in those."""
    parents = {folder for path, _, after in changes if not after for folder in parents_of(path)}
    gone = {folder for folder in parents if not files.copy.is_folder(folder)}
    inner = (each for each in files.table.folders() if not gone.isdisjoint(parents_of(each)))
    return sorted({*gone, *inner}) if gone else []
