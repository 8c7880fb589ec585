import tempfile
from pathlib import Path

import pytest

from tests.support.projects import copy_recorded


@pytest.fixture
def read_only_busy():
    """Not under `tmp_path`, which only its owner can enter."""
    with tempfile.TemporaryDirectory() as folder:
        root = copy_recorded("busy", Path(folder, "busy"))
        for path in [*root.rglob("*"), root, root.parent]:
            path.chmod(0o555 if path.is_dir() else 0o444)
        yield root
