"""Taking changes back on request: a rollback, a redo, or an undo that is a plan of its own."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from axiom_tui.engine.write import recovery, restore
from axiom_tui.engine.write.commit import commit
from axiom_tui.engine.write.context import Mandate
from axiom_tui.engine.write.prepare import prepare, tree_moved
from axiom_tui.engine.write.rollback import Undo, plan_undo, roll_back
from axiom_tui.model.change import Change
from axiom_tui.model.digests import hex_of, short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.journal import Journal
from axiom_tui.review.gate.handoff import require_no_handoff, settle_handoffs
from axiom_tui.review.gate.submit import open_review, store_contents
from axiom_tui.review.history.log import Entry, whole_history
from axiom_tui.review.history.writes import rewind_one, rewind_since
from axiom_tui.review.policy.freeze import require_not_frozen
from axiom_tui.review.state.lifecycle import open_occurrence, writing
from axiom_tui.review.state.plan_state import seal_stamp
from axiom_tui.review.state.refs import require_confirmed
from axiom_tui.review.undo.plan import Reversal, Strategy
from axiom_tui.store.store import Store


class Wish(NamedTuple):
    """What is to be taken back, and how."""

    entry: Entry
    strategy: Strategy = "refuse"
    and_later: bool = False


@dataclass(frozen=True)
class RollbackResult:
    digest: str
    confirm_digest: str
    status: Literal["rolled-back", "dry-run", "noop"]
    changes: list[Change] = field(default_factory=list)
    rescued: dict[str, str] = field(default_factory=dict)
    """Where a forced undo left each file that it overwrote."""

    def to_wire(self) -> dict[str, Any]:
        files = [
            {"path": change.path, "status": "restored" if change.after else "deleted"}
            for change in self.changes
        ]
        return {
            "manifestDigest": self.digest,
            "confirmDigest": self.confirm_digest,
            "status": self.status,
            "files": files,
            "rescued": self.rescued,
        }


def undo_of(store: Store, digest: str) -> Undo | None:
    """What a plain rollback would do now. None if the plan is rolled back already."""
    journal = _finished_journal(store, digest)
    return plan_undo(store, journal) if journal.phase == "committed" else None


def _finished_journal(store: Store, digest: str) -> Journal:
    journal = store.journals.load(digest)
    if journal is None:
        message = f"{short(digest)} was never applied, so there is nothing to roll back."
        raise AxiomError(Code.NOT_FOUND, f"{message} `axiom-tui log` shows what was.")
    if journal.unfinished:
        raise recovery.needs_recovery([digest])
    return journal


def latest_entry(store: Store, digest: str, event: str) -> Entry | None:
    """The plan's latest apply, or its latest rollback."""
    _finished_journal(store, digest)
    entries = (each for each in whole_history(store) if each.digest == digest)
    return next((each for each in entries if each.event == event), None)


def reversal_for(store: Store, wish: Wish, history: list[Entry] | None = None) -> Reversal:
    history = history or whole_history(store)
    entry = next((each for each in history if each.key == wish.entry.key), None)
    if entry is None:
        raise AxiomError(Code.NOT_FOUND, f"{wish.entry.name} is no longer in the journal.")
    rewind = rewind_since if wish.and_later else rewind_one
    return Reversal(store, rewind(store, history, entry), wish.strategy)


def take_back(
    store: Store, digest: str, confirmation: str | None, mandate: Mandate
) -> RollbackResult:
    """Roll back a plan's latest apply, unless one of its files was edited since."""
    require_confirmed(digest, confirmation)
    with writing(store, digest, mandate):
        mandate.progress("Checking", 0, 1)
        recovery.require_settled(store)
        entry = latest_entry(store, digest, "applied")
        if entry is None or entry.taken_back:
            return RollbackResult(digest, digest, "noop")
        return _carry_out_locked(store, Wish(entry), confirmation, mandate, shown=None)


