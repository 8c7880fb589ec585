"""On whose word the engine writes, and how it reports progress."""

from collections.abc import Callable
from dataclasses import dataclass

from axiom_tui.model import clock
from axiom_tui.model.decision import Actor, ChangeSet, Decision, DecisionAction
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.report import CheckReport
from axiom_tui.store.db.decisions import Details
from axiom_tui.store.git.repo import checkout_of
from axiom_tui.store.store import Store

Progress = Callable[[str, int, int], None]
"""Called with what is being done, and how many of how many files."""


def unwatched(activity: str, done: int, total: int) -> None:
    """The progress of a caller that shows none."""


@dataclass(frozen=True)
class WriteContext:
    actor: Actor
    reason: str = ""
    review: int | None = None
    report: CheckReport | None = None
    progress: Progress = unwatched

    def record(
        self,
        store: Store,
        action: DecisionAction,
        digest: str,
        write: ChangeSet | None = None,
        at: str | None = None,
    ) -> Decision:
        """Put the decision on disk, unless its review was decided meanwhile."""
        checkout, details = checkout_of(store.root), Details(self.report, write)
        with store.database.transaction(durable=True):
            if self.review is not None and not store.reviews.is_open(self.review):
                message = "This plan was decided by someone else a moment ago. See the journal."
                raise AxiomError(Code.CONFLICT, message)
            at = at or clock.now()
            return store.decisions.record(
                action, digest, self.review, self.actor, checkout, at, self.reason, details
            )
