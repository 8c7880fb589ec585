"""What every write to the tree starts with."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress

from axiom_tui.engine.write.context import WriteContext
from axiom_tui.model import clock
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.change import Versions, image_of
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.journal import Journal
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.store.axiom.lock import locked
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.fs.atomic import Batch
from axiom_tui.store.store import Store


def review_for(store: Store, plan: PlanState) -> Review:
    """The review of this occurrence, opened if need be. Another process may have closed it."""
    earlier = None if plan.being_written else plan.journal
    with store.database.transaction():
        latest = store.reviews.latest(plan.digest)
        if latest and latest != plan.review:  # another process, or we, got there first
            return latest
        return start_review(store, plan.digest, earlier)


def start_review(
    store: Store,
    digest: str,
    earlier: Journal | None,
    agent: str | None = None,
    session: str | None = None,
) -> Review:
    """Open a review that comes after this journal, or return the one that is open."""
    journal_before = earlier.started_at if earlier else None
    with store.database.transaction():
        latest = store.reviews.latest(digest)
        overtaken = latest and journal_before and latest.journal_before != journal_before
        if latest and overtaken and latest.closed_as is None:  # AXIOM applied it meanwhile
            store.reviews.close(latest.id, "written")
        elif latest and latest.closed_as is None and latest.handoff == "diverged":
            store.reviews.close(latest.id, "diverged", superseded_by=latest.superseded_by)
        return store.reviews.open(digest, clock.now(), journal_before, agent, session)


def review_again(store: Store, ended: Review, earlier: Journal | None) -> Review:
    """Put the same proposal up for review again, still bound to the tree that was seen."""
    with store.database.transaction():
        review = start_review(store, ended.digest, earlier, ended.agent, ended.session)
        store.reviews.set_request(review.id, ended.request)
        store.reviews.set_inverse(review.id, ended.inverse)
        store.reviews.copy_lineage(review.id, ended)
        store.waivers.carry_over(ended.id, review.id)
        if ended.closed_as in (None, "superseded"):  # any other ending has sent them
            store.comments.carry_over(ended.id, review.id)
        for which in ("base", "shown"):
            if (versions := store.reviews.versions(ended.id, which)) is not None:
                store.reviews.set_versions(review.id, which, versions)
        return review


def notice(store: Store, plan: PlanState) -> None:
    """Do what is due at first sight, once. Looking goes on if the store cannot be written."""
    if not plan.waiting or plan.being_written:
        return
    with suppress(OSError, AxiomError):
        review = review_for(store, plan)
        if store.database.on_disk and store.reviews.versions(review.id, "base") is None:
            capture_base(store, plan.require_bundle(), review)


def capture_base(store: Store, bundle: Bundle, review: Review) -> None:
    sealed_on = bundle.manifest.base
    base: Versions = {}
    with Batch(store.tree) as batch:
        for path in bundle.manifest.paths:
            found = None
            with suppress(OSError, AxiomError):
                found = store.tree.load(path)
            version = found[0] if found else None
            if sealed_on.get(path, image_of(version)) != image_of(version):
                continue
            base[path] = version
            if found:
                store.copies.keep({found[0].sha256: found[1]}, batch)
    store.plan_index.add([bundle])
    store.reviews.set_versions(review.id, "base", base)


def remember_shown(store: Store, plan: PlanState) -> None:
    """Bind a later `apply` to the tree whose diff a command has just printed."""
    if plan.waiting and not plan.being_written:
        notice(store, plan)
        store.reviews.set_versions(review_for(store, plan).id, "shown", plan.tree)


WAITING_FOR_THE_LOCK = "Waiting for the lock"


def writing(
    store: Store, purpose: str, context: WriteContext, paths: Sequence[str] = ()
) -> AbstractContextManager[None]:
    """Hold the lock, having made sure that the decision can be recorded."""
    store.database.require_on_disk()
    return locked(
        store.tree, purpose, paths, on_wait=lambda: context.progress(WAITING_FOR_THE_LOCK, 0, 1)
    )
