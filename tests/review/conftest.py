import pytest

from axiom_tui.review.state.project import Project


@pytest.fixture
def project(root):
    with Project(root) as opened:
        yield opened


@pytest.fixture
def store(project):
    return project.store
