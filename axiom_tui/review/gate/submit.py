"""Putting a Plan into the inbox."""

from collections.abc import Iterable, Sequence

from axiom_tui.engine.checks.credentials.credential import Confidence
from axiom_tui.engine.checks.credentials.scan import secrets_in
from axiom_tui.engine.compile.compiler import Compiled, Storage, compile_plan
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.digests import PREFIX, sha256_hex
from axiom_tui.model.operation import Undo
from axiom_tui.model.plan import Plan
from axiom_tui.model.workspace import ScannedPlan
from axiom_tui.review.state.lifecycle import capture_base, start_review
from axiom_tui.review.state.project import Project
from axiom_tui.review.state.resealing import seal_stamp
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.store import Store

_PRIVATE_MODE = 0o600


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
    undo: Undo | None = None,
) -> Review:
    store.database.require_on_disk()
    amended = store.reviews.made_of_latest(compiled.bundle.manifest_digest)
    if amended and amended.is_open:  # it is still under review, in another form
        return amended
    # Whoever sees the bundle appear must find its intent and its content there already.
    with store.database.transaction():
        review = open_review(store, compiled, agent, session, undo)
        if request:
            store.reviews.set_request(review.id, request)
    store_bundle(store, compiled.bundle, compiled.outside, undo.modes.values() if undo else ())
    _enter(store, compiled.bundle, review)
    return review


def receive(store: Store, bundle: Bundle, agent: str, session: str) -> None:
    """Put a verified bundle that was sealed elsewhere into the inbox, unless it is known."""
    digest = bundle.manifest_digest
    if store.bundles.find(digest) is None:
        store.database.require_on_disk()
        review = start_review(store, digest, agent, session)
        store_bundle(store, bundle)
        _enter(store, bundle, review)
    else:
        store.bundles.add_signatures(bundle)


def store_bundle(
    store: Store, bundle: Bundle, outside: Sequence[bytes] = (), modes: Iterable[int] = ()
) -> None:
    """A secret stays in `.axiom/` after its plan is rejected, so only the user may read it."""
    contents = {PREFIX + sha256_hex(content): content for content in outside}
    contents |= {digest: blob.content() for digest, blob in bundle.blobs.items()}
    holds_a_secret = any(
        secret.confidence is Confidence.SURE
        for each in bundle.manifest.artifacts
        for secret in secrets_in(contents.get(f"{PREFIX}{each.sha256}", b""), each.path)
    )
    store.bundles.store(bundle, outside, [_PRIVATE_MODE] if holds_a_secret else modes)


def open_review(
    store: Store,
    compiled: Compiled,
    agent: str | None = None,
    session: str | None = None,
    undo: Undo | None = None,
) -> Review:
    digest = compiled.bundle.manifest_digest
    with store.database.transaction():
        store.plan_index.add([compiled.bundle])
        store.plan_index.add_plan(digest, compiled.sealed_plan)
        review = start_review(store, digest, agent, session)
        if undo:
            store.reviews.set_undo(review.id, undo)
    return review


def open_scanned(
    store: Store, digest: str, plan: ScannedPlan, agent: str | None, session: str | None
) -> Review:
    """Its contents must be among the copies already."""
    with store.database.transaction():
        store.scanned_plans.put(digest, plan)
        store.plan_index.add_change_set(digest, plan.name, plan.paths)
        return start_review(store, digest, agent, session)


def _enter(store: Store, bundle: Bundle, review: Review) -> None:
    if store.reviews.versions(review.id, "base") is None:
        capture_base(store, bundle, review)
    _supersede(store, bundle, review)


def _supersede(store: Store, bundle: Bundle, review: Review) -> None:
    if review.session is None:
        return
    paths = set(bundle.manifest.paths)
    with store.database.transaction():
        being_applied = store.operations.digests_being_written()
        for other in store.reviews.undecided():
            same_session = (other.agent, other.session) == (review.agent, review.session)
            # What a person has amended is theirs, and no agent displaces it.
            in_hand = other.digest in being_applied or other.state != "pending" or other.origin
            if not same_session or other.id == review.id or in_hand:
                continue
            summary = store.plan_index.summary(other.digest)
            if summary and not paths.isdisjoint(summary.paths):
                stamp = seal_stamp(store, other.digest)
                store.reviews.close(other.id, "superseded", stamp, review.digest)
                store.comments.carry_over(other.id, review.id)
