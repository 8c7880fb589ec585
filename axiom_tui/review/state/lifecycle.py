"""Opening a review, and binding it to the files that were seen."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from typing import TYPE_CHECKING

from axiom_tui.engine.write.context import WriteContext
from axiom_tui.model.change import Version, Versions, image_of
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.turn import Origin
from axiom_tui.review.state.plan_state import PlanState, plan_state_of
from axiom_tui.store.axiom.lock import locked
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.foreign import import_writes_of
from axiom_tui.store.open_calls import open_calls
from axiom_tui.store.store import Store

if TYPE_CHECKING:
    from axiom_tui.model.bundle import Bundle

# It equals no file.
_DISPUTED = Version("", 0)


def review_for(store: Store, plan: PlanState) -> Review:
    """The review of this occurrence, opened if need be. Another process may have closed it."""
    if work := plan.work:
        return store.reviews.open_for_work(work.name, work.agent, work.session)
    with store.database.transaction():
        latest = store.reviews.latest(plan.digest)
        if latest and latest != plan.review:  # another process, or we, got there first
            return latest
        return start_review(store, plan.digest)


def newest_version(store: Store, seen: PlanState) -> PlanState:
    """The plan as it is now or, if its agent has written more, its workspace's newest.

    What a person has to say about a plan must not be lost to that. No approval may use this.
    """
    plan = plan_state_of(store, seen.digest, seen.bundle)
    newest = store.reviews.latest_of_workspace(plan.workspace or "") if plan.is_outdated else None
    return plan_state_of(store, newest.digest) if newest else plan


def start_review(
    store: Store, digest: str, agent: str | None = None, session: str | None = None
) -> Review:
    """Open a review that comes after all that is in the log, or return the one that is open."""
    with store.database.transaction():
        import_writes_of(store, digest)
        latest = store.reviews.latest(digest)
        if latest and latest.is_open and latest.state == "diverged":
            store.reviews.close(latest.id, "diverged", superseded_by=latest.superseded_by)
        review = store.reviews.open(digest, agent, session)
        if turn := _turn_of(store, session):
            store.reviews.set_turn(review.id, turn)
        return review._replace(turn=turn or review.turn)


def origin_of(store: Store, review: Review) -> Origin:
    turn = store.turns.get(review.turn)
    return Origin(turn.session, turn.id) if turn else Origin(review.session)


def _turn_of(store: Store, session: str | None) -> int | None:
    """Our MCP server has a session of its own, but the hook sees the agent call it."""
    if session is None:
        return None
    if turn := store.turns.latest(session):
        return turn.id
    calling = {call.turn for call in open_calls(store.data) if call.is_for_the_gate}
    return calling.pop() if len(calling) == 1 else None


def review_again(store: Store, ended: Review) -> Review:
    """Put the same proposal up for review again, still bound to the tree that was seen."""
    with store.database.transaction():
        review = start_review(store, ended.digest, ended.agent, ended.session)
        store.reviews.set_request(review.id, ended.request)
        store.reviews.set_undo(review.id, ended.undo)
        store.reviews.copy_lineage(review.id, ended)
        store.waivers.carry_over(ended.id, review.id)
        if ended.is_open or ended.state == "superseded":  # any other ending has sent them
            store.comments.carry_over(ended.id, review.id)
        for which in ("base", "shown"):
            if (versions := store.reviews.versions(ended.id, which)) is not None:
                store.reviews.set_versions(review.id, which, versions)
        return review


def notice(store: Store, plan: PlanState) -> None:
    """Do what is due at first sight, once. Looking goes on if the store cannot be written."""
    if not plan.waiting or plan.being_written or plan.scanned:
        return
    with suppress(OSError, AxiomError):
        review = review_for(store, plan)
        if store.database.on_disk and store.reviews.versions(review.id, "base") is None:
            capture_base(store, plan.require_bundle(), review)


def capture_base(store: Store, bundle: Bundle, review: Review) -> None:
    """Keep the plan and the files that it was sealed on, so that it outlives `.axiom/`."""
    sealed_on = bundle.manifest.base
    base: Versions = {}
    with store.copies.keeping(syncs_known=False) as keep:
        for path in bundle.manifest.paths:
            found = None
            with suppress(OSError, AxiomError):
                found = store.tree.load(path)
            version = found[0] if found else None
            if sealed_on.get(path, image_of(version)) != image_of(version):
                continue
            base[path] = version
            if found:
                keep(found[0].sha256, found[1])
    store.bundles.keep_contents(bundle)
    with store.database.transaction():
        store.plan_index.add([bundle])
        if store.bundles.kept_at(review.digest) is None and store.bundles.is_stored(review.digest):
            store.bundles.keep(review.digest, bundle.to_json())
        store.reviews.set_versions(review.id, "base", base)


def remember_shown(store: Store, plan: PlanState) -> None:
    """Bind a later `apply` to the tree whose diff a command has just printed.

    Nothing tells whose `show` an `apply` follows. So once two have printed different diffs, the
    next `apply` is refused, and only the `show` after that binds anew. A scanned plan's digest
    binds its tree by itself.
    """
    if not plan.waiting or plan.being_written or plan.scanned:
        return
    notice(store, plan)
    with store.database.transaction():
        review, shown = review_for(store, plan), plan.tree
        earlier = store.reviews.versions(review.id, "shown")
        if earlier and not store.reviews.may_show_anew(review.id):
            shown = {
                path: now if earlier.get(path) == now else _DISPUTED for path, now in shown.items()
            }
        store.reviews.set_versions(review.id, "shown", shown)
        store.reviews.set_may_show_anew(review.id, False)


def dispute_shown(store: Store, review: Review) -> None:
    """What a command has printed of this plan no longer says what an approval would do."""
    if shown := store.reviews.versions(review.id, "shown"):
        store.reviews.set_versions(review.id, "shown", dict.fromkeys(shown, _DISPUTED))
        store.reviews.set_may_show_anew(review.id, True)


WAITING_FOR_THE_LOCK = "Waiting for the lock"


def writing(
    store: Store, purpose: str, context: WriteContext, paths: Sequence[str] = ()
) -> AbstractContextManager[None]:
    """Hold the lock, having made sure that the decision can be recorded."""
    store.database.require_on_disk()
    return locked(
        store.tree, purpose, paths, on_wait=lambda: context.progress(WAITING_FOR_THE_LOCK, 0, 1)
    )
