"""Which file an agent's path really names, and whether an agent may edit it."""

import os
from pathlib import Path

from axiom_tui.agents.setup.user_files import path_of
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.review.signals.protected_paths import AGENT_CONFIGURATION, configures_an_agent
from axiom_tui.store import layout
from axiom_tui.worktree.coverage import is_project_entry


class Targets:
    """Turns an agent's paths into the project's, and remembers on which side of it they fell."""

    def __init__(self, root: Path, cwd: Path) -> None:
        self._root = root
        self._cwd = cwd
        self.inside: list[str] = []
        self.outside: list[str] = []
        self.named: set[str] = set()
        """The paths inside, and the links by which they were given, which a tool may replace."""
        self.is_unclear = False
        """Whether tools may take a path for different files."""

    def locate(self, given: str, removing: bool = False) -> str:
        """A write goes through a link to its target. A removal takes the link itself."""
        if not given or "\0" in given:
            message = f"The path {given!r} names no file. Give the file's absolute path."
            raise AxiomError(Code.PATH_SEGMENT, message)
        spelled = self._cwd / given
        tidied, at_home = Path(os.path.normpath(spelled)), self._cwd / os.path.expanduser(given)
        real, link = _real(tidied, removing), _real(tidied, removing=True)
        readings = {real, _real(spelled, removing), _real(at_home, removing)}
        if any(self._is_the_gates(each) for each in (tidied, *readings)):
            raise gate_file_error(given)
        self.is_unclear |= len(readings) > 1
        self.named.update(filter(None, map(self._in_project, (real, link))))
        if path := self._in_project(real):
            self.inside.append(path)
            return path
        self.outside.append(given)
        return given

    def _in_project(self, path: Path) -> str | None:
        # Comparing names would miss another spelling of the root where case does not count.
        for folder in path.parents:
            if _same_file(folder, self._root):
                return path.relative_to(folder).as_posix()
        return None

    def _is_the_gates(self, path: Path) -> bool:
        in_project = self._in_project(path)
        own_part = Path((in_project or str(path)).casefold())
        if in_project and not is_project_entry(in_project):
            return True
        if layout.AXIOM in own_part.parts or configures_an_agent(str(path)):
            return True
        # The gate's files may themselves be links, to places with other names.
        if any(_same_file(folder, self._root / layout.AXIOM) for folder in path.parents):
            return True
        return any(
            _is_behind(path, path_of(self._root, prefix + pattern))
            for prefix in ("", "~/")
            for pattern in AGENT_CONFIGURATION
        )


def gate_file_error(what: str) -> AxiomError:
    message = (
        f"{what} belongs to git or the review gate, or configures its hook, so no agent may edit "
        "it. Do not write it another way. Ask your user to make the change."
    )
    return AxiomError(Code.PATH_RESERVED_DIR, message)


def _is_behind(path: Path, pattern: Path) -> bool:
    """Whether writing the path would change or create a file that fits the pattern."""
    if _same_file(path.parent, pattern.parent) and Path(path.name.casefold()).match(pattern.name):
        return True
    return any(_same_file(path, each) for each in pattern.parent.glob(pattern.name))


def _real(path: Path, removing: bool) -> Path:
    if removing:
        return Path(os.path.realpath(path.parent), path.name)
    return Path(os.path.realpath(path))


def _same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return False
