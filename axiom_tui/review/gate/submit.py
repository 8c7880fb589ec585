"""Putting a Plan into the inbox."""

from dataclasses import replace

from axiom_tui.engine.compile.compiler import Compiled, Storage, compile_plan
from axiom_tui.engine.write import results
from axiom_tui.engine.write.commit import commit
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.recovery import require_recovered
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.decision import Inverse
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.model.journal import ApplyResult, Journal
from axiom_tui.model.plan import Plan
from axiom_tui.review.gate.approve import validate
from axiom_tui.review.gate.handoff import require_no_handoff
from axiom_tui.review.policy.assessment import require_pass
from axiom_tui.review.state.lifecycle import capture_base, start_review, writing
from axiom_tui.review.state.plan_state import seal_stamp
from axiom_tui.review.state.project import Project
from axiom_tui.store.axiom.lock import lock_holder
from axiom_tui.store.data_dir import keep_out_of_git
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.fs.atomic import Batch
from axiom_tui.store.store import Store


def seal(
    project: Project,
    plan: Plan,
    storage: Storage = "inline",
    agent: str | None = None,
    session: str | None = None,
) -> Bundle:
    """Compile against the tree and open a review, unless one is open for the digest already."""
    compiled = compile_plan(plan, project.store, storage)
    put_up_for_review(project.store, compiled, agent, session)
    return compiled.bundle


def put_up_for_review(
    store: Store,
    compiled: Compiled,
    agent: str | None = None,
    session: str | None = None,
    request: str | None = None,
    inverse: Inverse | None = None,
) -> Review:
    store.database.require_on_disk()
    amended = store.reviews.made_of_latest(compiled.bundle.manifest_digest)
    if amended and amended.closed_as is None:  # it is still under review, in another form
        return amended
    # Whoever sees the bundle appear must find its intent and its content there already.
    with store.database.transaction():
        review = open_review(store, compiled, agent, session, inverse)
        if request:
            store.reviews.set_request(review.id, request)
    store_contents(store, compiled)
    _enter(store, compiled.bundle, review)
    return review


def receive(store: Store, bundle: Bundle, agent: str, session: str) -> None:
    """Put a verified bundle that was sealed elsewhere into the inbox, unless it is known."""
    digest = bundle.manifest_digest
    if store.bundles.find(digest) is None:
        store.database.require_on_disk()
        review = start_review(store, digest, _earlier_journal(store, digest), agent, session)
        _enter(store, bundle, review)


def seal_and_approve(
    project: Project, compiled: Compiled, context: WriteContext, agent: str | None = None
) -> ApplyResult:
    """Apply with nobody to ask. A plan that is refused never reaches the inbox."""
    store, bundle = project.store, compiled.bundle
    try:
        store_contents(store, compiled)
        with writing(store, bundle.manifest_digest, context, bundle.manifest.paths):
            keep_out_of_git(store.tree)
            require_recovered(store)
            require_no_handoff(store, bundle.manifest.paths)
            prepared, report = validate(project, bundle, shown=None)
            require_pass(report)
            review = open_review(store, compiled, agent)
            if report:
                store.bundles.save_report(report)
            return commit(store, prepared, replace(context, review=review.id, report=report))
    except (AxiomError, OSError) as error:
        return results.failure(store, bundle.manifest_digest, coded(error))


def open_review(
    store: Store,
    compiled: Compiled,
    agent: str | None = None,
    session: str | None = None,
    inverse: Inverse | None = None,
) -> Review:
    digest = compiled.bundle.manifest_digest
    journal = _earlier_journal(store, digest)
    with store.database.transaction():
        store.plan_index.add([compiled.bundle])
        store.plan_index.add_plan(digest, compiled.sealed_plan)
        review = start_review(store, digest, journal, agent, session)
        if inverse:
            store.reviews.set_inverse(review.id, inverse)
    return review


def _enter(store: Store, bundle: Bundle, review: Review) -> None:
    keep_out_of_git(store.tree)
    with Batch(store.tree) as batch:
        store.bundles.save(bundle, batch)
    if store.reviews.versions(review.id, "base") is None:
        capture_base(store, bundle, review)
    _supersede(store, bundle, review)


def _earlier_journal(store: Store, digest: str) -> Journal | None:
    """A write under way belongs to the review that is open, so it starts no new one."""
    journal = store.journals.find(digest)
    if journal and journal.phase in ("staged", "committing") and lock_holder(store.tree):
        return None
    return journal


def store_contents(store: Store, compiled: Compiled) -> None:
    with Batch(store.tree) as batch:
        for content in compiled.outside:
            store.bundles.save_cas(content, batch)


def _supersede(store: Store, bundle: Bundle, review: Review) -> None:
    if review.session is None:
        return
    paths = set(bundle.manifest.paths)
    with store.database.transaction():
        being_applied = {decision.review for decision in store.decisions.without_outcome()}
        for other in store.reviews.undecided():
            same_session = (other.agent, other.session) == (review.agent, review.session)
            # What a person has amended is theirs, and no agent displaces it.
            in_hand = other.id in being_applied or other.handoff or other.origin
            if not same_session or other.id == review.id or in_hand:
                continue
            summary = store.plan_index.summary(other.digest)
            if summary and not paths.isdisjoint(summary.paths):
                stamp = seal_stamp(store, other.digest)
                store.reviews.close(other.id, "superseded", stamp, review.digest)
                store.comments.carry_over(other.id, review.id)
