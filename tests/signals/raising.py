"""Seal a plan in a real folder, and ask what it raises."""

from axiom_tui.review.preview.preview import preview_of
from axiom_tui.review.signals.collect import signals_of
from axiom_tui.review.state.plan_state import standing_of
from axiom_tui.review.state.project import Workspace
from tests.support.projects import sealed


def raised(root, files, **fields):
    bundle = sealed(root, "edit", files, **fields)
    with Workspace(root) as workspace:
        plan = standing_of(workspace.store, bundle.manifest_digest)
        return signals_of(preview_of(workspace.store, plan))


def places(signals):
    return [(signal.kind, signal.path, signal.line) for signal in signals]
