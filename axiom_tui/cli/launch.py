"""Opening the app."""

import gc
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.guards import GuardOptions

if TYPE_CHECKING:
    from axiom_tui.extras.ax_code.channel import AxCodeChannel


def open_app(
    roots: Sequence[str],
    profile: str | None = None,
    may_fork: bool = True,
    ax_code: str | None = None,
    guards: GuardOptions | None = None,
) -> int:
    """Forking is safe only while no other thread runs in this process."""
    require_terminal()
    # Start-up makes many objects and no garbage. The app turns collection on after its first paint.
    gc.disable()
    from axiom_tui.agents.ancestry import require_no_agent
    from axiom_tui.review.state.project import Project
    from axiom_tui.ui.prefetch import Prefetch

    folders = dict.fromkeys(root_from(root).resolve() for root in roots) or [root_from(None)]
    for folder in folders:
        require_no_agent(folder.resolve())
    with ExitStack() as stack:
        projects = [
            stack.enter_context(Project(folder, profile, guards=guards)) for folder in folders
        ]
        for project in projects:
            project.store.database.read_even_if_full()
        prefetch = stack.enter_context(closing(Prefetch()))
        for project in projects if may_fork else ():
            prefetch.start(project.store)
        from axiom_tui.ui.app import ReviewApp

        remote = None
        if ax_code is not None:
            remote = stack.enter_context(ax_code_channel(ax_code, projects[0].root))
        return ReviewApp(*projects, remote=remote, prefetch=prefetch).run_to_the_end()


def ax_code_channel(url: str, root: Path) -> "closing[AxCodeChannel]":
    from axiom_tui.extras.ax_code.channel import AxCodeChannel

    return closing(AxCodeChannel(url, root))


def root_from(option: str | None, prefers_wired: bool = True) -> Path:
    """A submodule or nested clone with no store belongs to the wired project around it."""
    from axiom_tui.agents.wired_projects import wired_projects
    from axiom_tui.store.data_path import has_database
    from axiom_tui.store.store import enclosing_root

    if option == "":  # an unset shell variable must not mean the current folder
        raise AxiomError(Code.ROOT_REQUIRED, "--root is empty. Give the project's folder.")
    if option is not None:
        return Path(option)
    nearest = enclosing_root(Path.cwd())
    if not prefers_wired or (nearest / ".axiom").exists() or has_database(str(nearest)):
        return nearest
    return Path(next(iter(wired_projects(str(nearest))), nearest))


def require_terminal() -> None:
    if not at_terminal():
        message = "The app needs a terminal. In a script, use a command: see `axiom-tui --help`."
        raise AxiomError(Code.USAGE, message)


def at_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
