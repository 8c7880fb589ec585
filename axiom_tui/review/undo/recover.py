"""Recovery after a crash."""

from axiom_tui.engine.write import recovery
from axiom_tui.engine.write.branch import BRANCH_NOTE
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.past import bundle_behind
from axiom_tui.engine.write.recovery import Recovered
from axiom_tui.model.change import Change
from axiom_tui.model.errors import AxiomError
from axiom_tui.review.state.lifecycle import writing
from axiom_tui.review.undo.apply import require_as_shown
from axiom_tui.store import layout
from axiom_tui.store.foreign import import_foreign
from axiom_tui.store.store import Store
from axiom_tui.store.tempfiles import sweep


def recover(
    store: Store, context: WriteContext, only: str | None = None, shown: list[Change] | None = None
) -> list[Recovered]:
    """Undo every interrupted write, or only that of one digest, whose undo was `shown`.

    Without `only`, a journal that cannot be trusted is passed over: `unrecoverable` names those.
    """
    is_unsettled = store.operations.under_way("writing") or store.operations.unexported()
    has_records = store.tree.exists(layout.JOURNALS) or store.data.stat_key(BRANCH_NOTE)
    if not is_unsettled and not has_records:
        return []
    recovered = []
    with writing(store, only or "recover", context):
        context.progress("Checking", 0, 1)
        import_foreign(store)
        for digest in [only] if only else _unsettled(store):
            if interruption := recovery.examine(store, digest):
                require_as_shown(interruption.changes, shown)
                recovered.append(recovery.recover(store, interruption, context))
        sweep(store.data)
        recovery.finish_interrupted(store)
    return recovered


def _unsettled(store: Store) -> list[str]:
    ours = store.operations.digests_being_written()
    journals = filter(None, map(store.journals.find, store.journals.listing()))
    others = {journal.manifest_digest for journal in journals if journal.unfinished}
    return sorted(ours | {digest for digest in others if not _error_of(store, digest)})


def unrecoverable(store: Store) -> dict[str, AxiomError]:
    """The writes that never ended and whose journals are corrupt, each with its fault."""
    errors = {digest: _error_of(store, digest) for digest in sorted(store.journals.listing())}
    return {digest: error for digest, error in errors.items() if error}


def _error_of(store: Store, digest: str) -> AxiomError | None:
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
