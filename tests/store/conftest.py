from contextlib import closing

import pytest

from axiom_tui.store.store import Store


@pytest.fixture
def store(root):
    with closing(Store(root)) as opened:
        yield opened


@pytest.fixture
def tree(store):
    return store.tree
