"""The freeze: our gate applies nothing until a person lifts it. Taking back still works."""

from axiom_tui.engine.write.context import WriteContext
from axiom_tui.model.decision import NO_PLAN, Actor, Decision
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Undo
from axiom_tui.review.state.lifecycle import writing
from axiom_tui.store.store import Store


def freeze(store: Store, context: WriteContext) -> Decision:
    """When this returns, an apply that was under way has ended, and no other will begin."""
    if not context.reason.strip():
        raise AxiomError(Code.USAGE, "A freeze needs a reason, which agents will read.")
    store.database.require_on_disk()
    decision = context.record(store, "freeze", NO_PLAN)  # first: it must not queue behind applies
    try:
        with writing(store, "freeze", context):
            return decision
    except AxiomError as error:
        message = f"The gate is frozen, but a write that began before may still land. {error}"
        raise AxiomError(error.code, message) from error


def lift_freeze(store: Store, actor: Actor, reason: str = "") -> Decision:
    if not actor.is_person:
        message = "Only a person can lift a freeze. Ask your user."
        raise AxiomError(Code.LOCKED, message, reason="frozen")
    with store.database.transaction(durable=True):
        if store.decisions.freeze() is None:
            raise AxiomError(Code.CONFLICT, "The gate is not frozen.")
        return WriteContext(actor, reason).record(store, "thaw", NO_PLAN)


def require_not_frozen(store: Store, undo: Undo | None = None, by_a_person: bool = False) -> None:
    """An undo passes. If it brings a plan back, it passes only when a person asks for it."""
    passes = undo is not None and (by_a_person or not undo.puts_back)
    if not passes and (decision := store.decisions.freeze()):
        raise frozen_by(decision)


def frozen_by(decision: Decision) -> AxiomError:
    message = (
        f"The gate is frozen by {decision.actor.name}: “{decision.reason}”. "
        "Nothing is applied until a person lifts the freeze."
    )
    return AxiomError(Code.LOCKED, message, reason="frozen")
