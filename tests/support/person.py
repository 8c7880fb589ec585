"""What a person does from another process, through the functions that the app calls."""

from axiom_tui.engine.write.context import WriteContext
from axiom_tui.model.decision import Actor
from axiom_tui.review.gate import approve, reject
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.project import Project
from axiom_tui.review.undo import apply

PERSON = Actor("Ada", "tui")


def approves(root, digest):
    with Project(root) as project:
        bundle = project.store.bundles.load(digest)
        result = approve.approve(project, bundle, digest, WriteContext(PERSON))
    assert result.status == "applied", result.error


def rejects(root, digest, reason):
    with Project(root) as project:
        reject.reject(project.store, plan_state_of(project.store, digest), PERSON, reason)


def rolls_back(root, digest):
    with Project(root) as project:
        apply.take_back(project.store, digest, WriteContext(PERSON))


def sees(root, digest):
    with Project(root) as project:
        return plan_state_of(project.store, digest)


def decisions(root):
    with Project(root) as project:
        return [(each.action, *each.actor) for each in project.store.decisions.all()]
