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

    def require(self) -> None:
        if importlib.util.find_spec(self.module) is None:
            importlib.invalidate_caches()  # so that a running app sees it once it is there
            message = (
                f"It needs the extra `{self.extra}`, which is not installed. "
                f"Install it with: {install_command(self.requirement)}"
            )
            raise AxiomError(Code.PROVIDER_FAILED, message)


CEL = Library("cel", "cel_expr_python", "cel-expr-python~=0.1.4")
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
