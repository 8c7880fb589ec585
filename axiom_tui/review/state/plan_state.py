"""Where one digest stands. Working that out writes nothing."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from axiom_tui.engine.write.prepare import drifted_paths
from axiom_tui.model import clock
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.change import Amendment, Versions, image_of
from axiom_tui.model.decision import Inverse
from axiom_tui.model.digests import ABSENT, short
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.journal import ErrorInfo, Journal
from axiom_tui.store import layout
from axiom_tui.store.axiom.lock import lock_holder
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.store import Store

# Copying a store writes its files in any order, within about this long.
_COPYING_NANOSECONDS = 2_000_000_000
_NOT_STORED = "not stored"


def seal_stamp(store: Store, digest: str) -> str:
    folder = store.tree.stat_key(layout.MANIFESTS)
    file = store.tree.stat_key(layout.document(layout.MANIFESTS, digest))
    return f"{folder[0]}:{file[2]}" if folder and file else _NOT_STORED


def sealed_after_decision(store: Store, review: Review) -> bool:
    """In a copied store every time is new, and so is the folder's inode: decisions stand."""
    then, now = review.seal_stamp or "", seal_stamp(store, review.digest)
    if now in (then, _NOT_STORED):
        return False
    return then == _NOT_STORED or then.partition(":")[0] == now.partition(":")[0]


def sealed_after_journal(store: Store, digest: str, just_stored: bool = False) -> bool:
    bundle = store.tree.stat_key(layout.document(layout.MANIFESTS, digest))
    journal = store.tree.stat_key(layout.document(layout.JOURNALS, digest))
    margin = 0 if just_stored else _COPYING_NANOSECONDS
    return bool(bundle and journal and bundle[2] > journal[2] + margin)


PlanStatus = Literal[
    "pending",
    "stale",
    "approved",
    "applied",
    "diverged",
    "rolled-back",
    "rejected",
    "dismissed",
    "superseded",
    "interrupted",
    "invalid",
]

WAITING: tuple[PlanStatus, ...] = ("pending", "stale")
IN_INBOX: tuple[PlanStatus, ...] = (*WAITING, "approved", "diverged", "interrupted", "invalid")


@dataclass(frozen=True)
class PlanState:
    root: Path
    digest: str
    state: PlanStatus
    name: str
    sealed_at: str
    bundle: Bundle | None = field(default=None, repr=False)
    journal: Journal | None = None
    """The digest's latest journal. For a waiting plan, that of an earlier occurrence."""
    review: Review | None = None
    """The digest's latest review. It is closed if this occurrence has not been opened yet."""
    tree: Versions = field(default_factory=dict)
    """For a waiting plan: its targets as they are now."""
    problem: ErrorInfo | None = None
    """For an invalid plan: what is wrong."""

    @property
    def waiting(self) -> bool:
        return self.state in WAITING

    @property
    def open_review(self) -> Review | None:
        return self.review if self.review and self.review.closed_as is None else None

    @property
    def in_inbox(self) -> bool:
        """A divergence stays until a person has dismissed it."""
        return self.state in IN_INBOX and (self.state != "diverged" or bool(self.open_review))

    @property
    def key(self) -> str:
        return key_of(self.root, self.digest)

    @property
    def agent(self) -> str | None:
        review = self.open_review if self.waiting else self.review
        return review.agent if review else None

    @property
    def inverse(self) -> Inverse | None:
        """If this is an undo that waits for a person."""
        return self.open_review.inverse if self.open_review else None

    @property
    def amendments(self) -> list[Amendment]:
        """What the reviewer did to the agent's plan to make this one."""
        review = self.open_review if self.waiting else self.review
        return review.amendments if review else []

    @property
    def being_written(self) -> bool:
        return bool(self.journal and self.journal.unfinished and self.state != "interrupted")

    def same_as(self, other: "PlanState") -> bool:
        """Whether a reviewer would see no difference."""
        requests = [(each.agent, each.inverse, each.amendments) for each in (self, other)]
        same_request = requests[0] == requests[1]
        return same_request and replace(self, review=None) == replace(other, review=None)

    def require_bundle(self) -> Bundle:
        if self.bundle is None:
            raise self.invalidity()
        return self.bundle

    def invalidity(self) -> AxiomError:
        problem = self.problem or ErrorInfo(code=Code.INVALID_MANIFEST, message="It is unreadable.")
        folder = layout.JOURNALS if self.bundle else layout.MANIFESTS
        remedy = f"Restore {layout.document(folder, self.digest)}, or dismiss the plan."
        return AxiomError(problem.code, f"{problem.message} {remedy}")


