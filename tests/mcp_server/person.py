"""What a person does from another process, through the functions that the app calls."""

from axiom_tui.engine.mandate import Mandate
from axiom_tui.model.decision import Actor
from axiom_tui.review import approval, refusal, undo
from axiom_tui.review.standing import standing_of
from axiom_tui.review.workspace import Workspace

PERSON = Actor("Ada", "tui")


def approves(root, digest):
    with Workspace(root) as workspace:
        bundle = workspace.store.bundles.load(digest)
        result = approval.approve(workspace, bundle, digest, Mandate(PERSON))
    assert result.status == "applied", result.error


def rejects(root, digest, reason):
    with Workspace(root) as workspace:
        refusal.reject(workspace.store, standing_of(workspace.store, digest), PERSON, reason)


def rolls_back(root, digest):
    with Workspace(root) as workspace:
        undo.take_back(workspace.store, digest, digest, Mandate(PERSON))


def sees(root, digest):
    with Workspace(root) as workspace:
        return standing_of(workspace.store, digest)


def decisions(root):
    with Workspace(root) as workspace:
        return [(each.action, *each.actor) for each in workspace.store.decisions.all()]
