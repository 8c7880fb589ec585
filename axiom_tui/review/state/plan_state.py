"""Where one digest stands: what its review says, and what the log does."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from axiom_tui.engine.compile.sealed_plan import verified_intent
from axiom_tui.engine.write.batch import batch_being_written
from axiom_tui.engine.write.prepare import drifted_paths
from axiom_tui.engine.write.scanned import targets_now
from axiom_tui.model import clock
from axiom_tui.model.branch import BranchRequest
from axiom_tui.model.change import Amendment, Versions, image_of
from axiom_tui.model.digests import ABSENT, short
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.operation import Operation, Undo, may_be_made_up, plain_title
from axiom_tui.model.packed import Packed
from axiom_tui.model.states import IN_INBOX, WAITING, PlanStatus
from axiom_tui.model.turn import Turn
from axiom_tui.model.wording import shortened
from axiom_tui.model.workspace import ScannedPlan, workspace_entry
from axiom_tui.review.state.resealing import sealed_after_decision, sealed_after_write
from axiom_tui.review.state.work import Work
from axiom_tui.store import layout
from axiom_tui.store.axiom.lock import lock_holder
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.foreign import has_foreign_interruption, import_writes_of
from axiom_tui.store.store import Store

if TYPE_CHECKING:
    from axiom_tui.model.bundle import Bundle
    from axiom_tui.model.journal import ErrorInfo, Journal

_LONGEST_LABEL = 40


@dataclass(frozen=True)
class PlanState:
    root: Path
    digest: str
    state: PlanStatus
    name: str
    sealed_at: str
    packed_bundle: Packed[Bundle] | None = field(default=None, repr=False)
    paths: list[str] = field(default_factory=list, repr=False)
    operation: Operation | None = None
    """The log's last word on the digest. For a waiting plan, that is of an earlier occurrence.
    For unreviewed work, it is the rejection that the agent is to answer."""
    review: Review | None = None
    """The digest's latest review. It is closed if this occurrence has not been opened yet."""
    being_written: bool = False
    tree: Versions = field(default_factory=dict)
    """For a waiting plan: its targets as they are now."""
    problem: ErrorInfo | None = None
    """For an invalid plan: what is wrong."""
    work: Work | None = None
    """For an entry of unreviewed work, which is in the tree already."""
    turn: Turn | None = None
    scanned: ScannedPlan | None = field(default=None, repr=False)
    """For a plan from a workspace. It stands in for the bundle."""
    plain_name: str = ""
    """Words in place of its name, if that is one that we made up."""

    @property
    def bundle(self) -> Bundle | None:
        """None for an invalid plan, and for a change set that AXIOM's formats cannot express."""
        return self.packed_bundle.value if self.packed_bundle else None

    @property
    def waiting(self) -> bool:
        return self.state in WAITING

    @property
    def is_undecided(self) -> bool:
        return self.waiting or self.work is not None

    @property
    def is_decided_work(self) -> bool:
        """Whether it is an entry of unreviewed work as it was at a decision."""
        return self.work is None and self.review is not None and self.review.work is not None

    @property
    def is_work(self) -> bool:
        """Whether it is an entry of work, decided or not, rather than a plan."""
        return self.work is not None or self.is_decided_work

    @property
    def is_sent_back(self) -> bool:
        """Whether it is work that was rejected, and has not changed since."""
        return bool(self.work and self.operation and self.operation.digest == self.digest)

    @property
    def title(self) -> str:
        """The prompt of its turn, else its name."""
        return (self.turn and self.turn.title) or self.plain_name or self.name

    @property
    def label(self) -> str:
        """Its name, to stand within a sentence."""
        if self.title != self.name:
            return f"“{shortened(self.title, _LONGEST_LABEL)}”"
        return f"“{self.name}”" if self.work and not self.work.is_held else self.name

    @property
    def open_review(self) -> Review | None:
        return self.review if self.review and self.review.is_open else None

    @property
    def in_inbox(self) -> bool:
        """A divergence stays until a person has dismissed it."""
        return self.state in IN_INBOX and (self.state != "diverged" or bool(self.open_review))

    @property
    def workspace(self) -> str | None:
        return self.review.workspace if self.review else None

    @property
    def is_outdated(self) -> bool:
        """Whether its workspace has changed since. In the inbox, it stands for the newer plan."""
        return self.state == "superseded" and self.workspace is not None

    @property
    def left_out(self) -> list[str]:
        return self.review.left_out.splitlines() if self.review else []

    @property
    def key(self) -> str:
        if self.workspace:
            return key_of(self.root, workspace_entry(self.workspace))
        return key_of(self.root, self.work.name if self.work else self.digest)

    @property
    def seal_order(self) -> tuple[str, int, str]:
        """Files that are written within a few milliseconds can get the same time."""
        return self.sealed_at, self.review.id if self.review else 0, self.digest

    @property
    def agent(self) -> str | None:
        if self.work:
            return self.work.agent
        review = self.open_review if self.waiting else self.review
        return review.agent if review else None

    @property
    def session(self) -> str | None:
        if self.work:
            return self.work.session
        if self.turn and not self.workspace:  # a later run takes a workspace's plan over
            return self.turn.session
        return self.review.session if self.review else None

    @property
    def undo(self) -> Undo | None:
        """If this is an undo that waits for a person."""
        return self.open_review.undo if self.open_review else None

    @property
    def branch_request(self) -> BranchRequest | None:
        """If the agent asked that an approval put it onto a branch, and not into the files."""
        request = self.open_review and self.open_review.branch_request
        return BranchRequest.from_json(request) if request else None

    @property
    def amendments(self) -> list[Amendment]:
        """What the reviewer did to the agent's plan to make this one."""
        review = self.open_review if self.waiting else self.review
        return review.amendments if review else []

    def same_as(self, other: PlanState) -> bool:
        """Whether a reviewer would see no difference."""
        requests = [
            (each.agent, each.session, each.undo, each.amendments, each.workspace, each.left_out)
            for each in (self, other)
        ]
        same_request = requests[0] == requests[1] and self.branch_request == other.branch_request
        return same_request and replace(self, review=None) == replace(other, review=None)

    def drifted_paths(self) -> list[str]:
        """Of a waiting plan: the targets that have changed since it was sealed."""
        if self.scanned:
            return self.scanned.drifted_paths(self.tree)
        return drifted_paths(self.require_bundle().manifest, self.tree)

    def require_bundle(self) -> Bundle:
        if self.bundle:
            return self.bundle
        if self.problem:
            raise self.invalidity()
        message = (
            f"{self.name} holds what no bundle can, so it is in the log alone. "
            "`axiom-tui show` prints it, and `axiom-tui rollback` takes it back or redoes it."
        )
        raise AxiomError(Code.UNSUPPORTED_OP, message)

    def invalidity(self) -> AxiomError:
        problem = self.problem or AxiomError(Code.INVALID_MANIFEST, "It is unreadable.")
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
    # Read in the order in which a write changes them, so that one which ends meanwhile is seen.
    review = store.reviews.latest(digest)
    if review and review.work:
        return _decided_work(store, review)
    writing = next(iter(store.operations.under_way("writing", digest)), None)
    writing = writing or batch_being_written(store, review)
    if review is None and not writing and (entry := store.operations.of_batch(digest)):
        return _landed_batch(store, digest, entry)
    journal = None if writing else store.journals.find(digest)
    if import_writes_of(store, digest):
        review = store.reviews.latest(digest)
    operation = store.operations.latest(digest)
    plan = PlanState(store.root, digest, "invalid", short(digest), stored_at(store, digest))
    plan = replace(plan, operation=operation, review=review)
    plan = replace(
        plan, turn=store.turns.get(review.turn) if review else operation and operation.turn
    )
    is_ours = bool(writing or (operation and operation.decision))
    # The log needs no file of AXIOM's.
    needs_bundle = not (writing or (is_ours and not plan.open_review))
    scanned = store.scanned_plans.get(digest)
    try:
        if scanned:
            plan = _described_by_scan(store, plan, scanned)
        else:
            read = store.bundles.load if needs_bundle else store.bundles.find
            plan = _described(store, plan, bundle or read(digest))
        if journal is None and not is_ours:
            store.journals.load(digest)  # raises if it is corrupt
    except (AxiomError, OSError) as error:
        return _unreadable(store, plan, coded(error))
    if writing or (journal and journal.unfinished and has_foreign_interruption(store, digest)):
        return _unsettled(store, plan, writing, journal)
    state = recorded_state(operation, review)
    if state and not _was_sealed_again(store, plan, state, just_stored):
        return replace(plan, state=state)
    if scanned:
        plan = replace(plan, tree=targets_now(store.tree, scanned.paths))
    else:
        plan = replace(plan, tree=tree_of(store, plan.require_bundle()))
    return replace(plan, state="stale" if plan.drifted_paths() else "pending")


