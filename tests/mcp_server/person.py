"""What a person does from another process, through the functions that the app calls."""

from axiom_tui.engine.write.context import Mandate
from axiom_tui.model.decision import Actor
from axiom_tui.review.gate import approve, reject
from axiom_tui.review.state.plan_state import standing_of
from axiom_tui.review.state.project import Workspace
from axiom_tui.review.undo import apply

PERSON = Actor("Ada", "tui")


def approves(root, digest):
    with Workspace(root) as workspace:
        bundle = workspace.store.bundles.load(digest)
        result = approve.approve(workspace, bundle, digest, Mandate(PERSON))
    assert result.status == "applied", result.error


def rejects(root, digest, reason):
    with Workspace(root) as workspace:
        reject.reject(workspace.store, standing_of(workspace.store, digest), PERSON, reason)


def rolls_back(root, digest):
    with Workspace(root) as workspace:
        apply.take_back(workspace.store, digest, digest, Mandate(PERSON))


def sees(root, digest):
    with Workspace(root) as workspace:
        return standing_of(workspace.store, digest)


def decisions(root):
    with Workspace(root) as workspace:
        return [(each.action, *each.actor) for each in workspace.store.decisions.all()]
