import sys

import pytest

from tests.cli.conftest import cli
from tests.hooks.conftest import hook, project, watched

__all__ = ["cli", "hook", "project", "watched"]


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
