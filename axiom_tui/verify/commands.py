"""The verify command that the user has confirmed for a project.

It is kept in the user's own folder: nothing in a project, and so no plan, can set it.
"""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

from axiom_tui.model.digests import fingerprint

_USUAL = [
    ("Makefile", b"\ntest:", "make test"),
    ("package.json", b'"test"', "npm test"),
    ("Cargo.toml", b"", "cargo test"),
    ("go.mod", b"", "go test ./..."),
    (".venv/bin/pytest", b"", ".venv/bin/pytest"),
    ("uv.lock", b"", "uv run pytest"),
    ("pyproject.toml", b"", "python3 -m pytest"),
    ("tests/__init__.py", b"", "python3 -m unittest"),
]


def confirmed_command(root: Path) -> str | None:
    with suppress(FileNotFoundError):
        return os.fsdecode(_file_for(root).read_bytes()) or None
    return None


def confirm_command(root: Path, command: str) -> None:
    _file_for(root).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    _file_for(root).write_bytes(os.fsencode(command))


def suggested_command(root: Path) -> str:
    """Only to be offered. It goes by the tree as it is, and is one of a fixed few."""
    for name, sign, command in _USUAL:
        is_installed = command == name or shutil.which(command.split()[0])
        with suppress(OSError):
            if (
                is_installed
                and (root / name).is_file()
                and sign in b"\n" + (root / name).read_bytes()
            ):
                return command
    return ""


def _file_for(root: Path) -> Path:
    return user_state_path("axiom-tui", appauthor=False) / "verify" / fingerprint(str(root))
