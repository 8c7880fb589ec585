import io
import json
import sys
import tempfile

import pytest

from axiom_tui.cli.main import run
from tests.support.cli import Answer


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Where fixtures are made. No test may leave one behind."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield folder
    assert list(folder.iterdir()) == []


@pytest.fixture
def evaluate(capsys, monkeypatch):
    def call(*arguments, stdin=b""):
        data = stdin if isinstance(stdin, bytes) else json.dumps(stdin).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return Answer(run(["eval", *arguments]), *capsys.readouterr())

    return call
