import os
import sysconfig

import pygit2
import pytest


@pytest.fixture
def repo(root):
    pygit2.init_repository(root)
    return root


@pytest.fixture(autouse=True)
def bin_folder(tmp_path, monkeypatch):
    """The only folder on PATH, empty at first."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))
    return folder


@pytest.fixture
def on_path(bin_folder):
    """As after `pipx install`."""
    script = os.path.join(sysconfig.get_path("scripts"), "axiom-tui")
    (bin_folder / "axiom-tui").symlink_to(script)
