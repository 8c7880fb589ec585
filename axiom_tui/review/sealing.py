"""Putting a Plan into the inbox."""

from axiom_tui.engine.compile import Compiled, Storage, compile_plan
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.journal import Journal
from axiom_tui.model.plan import Plan
from axiom_tui.review.resealing import seal_stamp
from axiom_tui.review.sight import capture_base, open_occurrence
from axiom_tui.review.workspace import Workspace
from axiom_tui.store.durable import Batch
from axiom_tui.store.lock import live_holder
from axiom_tui.store.reviews import Review
from axiom_tui.store.store import Store


def seal(
    workspace: Workspace,
    plan: Plan,
    storage: Storage = "inline",
    agent: str | None = None,
    run: str | None = None,
) -> Bundle:
    """Compile against the tree and open a review, unless one is open for the digest already."""
    store = workspace.store
    compiled = compile_plan(plan, store, storage)
    bundle, digest = compiled.bundle, compiled.bundle.manifest_digest
    store.database.require_on_disk()
    journal = _earlier_journal(store, digest)
    # Whoever sees the bundle appear must find its intent and its content there already.
    with store.database.transaction():
        store.catalogue.add([bundle])
        store.catalogue.add_plan(digest, compiled.sealed_plan)
        review = open_occurrence(store, digest, journal, agent, run)
    _store_bundle(store, compiled)
    if store.reviews.versions(review.id, "base") is None:
        capture_base(store, bundle, review)
    _supersede(store, bundle, review)
    return bundle


def _earlier_journal(store: Store, digest: str) -> Journal | None:
    """A write under way belongs to the review that is open, so it starts no new one."""
    journal = store.journals.find(digest)
    if journal and journal.phase in ("staged", "committing") and live_holder(store.tree):
        return None
    return journal


def _store_bundle(store: Store, compiled: Compiled) -> None:
    with Batch(store.tree) as batch:
        for content in compiled.outside:
            store.bundles.save_cas(content, batch)
    with Batch(store.tree) as batch:
        store.bundles.save(compiled.bundle, batch)


def _supersede(store: Store, bundle: Bundle, review: Review) -> None:
    if review.run is None:
        return
    paths = set(bundle.manifest.paths)
    with store.database.transaction():
        being_applied = {decision.review for decision in store.decisions.unsettled()}
        for other in store.reviews.undecided():
            same_run = (other.agent, other.run) == (review.agent, review.run)
            if not same_run or other.id == review.id or other.id in being_applied:
                continue
            summary = store.catalogue.summary(other.digest)
            if summary and not paths.isdisjoint(summary.paths):
                stamp = seal_stamp(store, other.digest)
                store.reviews.close(other.id, "superseded", stamp, review.digest)