def _decided_work(store: Store, review: Review) -> PlanState:
    """An entry of unreviewed work as it was when a person decided about it."""
    decision = store.operations.decision_about(review.id, review.digest)
    plan = PlanState(
        store.root, review.digest, review.state, short(review.digest), review.opened_at
    )
    plan = replace(plan, operation=decision, review=review, turn=decision and decision.turn)
    return _described(store, plan, None)


def _landed_batch(store: Store, digest: str, entry: Operation) -> PlanState:
    stands = entry.decision and store.operations.reviewed_by(entry.decision.seq)
    state: PlanStatus = "applied" if stands else "rolled-back"
    plan = PlanState(store.root, digest, state, entry.name, entry.at, operation=entry)
    return _described(store, plan, None)


def recorded_state(operation: Operation | None, review: Review | None) -> PlanStatus | None:
    """None for a plan that waits."""
    if operation and _has_the_say(operation, review):
        if operation.state in ("applied", "overwritten"):
            return "applied" if operation.state == "applied" else "overwritten"
        return "rolled-back"
    return review.state if review and review.state != "pending" else None


def stored_at(store: Store, digest: str) -> str:
    if stat_key := store.tree.stat_key(layout.document(layout.MANIFESTS, digest)):
        return clock.timestamp(stat_key[2] / 1e9)
    if kept_at := store.bundles.kept_at(digest):
        return kept_at
    if operation := store.operations.latest_attempt(digest):
        return operation.at
    if review := store.reviews.latest(digest):
        return review.opened_at
    stat_key = store.tree.stat_key(layout.document(layout.JOURNALS, digest))
    return clock.timestamp(stat_key[2] / 1e9) if stat_key else clock.now()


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


