"""Short forms of what a reviewer does."""

from axiom_tui.engine.write.context import WriteContext, unwatched
from axiom_tui.model.decision import Actor
from axiom_tui.review.batch.combine import combine
from axiom_tui.review.decide import approve_together
from axiom_tui.review.gate import reject
from axiom_tui.review.gate.approve import approve
from axiom_tui.review.state.plan_state import PlanState, plan_state_of
from axiom_tui.review.undo.apply import take_back

ADA = Actor("Ada", "tui")


def plan(store, bundle):
    return plan_state_of(store, bundle.manifest_digest)


def state(store, bundle):
    return plan(store, bundle).state


def approving(project, bundle, shown=None, progress=unwatched):
    context = WriteContext(ADA, progress=progress)
    return approve(project, bundle, bundle.manifest_digest, context, shown)


def rejecting(store, bundle):
    return reject.reject(store, plan(store, bundle), ADA, "Not like this.")


def rolling_back(store, bundle):
    return take_back(store, bundle.manifest_digest, WriteContext(ADA))


def batch_of(project, *entries):
    """Of bundles and of entries of the inbox."""
    plans = [each if isinstance(each, PlanState) else plan(project.store, each) for each in entries]
    return combine(project, plans)


def approving_together(project, batch, progress=unwatched):
    approve_together(project, batch, batch.digest, WriteContext(ADA, progress=progress))
