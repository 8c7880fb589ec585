"""An edit that could not be predicted: it is written first, and put back unless it is approved."""

from contextlib import suppress

from axiom_tui.engine.compile.compiler import Compiled
from axiom_tui.engine.compile.draft import compile_draft, draft_of
from axiom_tui.engine.write.change_set import ChangeSet
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.sealing import as_plan_files
from axiom_tui.model.decision import Actor
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.wording import describe_edit
from axiom_tui.review.gate.submit import put_up_for_review
from axiom_tui.review.gate.transaction import transaction
from axiom_tui.review.state.hand_on import hand_on
from axiom_tui.review.state.work import Work, unreviewed_writes
from axiom_tui.review.undo.plan import UndoPlan
from axiom_tui.review.undo.targets import Targets
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.store import Store


def put_back(store: Store, name: str, actor: Actor, reason: str = "") -> None:
    """If that fails, as when someone has edited the same lines, the edit is unreviewed work."""
    context = WriteContext(actor, reason)
    with transaction(store, context, "put back") as gate:
        writes = unreviewed_writes(store).get(name, [])
        if not writes:
            return
        try:
            gate.restore(UndoPlan(store, Targets(writes[::-1]), "merge").change_set)
        except (AxiomError, OSError):
            store.operations.set_review_state(writes, "unreviewed")
            raise


def resubmit(store: Store, work: Work, request: str) -> Review | None:
    """Let an edit that was put back wait as a plan. None if no plan can hold it."""
    compiled = _as_a_plan(work)
    if compiled is None:
        return None
    review = put_up_for_review(store, compiled, work.agent, work.session, request)
    if held := store.reviews.undecided_of_work(work.name):
        hand_on(store, held, review)
    return review


def _as_a_plan(work: Work) -> Compiled | None:
    change_set = ChangeSet(work.digest, work.changes, work.net.read)
    words = describe_edit({path: (bool(old), bool(new)) for path, old, new in work.changes})
    with suppress(AxiomError):
        if files := as_plan_files(change_set):
            return compile_draft(draft_of(*words, files, change_set.tree))
    return None