def _has_the_say(operation: Operation, review: Review | None) -> bool:
    """An apply that failed leaves its review as it was. So does one of an earlier occurrence."""
    if review is None or review.state in ("applied", "rolled-back"):
        return True
    had_landed = operation.event == "applied" or operation.undoes or operation.is_derived
    return bool(had_landed) and operation.subject > review.opened_after


def _described(store: Store, plan: PlanState, bundle: Bundle | None) -> PlanState:
    if bundle:
        manifest = bundle.manifest
        plan = replace(plan, packed_bundle=Packed(bundle), name=manifest.name, paths=manifest.paths)
    elif summary := store.plan_index.summary(plan.digest):
        plan = replace(plan, name=summary.name, paths=summary.paths)
    if not may_be_made_up(plan.name):  # reading and verifying an intent takes time
        return plan
    stored = store.plan_index.plan(plan.digest)
    intent = verified_intent(stored, bundle.manifest) if bundle else (stored or {}).get("intent")
    return replace(plan, plain_name=_plain_name(plan.name, intent))


def _described_by_scan(store: Store, plan: PlanState, scanned: ScannedPlan) -> PlanState:
    bundle = store.bundles.find(plan.digest) if plan.operation else None
    return replace(
        plan,
        scanned=scanned,
        name=scanned.name,
        plain_name=_plain_name(scanned.name, scanned.intent),
        paths=scanned.paths,
        packed_bundle=Packed(bundle) if bundle else None,
    )


def _plain_name(name: str, intent: str | None) -> str:
    title = plain_title(name, intent)
    return "" if title == name else title


def _unsettled(
    store: Store, plan: PlanState, writing: Operation | None, journal: Journal | None
) -> PlanState:
    if not lock_holder(store.tree):
        # A writer that finished after we looked has let go of the lock by now.
        if writing:
            has_ended = store.operations.get(writing.id).status != "writing"
        else:
            has_ended = store.journals.find(plan.digest) != journal
        if not has_ended:
            return replace(plan, state="interrupted")
    is_a_rollback = journal.phase == "rolling-back" if journal else writing and writing.about
    return replace(plan, state="applied" if is_a_rollback else "pending", being_written=True)


def _was_sealed_again(store: Store, plan: PlanState, state: PlanStatus, just_stored: bool) -> bool:
    bundle, review = plan.bundle, plan.review
    if bundle is None or plan.open_review or plan.scanned:
        return False
    if state not in ("applied", "overwritten", "rolled-back"):
        return review is not None and sealed_after_decision(store, review)
    if plan.operation is None or not sealed_after_write(store, plan.digest, just_stored):
        return False
    if not bundle.manifest.base:
        return state == "rolled-back"
    return not drifted_paths(bundle.manifest, tree_of(store, bundle))


def _unreadable(store: Store, plan: PlanState, error: AxiomError) -> PlanState:
    from axiom_tui.model.journal import ErrorInfo  # after the first paint

    if error.code == Code.NOT_FOUND:
        if not store.tree.stat_key(layout.document(layout.JOURNALS, plan.digest)):
            raise error
        error = AxiomError(Code.JOURNAL_CORRUPT, "A journal names this plan, whose bundle is gone.")
    review = plan.review
    closed = review.state if review else None
    is_decided = closed not in (None, "pending", "applied", "rolled-back")
    if review and not review.is_open and sealed_after_decision(store, review):
        is_decided = False
    state = closed if closed and is_decided else "invalid"
    return replace(_described(store, plan, plan.bundle), state=state, problem=ErrorInfo.of(error))