def carry_out(
    store: Store,
    wish: Wish,
    confirmation: str | None,
    mandate: Mandate,
    shown: list[Change] | None = None,
) -> RollbackResult:
    """Change every file or none. `shown` is the undo that the person saw."""
    settle_handoffs(store)
    with writing(store, wish.entry.digest or "rollback", mandate):
        mandate.progress("Checking", 0, 1)
        recovery.require_settled(store)
        return _carry_out_locked(store, wish, confirmation, mandate, shown)


def require_as_shown(changes: list[Change], shown: list[Change] | None) -> None:
    if shown is not None and changes != shown:
        moved = sorted({change.path for change in set(changes) ^ set(shown)})
        raise tree_moved(f"{moved[0]} changed after the undo was shown. Look again.", "undo", moved)


def _carry_out_locked(
    store: Store, wish: Wish, confirmation: str | None, mandate: Mandate, shown: list[Change] | None
) -> RollbackResult:
    digest, reversal = wish.entry.digest or "", reversal_for(store, wish)
    if reversal.is_void:
        return RollbackResult(digest, digest, "noop")
    require_no_handoff(store, reversal.tree)
    require_as_shown(reversal.changes, shown)
    reversal.require_possible()
    _require_confirmed(reversal, confirmation)
    if not mandate.actor.is_person and "committed" in reversal.rewind.marks.values():
        require_not_frozen(store)
    rescued = {}
    if reversal.way == "rollback":
        _roll_back(store, reversal, mandate)
    else:
        if wish.strategy == "force":
            overwritten = [each for each in reversal.changes if each.path in reversal.edited]
            rescued = restore.rescue(store, overwritten)
        _commit(store, reversal, mandate)
    with suppress(OSError, AxiomError):  # the undo stands all the same
        _close_divergences(store, reversal)
    confirmed = reversal.bundle.manifest_digest
    return RollbackResult(digest, confirmed, "rolled-back", reversal.changes, rescued)


def _require_confirmed(reversal: Reversal, confirmation: str | None) -> None:
    digest = reversal.bundle.manifest_digest
    if reversal.way != "inverse":
        require_confirmed(digest, confirmation)
    elif hex_of(confirmation or "") != hex_of(digest):
        message = (
            "This undo is a plan of its own, whose digest changes with the files. "
            "Read it with --dry-run, which gives the digest to confirm."
        )
        raise AxiomError(Code.CONFIRM_DIGEST_MISMATCH, message)


def _roll_back(store: Store, reversal: Reversal, mandate: Mandate) -> None:
    undo = undo_of(store, reversal.bundle.manifest_digest)
    if undo is None:
        message = f"The journal of {reversal.first.entry.name} disagrees with the chain."
        raise AxiomError(Code.JOURNAL_CORRUPT, f"{message} Run `axiom-tui verify`.")
    require_as_shown(sorted(undo.changes), reversal.changes)
    roll_back(store, undo, mandate)


def _commit(store: Store, reversal: Reversal, mandate: Mandate) -> None:
    """The ordinary commit, with no checks: nothing stands in the way of old bytes."""
    bundle, inverse = reversal.bundle, reversal.inverse
    digest = bundle.manifest_digest
    if reversal.way == "inverse":
        store_contents(store, reversal.compiled)
    prepared = prepare(store, bundle, reversal.tree, inverse)
    if reversal.way == "inverse":
        review = open_review(store, reversal.compiled, inverse=inverse)
    else:
        review = open_occurrence(store, digest, store.journals.find(digest))
    try:
        result = commit(store, prepared, replace(mandate, review=review.id))
    finally:
        # An undo that failed is asked for anew; it must not linger in the inbox.
        with suppress(AxiomError):
            if store.reviews.is_open(review.id) and not store.decisions.unsettled():
                store.reviews.close(review.id, "dismissed", seal_stamp(store, digest))
    if result.error:
        raise result.error.as_exception()


def _close_divergences(store: Store, reversal: Reversal) -> None:
    """Taking back what a tool wrote in place of a plan settles that plan too."""
    for review in store.reviews.undecided():
        written = review.superseded_by if review.handoff == "diverged" else None
        if written and reversal.rewind.marks.get(written) == "rolled-back":
            store.reviews.close(review.id, "diverged", seal_stamp(store, review.digest), written)
