"""The one way to the project's files: lock, recovery, freeze, protected files, checks, record."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from axiom_tui.engine.write.change_set import ChangeSet
from axiom_tui.engine.write.commit import commit
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.recovery import require_recovered
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Operation
from axiom_tui.model.report import CheckReport
from axiom_tui.model.wording import some
from axiom_tui.review.gate.handoff import hand_over, require_no_handoff
from axiom_tui.review.policy.assessment import require_pass
from axiom_tui.review.policy.freeze import require_not_frozen
from axiom_tui.review.policy.waivers import check
from axiom_tui.review.signals.protected_paths import protected_among
from axiom_tui.review.state.lifecycle import writing
from axiom_tui.review.state.project import Project
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.sessions import set_outbox_flag
from axiom_tui.store.store import Store

_PROTECTED = "protected"


class Approval(NamedTuple):
    """What a plan brings to the gate, and an undo that a person asks for does not."""

    project: Project
    """Its checks are the ones that run."""
    review: Callable[[], Review]
    """Opens the review, once nothing stands in the way."""


@dataclass(frozen=True)
class Transaction:
    store: Store
    context: WriteContext

    def write(self, change_set: ChangeSet, approval: Approval | None = None) -> Operation | None:
        """Every change or none. None if the agent's own tool is to do the writing."""
        store, context = self.store, self.context
        require_no_handoff(store, change_set.paths, change_set.digest)
        require_not_frozen(store, change_set.undo, context.actor.is_person)
        if context.actor.via == "auto":
            _require_unprotected(store, change_set)
        if approval is None:
            return commit(store, change_set, context)
        report = run_checks(approval.project, change_set)
        # A plan that is refused before it was ever stored leaves no trace.
        is_kept = report and (
            report.verdict == "pass" or store.bundles.is_stored(change_set.digest)
        )
        if report and is_kept and change_set.bundle:
            store.bundles.save_report(change_set.bundle, report)
        require_pass(report)
        review = approval.review()
        context = replace(context, review=review.id, report=report)
        if hand_over(store, change_set, review, context):
            return None
        operation = commit(store, change_set, context)
        set_outbox_flag(store.data, review.session)
        return operation


@contextmanager
def transaction(
    store: Store, context: WriteContext, purpose: str, paths: Sequence[str] = ()
) -> Iterator[Transaction]:
    """Inside, the lock is held and no write is half done: work out the changes there."""
    with writing(store, purpose, context, paths):
        context.progress("Checking", 0, 1)
        require_recovered(store)
        yield Transaction(store, context)


def run_checks(project: Project, change_set: ChangeSet) -> CheckReport | None:
    """On the very bytes that it holds. Nothing stands in the way of an undo's old bytes."""
    if change_set.undo or change_set.bundle is None:
        return None
    contents = {
        path: change_set.content(path, after) for path, _, after in change_set.changes if after
    }
    return check(project, change_set.bundle, contents, change_set.tree)


def needs_a_person(error: AxiomError) -> bool:
    """Whether the write was refused only because nobody was there to approve it."""
    return error.details.get("reason") == _PROTECTED


def _require_unprotected(store: Store, change_set: ChangeSet) -> None:
    if paths := protected_among(change_set, store.tree):
        message = f"Only a person can approve a change to {some(paths)}, which configures an agent."
        raise AxiomError(Code.CONFIRM_DIGEST_MISMATCH, message, paths[0], reason=_PROTECTED)
