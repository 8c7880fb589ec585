"""Fixtures that several folders share. `tests/conftest.py` loads them."""

import io
import sys

import pytest

from axiom_tui.cli.main import run
from axiom_tui.review.state.project import Project
from axiom_tui.store.presence import Presence
from tests.support.cli import Answer
from tests.support.hook_payloads import PATIENCE_SECONDS, Hook


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run a command on a root in this process, with no terminal."""

    def call(root, *arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        code = run(["--root", str(root), *map(str, arguments)])
        return Answer(code, *capsys.readouterr())

    return call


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
def unwatched(root):
    """A root with a store, and no app."""
    with Project(root) as project:
        project.store.database.require_on_disk()
    return root


@pytest.fixture
def watched(unwatched):
    """A root that shows the sign of an open app, while the test does the deciding."""
    with Project(unwatched) as project, Presence(project.store.data):
        yield unwatched


@pytest.fixture
def editor(tmp_path, monkeypatch):
    """Make $EDITOR a program that saves what an expression makes of the file's `text`."""

    def use(expression, code=0):
        script = tmp_path / "my editor.py"
        script.write_text(
            "import pathlib, sys\n"
            "file = pathlib.Path(sys.argv[-1])\n"
            "text = file.read_text()\n"
            f"file.write_text({expression})\n"
            f"sys.exit({code})\n"
        )
        monkeypatch.delenv("VISUAL", raising=False)
        monkeypatch.setenv("EDITOR", f"'{sys.executable}' '{script}'")

    return use
