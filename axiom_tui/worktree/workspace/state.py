"""What is remembered about a workspace's files besides their rows. It is stored with the base."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

from axiom_tui.worktree.workspace.files import WorkspaceFiles
from axiom_tui.worktree.workspace.ignored import IgnoredFolders

_PROPERTY = "workspace"


@dataclass
class WorkspaceState:
    """Its times are in nanoseconds."""

    merged_at: int
    """When the project's changes were last brought in."""
    own_times: list[list[int]]
    """From when to when we wrote into the ignored folders."""
    repositories: dict[str, Any]
    """By its folder, what each repository of the project was like when it was last followed."""
    is_relocated: bool
    """Whether links and virtual environments have been led away from the project's path."""
    conflicts: list[str] = field(default_factory=list)
    unresolved: dict[str, list[Any]] = field(default_factory=dict)
    """By path, the versions in a conflict: the base, the agent's, and what the merge left."""
    approved_at: int = 0
    """A plan names the ignored files and folders that have changed since the last approval."""
    changed_folders: list[str] = field(default_factory=list)
    """The ignored ones, as far as they have been found."""
    named_deletions: list[str] = field(default_factory=list)
    """The deleted files that an approved plan has left out. They have no time to go by."""

    @classmethod
    def of(cls, files: WorkspaceFiles) -> Self | None:
        fields = files.table.recall(_PROPERTY)
        return cls(**fields) if fields and files.has_rows else None

    def save(self, files: WorkspaceFiles) -> None:
        files.table.remember(_PROPERTY, asdict(self))

    def ignored_folders(self, files: WorkspaceFiles) -> IgnoredFolders:
        return IgnoredFolders(files.project, files.copy, self.own_times)
