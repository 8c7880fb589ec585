"""What a handler works with: who is calling, and what the server holds."""

import uuid
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from axiom_tui.agents.mcp.enabled import EnabledTools
from axiom_tui.agents.mcp.plan_sessions import PlanSessions
from axiom_tui.agents.mcp.privacy import Withholding
from axiom_tui.agents.mcp.roots import Roots
from axiom_tui.agents.mcp.settings import Settings
from axiom_tui.agents.mcp.tasks import Tasks
from axiom_tui.engine.compile.draft import Files
from axiom_tui.review.privacy.private_files import Privacy
from axiom_tui.review.state.project import Workspace


class Caller(NamedTuple):
    agent: str
    run: str


@dataclass(frozen=True)
class Service:
    """All that lasts as long as the process. Plans and decisions are on disk."""

    roots: Roots
    settings: Settings
    run: str = field(default_factory=lambda: str(uuid.uuid4()))
    sessions: PlanSessions = field(default_factory=PlanSessions)
    tasks: Tasks = field(default_factory=Tasks)
    enabled: EnabledTools = field(default_factory=EnabledTools)


class Call:
    """The workspaces that a call opens are closed with it."""

    def __init__(self, service: Service, caller: Caller, read_only: bool) -> None:
        self.service = service
        self.roots = service.roots
        self.settings = service.settings
        self.caller = caller
        self._read_only = read_only
        self._opened = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def workspace(self, root: str | None) -> Workspace:
        """For a tool's `root` argument."""
        return self.open(self.roots.resolve(root))

    def open(self, root: Path) -> Workspace:
        return self._opened.enter_context(Workspace(root, self.settings.profile, self._read_only))

    def privacy(self, workspace: Workspace, planned: Files | None = None) -> Privacy:
        """By the rules of the listed root, so that naming a subfolder as `root` opens nothing."""
        around = filter(workspace.root.is_relative_to, self.roots.listed)
        nearest = max(around, key=lambda root: len(root.parts))
        return Privacy(nearest, workspace.root, planned)

    def withholding(self, workspace: Workspace) -> Withholding:
        return Withholding(workspace.store, self.privacy(workspace))
