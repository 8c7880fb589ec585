"""Taking changes back on request: a rollback, a redo, or an undo that is a plan of its own."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from axiom_tui.engine.write import recovery, restore
from axiom_tui.engine.write.commit import commit
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.prepare import prepare, tree_moved
from axiom_tui.engine.write.rollback import Undo, plan_undo, roll_back
from axiom_tui.model.change import Change
from axiom_tui.model.digests import hex_of, short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.journal import Journal
from axiom_tui.review.gate.handoff import reconcile_handoffs, require_no_handoff
from axiom_tui.review.gate.submit import open_review, store_contents
from axiom_tui.review.history.log import Entry, whole_history
from axiom_tui.review.history.writes import range_of_one, range_since
from axiom_tui.review.policy.freeze import require_not_frozen
from axiom_tui.review.state.lifecycle import start_review, writing
from axiom_tui.review.state.plan_state import seal_stamp
from axiom_tui.review.state.refs import require_confirmed
from axiom_tui.review.undo.plan import Strategy, UndoPlan
from axiom_tui.store.store import Store


class UndoRequest(NamedTuple):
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


def undo_plan_for(
    store: Store, request: UndoRequest, history: list[Entry] | None = None
) -> UndoPlan:
    history = history or whole_history(store)
    entry = next((each for each in history if each.key == request.entry.key), None)
    if entry is None:
        raise AxiomError(Code.NOT_FOUND, f"{request.entry.name} is no longer in the journal.")
    undo_range = range_since if request.and_later else range_of_one
    return UndoPlan(store, undo_range(store, history, entry), request.strategy)


def take_back(
    store: Store, digest: str, confirmation: str | None, context: WriteContext
) -> RollbackResult:
    """Roll back a plan's latest apply, unless one of its files was edited since."""
    require_confirmed(digest, confirmation)
    with writing(store, digest, context):
        context.progress("Checking", 0, 1)
        recovery.require_recovered(store)
        entry = latest_entry(store, digest, "applied")
        if entry is None or entry.taken_back:
            return RollbackResult(digest, digest, "noop")
        return _carry_out_locked(store, UndoRequest(entry), confirmation, context, shown=None)


def carry_out(
    store: Store,
    request: UndoRequest,
    confirmation: str | None,
    context: WriteContext,
    shown: list[Change] | None = None,
) -> RollbackResult:
    """Change every file or none. `shown` is the undo that the person saw."""
    reconcile_handoffs(store)
    with writing(store, request.entry.digest or "rollback", context):
        context.progress("Checking", 0, 1)
        recovery.require_recovered(store)
        return _carry_out_locked(store, request, confirmation, context, shown)


def require_as_shown(changes: list[Change], shown: list[Change] | None) -> None:
    if shown is not None and changes != shown:
        moved = sorted({change.path for change in set(changes) ^ set(shown)})
        raise tree_moved(f"{moved[0]} changed after the undo was shown. Look again.", "undo", moved)


def _carry_out_locked(
    store: Store,
    request: UndoRequest,
    confirmation: str | None,
    context: WriteContext,
    shown: list[Change] | None,
) -> RollbackResult:
    digest, undo_plan = request.entry.digest or "", undo_plan_for(store, request)
    if undo_plan.is_void:
        return RollbackResult(digest, digest, "noop")
    require_no_handoff(store, undo_plan.tree)
    require_as_shown(undo_plan.changes, shown)
    undo_plan.require_possible()
    _require_confirmed(undo_plan, confirmation)
    if not context.actor.is_person and "committed" in undo_plan.undo_range.phases.values():
        require_not_frozen(store)
    rescued = {}
    if undo_plan.method == "rollback":
        _roll_back(store, undo_plan, context)
    else:
        if request.strategy == "force":
            overwritten = [each for each in undo_plan.changes if each.path in undo_plan.edited]
            rescued = restore.rescue(store, overwritten)
        _commit(store, undo_plan, context)
    with suppress(OSError, AxiomError):  # the undo stands all the same
        _close_divergences(store, undo_plan)
    confirmed = undo_plan.bundle.manifest_digest
    return RollbackResult(digest, confirmed, "rolled-back", undo_plan.changes, rescued)


def _require_confirmed(undo_plan: UndoPlan, confirmation: str | None) -> None:
    digest = undo_plan.bundle.manifest_digest
    if undo_plan.method != "inverse":
        require_confirmed(digest, confirmation)
    elif hex_of(confirmation or "") != hex_of(digest):
        message = (
            "This undo is a plan of its own, whose digest changes with the files. "
            "Read it with --dry-run, which gives the digest to confirm."
        )
        raise AxiomError(Code.CONFIRM_DIGEST_MISMATCH, message)


def _roll_back(store: Store, undo_plan: UndoPlan, context: WriteContext) -> None:
    undo = undo_of(store, undo_plan.bundle.manifest_digest)
    if undo is None:
        message = f"The journal of {undo_plan.first.entry.name} disagrees with the chain."
        raise AxiomError(Code.JOURNAL_CORRUPT, f"{message} Run `axiom-tui verify`.")
    require_as_shown(sorted(undo.changes), undo_plan.changes)
    roll_back(store, undo, context)


def _commit(store: Store, undo_plan: UndoPlan, context: WriteContext) -> None:
    """The ordinary commit, with no checks: nothing stands in the way of old bytes."""
    bundle, inverse = undo_plan.bundle, undo_plan.inverse
    digest = bundle.manifest_digest
    if undo_plan.method == "inverse":
        store_contents(store, undo_plan.compiled)
    prepared = prepare(store, bundle, undo_plan.tree, inverse)
    if undo_plan.method == "inverse":
        review = open_review(store, undo_plan.compiled, inverse=inverse)
    else:
        review = start_review(store, digest, store.journals.find(digest))
    try:
        result = commit(store, prepared, replace(context, review=review.id))
    finally:
        # An undo that failed is asked for anew; it must not linger in the inbox.
        with suppress(AxiomError):
            if store.reviews.is_open(review.id) and not store.decisions.without_outcome():
                store.reviews.close(review.id, "dismissed", seal_stamp(store, digest))
    if result.error:
        raise result.error.as_exception()


def _close_divergences(store: Store, undo_plan: UndoPlan) -> None:
    """Taking back what a tool wrote in place of a plan resolves that plan too."""
    for review in store.reviews.undecided():
        written = review.superseded_by if review.handoff == "diverged" else None
        if written and undo_plan.undo_range.phases.get(written) == "rolled-back":
            store.reviews.close(review.id, "diverged", seal_stamp(store, review.digest), written)
