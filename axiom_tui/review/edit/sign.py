"""Signing a plan that waits."""

from axiom_tui.engine.signing.envelopes import signatures_after_signing
from axiom_tui.engine.signing.keys import SigningKey
from axiom_tui.engine.write.scanned import prepare_scanned
from axiom_tui.engine.write.sealing import paths_no_plan_can_hold
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wording import some
from axiom_tui.review.edit.amend import renumber
from axiom_tui.review.policy.assessment import require_waiting
from axiom_tui.review.state.plan_state import PlanState, plan_state_of
from axiom_tui.store.store import Store


def sign_plan(
    store: Store, plan: PlanState, key: SigningKey, root_id: str | None, counter: int | None
) -> Bundle:
    """With a `counter` that the plan lacks, what is signed is a new plan that takes its place."""
    if plan.is_work:
        message = (
            "Work that is written already cannot be signed. Undo it and have it proposed as a "
            "plan, or dismiss it to leave the files as they are."
        )
        raise AxiomError(Code.UNSUPPORTED_OP, message)
    require_waiting(plan)
    store.database.require_on_disk()
    bundle = _bundle_of(store, plan)
    if counter is not None and counter != bundle.manifest.counter:
        bundle = plan_state_of(store, renumber(store, plan, counter)).require_bundle()
    with store.database.transaction(durable=True):  # or one of two signers at once would be lost
        envelopes = signatures_after_signing(store.bundles.with_signatures(bundle), key, root_id)
        store.bundles.set_signatures(bundle, envelopes)
    return bundle.model_copy(update={"signatures": envelopes})


def _bundle_of(store: Store, plan: PlanState) -> Bundle:
    if plan.scanned is None:
        return plan.require_bundle()
    bundle = prepare_scanned(store, plan.digest, plan.scanned).bundle
    if bundle is None:
        unfit = some(paths_no_plan_can_hold(plan.scanned.changes)) or "over 2,000 files or 64 MiB"
        message = (
            f"This plan cannot be signed, since no bundle can hold {unfit}. "
            "Leave that out in the app, or reject the plan."
        )
        raise AxiomError(Code.UNSUPPORTED_OP, message)
    return bundle
