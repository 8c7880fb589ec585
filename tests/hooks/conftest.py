import pytest

from axiom_tui.review.state.project import Project
from axiom_tui.store.presence import Presence
from tests.cli.conftest import cli
from tests.hooks.agents import PATIENCE_SECONDS, Hook

__all__ = ["cli"]


@pytest.fixture
def hook():
    """Start the hook on a payload. None outlives its test."""
    started = []

    def start(sent, *options, deadline=PATIENCE_SECONDS, **more):
        started.append(Hook(sent, "--deadline", deadline, *options, **more))
        return started[-1]

    yield start
    for each in started:
        each.close()


@pytest.fixture
def project(root):
    """A root with a store, and no app."""
    with Project(root) as project:
        project.store.database.require_on_disk()
    return root


@pytest.fixture
def watched(project):
    """A root that shows the sign of an open app, while the test does the deciding."""
    with Project(project) as opened, Presence(opened.store.tree):
        yield project
