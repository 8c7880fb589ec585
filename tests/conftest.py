import gc
import os
import uuid

import pytest
from hypothesis import HealthCheck, settings

from tests.support.projects import copy_recorded

pytest_plugins = ["tests.support.fixtures"]

_AGENT_HOMES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Walking all that was imported, again and again, would take much of the run."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True, scope="session")
def _no_policy_of_the_machine(tmp_path_factory):
    """For the fixtures that outlive a test, and so are made before it has a home."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.setenv("AXIOM_ORG_POLICY", str(home / "organisation" / "axiom.json"))
        yield


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    """Keep the developer's configuration, git identity and colour settings out of every test."""
    home = tmp_path_factory.getbasetemp() / "homes" / uuid.uuid4().hex
    home.mkdir(parents=True)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "config"))
    monkeypatch.setenv("XDG_STATE_HOME", str(home / "state"))
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    monkeypatch.setenv("AXIOM_ORG_POLICY", str(home / "organisation" / "axiom.json"))
    for name in ("NO_COLOR", "FORCE_COLOR", "AXIOM_APPLY", "AXIOM_TUI_WORKSPACE", *_AGENT_HOMES):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "")  # or every child compiles the package anew
    previous = os.umask(0o022)
    yield
    os.umask(previous)


@pytest.fixture
def root(tmp_path):
    """An empty project folder."""
    folder = tmp_path / "project"
    folder.mkdir()
    return folder


@pytest.fixture
def busy(tmp_path):
    """A root after five of AXIOM's applies and one rollback, with six plans waiting."""
    return copy_recorded("busy", tmp_path / "busy")


@pytest.fixture
def crashed(tmp_path):
    """A root that AXIOM left in the middle of a commit."""
    return copy_recorded("crashed", tmp_path / "crashed")
