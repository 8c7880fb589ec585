"""What a handler works with: who is calling, and what the server holds."""

import uuid
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from axiom_tui.agents.mcp.concurrency import is_cancelled
from axiom_tui.agents.mcp.plan_sessions import PlanSessions
from axiom_tui.agents.mcp.privacy import BundleFilter
from axiom_tui.agents.mcp.roots import Roots
from axiom_tui.agents.mcp.settings import Settings
from axiom_tui.agents.mcp.tasks import CheckTasks
from axiom_tui.engine.checks.runner import run_checks
from axiom_tui.engine.compile.draft import Files
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.decision import Actor
from axiom_tui.model.report import CheckReport
from axiom_tui.review.policy.floors import fallbacks_for
from axiom_tui.review.privacy.private_files import Privacy
from axiom_tui.review.state.project import Project

if TYPE_CHECKING:
    from axiom_tui.agents.mcp.registry import Registry


class Caller(NamedTuple):
    agent: str
    session: str


@dataclass(frozen=True)
class Service:
    """All that lasts as long as the process. Plans and decisions are on disk."""

    roots: Roots
    settings: Settings
    tools: "Registry"
    session: str = field(default_factory=lambda: str(uuid.uuid4()))
    plan_sessions: PlanSessions = field(default_factory=PlanSessions)
    tasks: CheckTasks = field(default_factory=CheckTasks)


class ToolCall:
    """The projects that a call opens are closed with it."""

    def __init__(
        self,
        service: Service,
        caller: Caller,
        read_only: bool,
        cancelled: Callable[[], bool] = is_cancelled,
    ) -> None:
        self.service = service
        self.roots = service.roots
        self.settings = service.settings
        self.caller = caller
        self._read_only = read_only
        self._guards = self.settings.guards._replace(cancelled=cancelled)
        self._opened = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def project(self, root: str | None) -> Project:
        """For a tool's `root` argument."""
        return self.open(self.roots.resolve(root))

    def open(self, root: Path) -> Project:
        project = Project(root, self.settings.profile, self._read_only, self._guards)
        self._opened.enter_context(project)
        return project.decided_by(self.decider) if self.decider else project

    @property
    def decider(self) -> Actor | None:
        """None where a person reviews."""
        return Actor(self.caller.agent, "auto") if self.settings.autonomy == "auto" else None

    def check_without_root(self, bundle: Bundle) -> CheckReport:
        fallback = fallbacks_for(self.decider)[0]
        return run_checks(bundle, None, self.settings.profile, fallback=fallback)

    def writes_at_once(self, project: Project) -> bool:
        """All that a workspace holds is reviewed later, so nobody is asked there."""
        return self.settings.autonomy == "auto" or self.roots.is_workspace(project.root)

    def privacy(self, project: Project, planned: Files | None = None) -> Privacy:
        """By the rules of the listed root, so that naming a subfolder as `root` opens nothing."""
        around = filter(project.root.is_relative_to, self.roots.listed)
        nearest = max(around, key=lambda root: len(root.parts))
        return Privacy(nearest, project.root, planned)

    def withholding(self, project: Project) -> BundleFilter:
        return BundleFilter(project.store, self.privacy(project))
