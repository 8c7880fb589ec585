import io
import sys
import tempfile
from pathlib import Path

import pytest

from axiom_tui.cli.main import run
from tests.cli.running import Answer
from tests.support.projects import copy_recorded


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run a verb on a root in this process, with no terminal."""

    def call(root, *arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        code = run(["--root", str(root), *map(str, arguments)])
        return Answer(code, *capsys.readouterr())

    return call


@pytest.fixture
def read_only_busy():
    """Not under `tmp_path`, which only its owner can enter."""
    with tempfile.TemporaryDirectory() as folder:
        root = copy_recorded("busy", Path(folder, "busy"))
        for path in [*root.rglob("*"), root, root.parent]:
            path.chmod(0o555 if path.is_dir() else 0o444)
        yield root
