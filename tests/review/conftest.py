import pytest

from axiom_tui.review.state.project import Workspace


@pytest.fixture
def workspace(root):
    with Workspace(root) as opened:
        yield opened


@pytest.fixture
def store(workspace):
    return workspace.store