def key_of(root: Path, digest: str) -> str:
    """Two roots can hold the same digest."""
    return f"{root} {digest}"


def plan_state_of(
    store: Store, digest: str, bundle: Bundle | None = None, just_stored: bool = False
) -> PlanState:
    """Raises ERR_NOT_FOUND for an unknown digest. `bundle`, if given, has been verified.

    `just_stored` says that the caller saw the bundle's file being replaced.
    """
    review = store.reviews.latest(digest)
    sealed_at = _stored_at(store, digest)
    facts = PlanState(store.root, digest, "invalid", short(digest), sealed_at, review=review)
    try:
        bundle = bundle or store.bundles.load(digest)
        facts = replace(facts, bundle=bundle, name=bundle.manifest.name)
        facts = replace(facts, journal=store.journals.load(digest))
    except (AxiomError, OSError) as error:
        return _unreadable(store, facts, coded(error))
    if decided := _decided_state(store, facts, just_stored):
        return replace(facts, state=decided)
    if facts.being_written:
        return replace(facts, state="pending")
    tree = tree_of(store, bundle)
    state: PlanStatus = "stale" if drifted_paths(bundle.manifest, tree) else "pending"
    return replace(facts, state=state, tree=tree)


def tree_of(store: Store, bundle: Bundle) -> Versions:
    with suppress(AxiomError, OSError):
        return store.tree.versions(bundle.manifest.paths)
    tree: Versions = {}
    for path in bundle.manifest.paths:
        try:
            tree[path] = store.tree.version(path)
        except (AxiomError, OSError):  # a link, a folder or no access: `prepare` says which
            tree[path] = None
    return tree


def paths_not_as_planned(store: Store, bundle: Bundle) -> list[str]:
    """The plan's targets that do not hold what it would leave there."""
    tree = tree_of(store, bundle)
    artifacts = bundle.manifest.artifacts
    return [each.path for each in artifacts if image_of(tree[each.path]) != (each.sha256 or ABSENT)]


def _decided_state(store: Store, facts: PlanState, just_stored: bool) -> PlanStatus | None:
    journal, review = facts.journal, facts.review
    if journal and journal.unfinished:
        if not _is_being_written(store, journal):
            return "interrupted"
        return "applied" if journal.phase == "rolling-back" else None
    if journal and (review is None or journal.started_at != review.journal_before):
        if sealed_after_journal(store, facts.digest, just_stored) and _at_base(store, facts):
            return None
        return "applied" if journal.phase == "committed" else "rolled-back"
    return _closed_state(store, review)


def _closed_state(store: Store, review: Review | None) -> PlanStatus | None:
    if review is None:
        return None
    if review.closed_as is None:
        return review.handoff and ("diverged" if review.handoff == "diverged" else "approved")
    if review.closed_as == "written":
        return "applied"
    return None if sealed_after_decision(store, review) else review.closed_as


def _is_being_written(store: Store, journal: Journal) -> bool:
    # A writer that finished after the journal was read has let go of the lock by now.
    return bool(lock_holder(store.tree)) or store.journals.find(journal.manifest_digest) != journal


def _at_base(store: Store, facts: PlanState) -> bool:
    bundle = facts.require_bundle()
    if not bundle.manifest.base:
        return facts.journal is not None and facts.journal.phase == "rolled-back"
    return not drifted_paths(bundle.manifest, tree_of(store, bundle))


def _unreadable(store: Store, facts: PlanState, error: AxiomError) -> PlanState:
    if error.code == Code.NOT_FOUND:
        if not store.tree.stat_key(layout.document(layout.JOURNALS, facts.digest)):
            raise error
        error = AxiomError(Code.JOURNAL_CORRUPT, "A journal names this plan, whose bundle is gone.")
    if facts.bundle is None and (known := store.plan_index.summary(facts.digest)):
        facts = replace(facts, name=known.name)
    closed = _closed_state(store, facts.review)
    state = closed if closed and closed != "applied" else "invalid"
    return replace(facts, state=state, problem=ErrorInfo.of(error))


def _stored_at(store: Store, digest: str) -> str:
    for folder in (layout.MANIFESTS, layout.JOURNALS):
        if stat_key := store.tree.stat_key(layout.document(folder, digest)):
            return clock.timestamp(stat_key[2] / 1e9)
    return clock.now()
