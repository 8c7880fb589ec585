"""Seal a plan in a real folder, and ask what it raises."""

from axiom_tui.review.preview.preview import preview_of
from axiom_tui.review.signals.collect import signals_of
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.project import Project
from tests.support.projects import sealed


def raised(root, files, **fields):
    bundle = sealed(root, "edit", files, **fields)
    with Project(root) as project:
        plan = plan_state_of(project.store, bundle.manifest_digest)
        return signals_of(preview_of(project.store, plan))


def places(signals):
    return [(signal.kind, signal.path, signal.line) for signal in signals]
