"""The one way to the project's files: lock, recovery, freeze, protected files, checks, record."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from axiom_tui.engine.write import log
from axiom_tui.engine.write.change_set import ChangeSet
from axiom_tui.engine.write.commit import commit
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.recovery import require_recovered
from axiom_tui.model.decision import Actor, Decision
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Operation
from axiom_tui.model.report import CheckReport
from axiom_tui.model.turn import NO_ORIGIN, Origin
from axiom_tui.model.wording import some
from axiom_tui.model.workspace import ScannedPlan
from axiom_tui.review.gate.counter import using_counters
from axiom_tui.review.gate.handoff import hand_over, require_no_handoff
from axiom_tui.review.history.descriptions import about_undo
from axiom_tui.review.policy.assessment import require_pass
from axiom_tui.review.policy.freeze import require_not_frozen
from axiom_tui.review.policy.waivers import check, check_scanned
from axiom_tui.review.signals.gate_paths import asked_about
from axiom_tui.review.signals.protected_paths import protected_among
from axiom_tui.review.state.guard_runs import holding_the_lock
from axiom_tui.review.state.lifecycle import capture_base, origin_of, writing
from axiom_tui.review.state.project import Project
from axiom_tui.review.state.resealing import seal_stamp
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.git.repo import Checkout
from axiom_tui.store.open_calls import running_shell_call
from axiom_tui.store.sessions import set_outbox_flag
from axiom_tui.store.store import Store
from axiom_tui.store.workspace_marker import workspace_around

_PROTECTED = "protected"


class Approval(NamedTuple):
    """What a plan brings to the gate, and an undo that a person asks for does not."""

    project: Project
    """Its checks are the ones that run."""
    review: Callable[[], Review]
    """Opens the review, once nothing stands in the way."""
    scanned: ScannedPlan | None = None


@dataclass(frozen=True)
class Transaction:
    store: Store
    context: WriteContext

    def write(self, change_set: ChangeSet, approval: Approval | None = None) -> Operation | None:
        """Every change or none. None if the agent's own tool is to do the writing."""
        store = self.store
        self._require_allowed(change_set)
        if approval is None:
            return self._commit(change_set, self.context)
        project = approval.project.decided_by(self.context.actor)
        review, context = self._checked(project, change_set, approval)
        with using_counters(project, [change_set]):
            if hand_over(store, change_set, review, context):
                return None
            operation = self._commit(change_set, context)
        set_outbox_flag(store.data, review.session)
        return operation

    def write_to_branch(
        self, change_set: ChangeSet, approval: Approval, start: Checkout, message: str
    ) -> Decision:
        """One commit on a new branch, past all that stands in the way of a write to the files."""
        from axiom_tui.engine.write.branch.attempt import commit_to_branch  # the hook needs none

        store, project = self.store, approval.project.decided_by(self.context.actor)
        self._require_allowed(change_set)
        review, context = self._checked(project, change_set, approval)
        if change_set.bundle:
            capture_base(store, change_set.bundle, review)  # for the journal's diff
        stamp = seal_stamp(store, change_set.digest)
        with using_counters(project, [change_set], on_a_branch=True):
            decision = commit_to_branch(store, change_set, start, message, context, stamp)
        set_outbox_flag(store.data, review.session)
        return decision

    def _require_allowed(self, change_set: ChangeSet) -> None:
        store, context = self.store, self.context
        require_no_handoff(store, change_set.paths, change_set.digest)
        require_not_frozen(store, change_set.undo, context.actor.is_person)
        # What is written into a workspace comes up for review with the rest of it.
        if context.actor.via == "auto" and not workspace_around(str(store.root)):
            _require_unprotected(store, change_set)

    def _checked(
        self, project: Project, change_set: ChangeSet, approval: Approval
    ) -> tuple[Review, WriteContext]:
        store, context = self.store, self.context
        report = run_checks(project, change_set, approval.scanned)
        # A plan that is refused before it was ever stored leaves no trace.
        is_kept = report and (
            report.verdict == "pass" or store.bundles.is_stored(change_set.digest)
        )
        if report and is_kept and change_set.bundle:
            store.bundles.save_report(change_set.bundle, report)
        require_pass(report)
        review = approval.review()
        origin = _origin_of_approval(store, context.actor, review)
        return review, replace(context, review=review.id, report=report, origin=origin)

    def write_batch(
        self, whole: ChangeSet, finish: Callable[[Store, Operation], bool]
    ) -> Operation:
        """The caller has run the checks of each part. `finish` gives each its entry in the log."""
        store, actor = self.store, self.context.actor
        require_no_handoff(store, whole.paths)
        for part in whole.parts:
            require_not_frozen(store, part.undo, actor.is_person)
        return commit(store, whole, self.context, finish)

    def restore(self, change_set: ChangeSet) -> Operation:
        """Take back what nobody approved. No freeze or protected file stands in the way."""
        require_no_handoff(self.store, change_set.paths, change_set.digest)
        return commit(self.store, change_set, self.context)

    def _commit(self, change_set: ChangeSet, context: WriteContext) -> Operation:
        store, undo = self.store, change_set.undo
        if undo is None:
            return commit(store, change_set, context)
        targets = list(map(store.operations.get, undo.targets))
        if context.review is None:
            context = replace(context, origin=_origin_of_undo(store, context, targets))
        # An agent that asked for the undo itself needs no telling.
        is_news = context.actor.via != "auto" and context.review is None
        news = about_undo(store, targets, context.reason, change_set) if is_news else {}

        def finish(store: Store, operation: Operation) -> bool:
            is_finished = log.finish(store, operation)
            for session, text in news.items() if is_finished else ():
                store.messages.add(session, text, resumes=True)
            return is_finished

        operation = commit(store, change_set, context, finish)
        for session in news:
            set_outbox_flag(store.data, session)
        return operation


