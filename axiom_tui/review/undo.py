"""Taking a change back: a rollback on request, or recovery after a crash."""

from dataclasses import dataclass
from typing import Any, Literal

from axiom_tui.engine import recovery
from axiom_tui.engine.mandate import Mandate
from axiom_tui.engine.past import bundle_behind
from axiom_tui.engine.prepare import tree_moved
from axiom_tui.engine.recovery import Recovered
from axiom_tui.engine.rollback import Undo, plan_undo, roll_back
from axiom_tui.model.change import Change
from axiom_tui.model.digests import short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.review.refs import require_confirmed
from axiom_tui.review.writing import writing
from axiom_tui.store import layout
from axiom_tui.store.litter import sweep
from axiom_tui.store.store import Store


@dataclass(frozen=True)
class RollbackResult:
    digest: str
    status: Literal["rolled-back", "dry-run", "noop"]
    changes: list[Change]

    def to_wire(self) -> dict[str, Any]:
        files = [
            {"path": change.path, "status": "restored" if change.after else "deleted"}
            for change in self.changes
        ]
        return {
            "manifestDigest": self.digest,
            "confirmDigest": self.digest,
            "status": self.status,
            "files": files,
        }


def undo_of(store: Store, digest: str) -> Undo | None:
    """What a rollback would do now. None if the plan is rolled back already."""
    journal = store.journals.load(digest)
    if journal is None:
        message = f"{short(digest)} was never applied, so there is nothing to roll back."
        raise AxiomError(Code.NOT_FOUND, f"{message} `axiom-tui log` shows what was.")
    if journal.unfinished:
        raise recovery.needs_recovery([digest])
    return plan_undo(store, journal) if journal.phase == "committed" else None


def take_back(
    store: Store,
    digest: str,
    confirmation: str | None,
    mandate: Mandate,
    shown: list[Change] | None = None,
) -> RollbackResult:
    """Roll back every file or none. `shown` is the undo that the person saw."""
    require_confirmed(digest, confirmation)
    with writing(store, digest, mandate):
        mandate.progress("Checking", 0, 1)
        recovery.require_settled(store)
        undo = undo_of(store, digest)
        if undo is None:
            return RollbackResult(digest, "noop", [])
        undo.require_possible(store)
        _require_as_shown(undo.changes, shown)
        roll_back(store, undo, mandate)
    return RollbackResult(digest, "rolled-back", undo.changes)


def recover(
    store: Store, mandate: Mandate, only: str | None = None, shown: list[Change] | None = None
) -> list[Recovered]:
    """Undo every interrupted write, or only that of one digest, whose undo was `shown`.

    Without `only`, a journal that cannot be trusted is passed over: `unrecoverable` names those.
    """
    if not store.tree.exists(layout.JOURNALS):
        return []
    recovered = []
    with writing(store, only or "recover", mandate):
        mandate.progress("Checking", 0, 1)
        for digest in [only] if only else sorted(store.journals.listing()):
            journal = store.journals.find(digest)
            if journal and journal.unfinished and (only or not _fault_of(store, digest)):
                interruption = recovery.examine(store, journal)
                _require_as_shown(interruption.changes, shown)
                recovered.append(recovery.recover(store, interruption, mandate))
        sweep(store.tree)
        recovery.settle(store)
    return recovered


def unrecoverable(store: Store) -> dict[str, AxiomError]:
    """The writes that never ended and whose journals are corrupt, each with its fault."""
    faults = {digest: _fault_of(store, digest) for digest in sorted(store.journals.listing())}
    return {digest: fault for digest, fault in faults.items() if fault}


def _fault_of(store: Store, digest: str) -> AxiomError | None:
    try:
        journal = store.journals.load(digest)
    except AxiomError as error:
        return error if digest in store.journals.in_flight() else None
    try:
        if journal and journal.unfinished:
            bundle_behind(store, journal)
    except AxiomError as error:
        return error
    return None


def _require_as_shown(changes: list[Change], shown: list[Change] | None) -> None:
    if shown is not None and changes != shown:
        moved = sorted({change.path for change in set(changes) ^ set(shown)})
        raise tree_moved(f"{moved[0]} changed after the undo was shown. Look again.", "undo", moved)
