"""Who has decided, and how a write reports its progress."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from axiom_tui.model import clock
from axiom_tui.model.change import Change, digest_of_changes
from axiom_tui.model.decision import Actor, Decision, DecisionAction
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import DECIDED_EVENTS
from axiom_tui.model.turn import NO_ORIGIN, Origin
from axiom_tui.store.foreign import import_foreign
from axiom_tui.store.git.repo import Checkout, checkout_of
from axiom_tui.store.store import Store

if TYPE_CHECKING:
    from axiom_tui.model.report import CheckReport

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
    origin: Origin = NO_ORIGIN
    checkout: Checkout | None = None
    """The branch and commit to record, where they are not the user's own."""

    def record(self, store: Store, action: DecisionAction, digest: str) -> Decision:
        """Put a decision that writes no file into the log."""
        with self.deciding(store, action, digest) as decision:
            event = DECIDED_EVENTS[action]
            store.operations.add(event, decision.at, digest=digest or None, decision=decision.seq)
        return decision

    @contextmanager
    def deciding(
        self, store: Store, action: DecisionAction, digest: str, changes: list[Change] | None = None
    ) -> Iterator[Decision]:
        """The decision and what the block adds reach the disk together, or not at all."""
        checkout = self.checkout or checkout_of(store.root)
        allowed = changes and digest_of_changes(changes)
        store.database.require_on_disk()
        with store.database.transaction(durable=True):
            import_foreign(store)  # what AXIOM did comes first in the log
            if self.review is not None and not store.reviews.is_open(self.review):
                message = "This plan was decided by someone else a moment ago. See the journal."
                raise AxiomError(Code.CONFLICT, message)
            yield store.decisions.record(
                action,
                digest,
                self.review,
                self.actor,
                checkout,
                clock.now(),
                self.reason,
                self.report,
                allowed or None,
            )