@contextmanager
def transaction(
    store: Store, context: WriteContext, purpose: str, paths: Sequence[str] = ()
) -> Iterator[Transaction]:
    """Inside, the lock is held and no write is half done: work out the changes there."""
    with writing(store, purpose, context, paths), holding_the_lock():
        context.progress("Checking", 0, 1)
        require_recovered(store)
        yield Transaction(store, context)


def run_checks(
    project: Project, change_set: ChangeSet, scanned: ScannedPlan | None = None
) -> CheckReport | None:
    """On the very bytes that it holds. Nothing stands in the way of an undo's old bytes."""
    if scanned:
        return check_scanned(project, change_set.digest, scanned)
    if change_set.undo or change_set.bundle is None:
        return None
    contents = {
        path: change_set.content(path, after) for path, _, after in change_set.changes if after
    }
    return check(project, change_set.bundle, contents, change_set.tree)


def needs_a_person(error: AxiomError) -> bool:
    """Whether the write was refused only because nobody was there to approve it."""
    return error.details.get("reason") == _PROTECTED


def _origin_of_approval(store: Store, actor: Actor, review: Review) -> Origin:
    """What no person approved comes up for review once it is written."""
    origin = origin_of(store, review)
    if actor.via == "auto":
        session = origin.session or review.agent or actor.name
        return origin._replace(session=session, review_state="unreviewed")
    return _origin_of_script(store, actor) or origin


def _origin_of_undo(store: Store, context: WriteContext, targets: list[Operation]) -> Origin:
    """An agent that takes back what a person has seen makes a change that they have not."""
    if all(each.is_unreviewed for each in targets):
        return NO_ORIGIN
    if context.actor.via == "auto":
        return Origin(context.origin.session or context.actor.name, review_state="unreviewed")
    return _origin_of_script(store, context.actor) or NO_ORIGIN


def _origin_of_script(store: Store, actor: Actor) -> Origin | None:
    """A script that decides while an agent's shell runs may be that agent's."""
    call = running_shell_call(store.data) if actor.via == "script" else None
    return call and Origin(call.session, call.turn, review_state="unreviewed")


def _require_unprotected(store: Store, change_set: ChangeSet) -> None:
    def read(path: str, sha256: str) -> bytes | None:
        now = store.tree.load_current(path)
        return now[1] if now and now[0].sha256 == sha256 else change_set.read(path, sha256)

    if paths := protected_among(change_set.changes, read):
        message = f"Only a person can approve a change to {some(paths)}, which configures an agent."
        raise AxiomError(Code.CONFIRM_DIGEST_MISMATCH, message, paths[0], reason=_PROTECTED)
    if paths := asked_about(store.root, change_set.paths):
        message = f"Only a person can approve a change to {some(paths)}, by the policy's `ask`."
        raise AxiomError(Code.CONFIRM_DIGEST_MISMATCH, message, paths[0], reason=_PROTECTED)
