"""The optional libraries, and the command that adds one to this installation."""

import importlib
import importlib.util
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from axiom_tui.model.errors import AxiomError, Code


class Library(NamedTuple):
    extra: str
    module: str
    requirement: str
    # The last Python with a build, for a library that cannot be installed from its source.
    last_python: tuple[int, int] | None = None

    def require(self) -> None:
        if importlib.util.find_spec(self.module) is None:
            importlib.invalidate_caches()  # so that a running app sees it once it is there
            message = f"It needs the extra `{self.extra}`, which is not installed. {self._advice()}"
            raise AxiomError(Code.PROVIDER_FAILED, message)

    def _advice(self) -> str:
        if self.last_python is None or sys.version_info[:2] <= self.last_python:
            return f"Install it with: {install_command(self.requirement)}"
        version = ".".join(map(str, self.last_python))
        return (
            f"Its library needs Python {version} or older. Install axiom-tui again from its "
            f"clone, as with: uv tool install --force --python {version} '.[cel,cedar]'"
        )


CEL = Library("cel", "cel_expr_python", "cel-expr-python~=0.1.4", last_python=(3, 14))
CEDAR = Library("cedar", "cedarpy", "cedarpy~=4.12")


def install_command(requirement: str) -> str:
    """It names the library and never this project, whose name on PyPI anyone could take."""
    environment = Path(sys.prefix)
    if (environment / "pipx_metadata.json").exists():
        words = ["pipx", "inject", environment.name, requirement]
    elif importlib.util.find_spec("pip"):
        words = [sys.executable, "-m", "pip", "install", requirement]
    else:  # uv makes environments without pip
        words = ["uv", "pip", "install", "--python", sys.executable, requirement]
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
