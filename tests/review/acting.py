"""Short forms of what a reviewer does."""

from axiom_tui.engine.write.context import Mandate, unwatched
from axiom_tui.model.decision import Actor
from axiom_tui.review.gate import reject
from axiom_tui.review.gate.approve import approve
from axiom_tui.review.state.plan_state import standing_of
from axiom_tui.review.undo.apply import take_back

ADA = Actor("Ada", "tui")


def standing(store, bundle):
    return standing_of(store, bundle.manifest_digest)


def state(store, bundle):
    return standing(store, bundle).state


def approving(workspace, bundle, shown=None, progress=unwatched):
    mandate = Mandate(ADA, progress=progress)
    return approve(workspace, bundle, bundle.manifest_digest, mandate, shown)


def rejecting(store, bundle):
    return reject.reject(store, standing(store, bundle), ADA, "Not like this.")


def rolling_back(store, bundle):
    return take_back(store, bundle.manifest_digest, bundle.manifest_digest, Mandate(ADA))
