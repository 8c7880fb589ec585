"""An agent's own copy of the project, and the plans that are scanned from it."""

import json
from pathlib import Path
from typing import Any, NamedTuple, Self

from axiom_tui.model.change import Change, Version, Versions

DEFAULT_NAME = "default"
CONFLICT_LABELS = "workspace", "project"


class Workspace(NamedTuple):
    name: str
    folder: Path
    agent: str
    """Of the latest run, as are the session and the time."""
    session: str
    started_at: str
    pid: int | None
    """The supervisor's. It stays after a crash, until what was left has been sealed."""
    is_working: bool
    """Whether the agent is in a turn. A program that reports no turns always is."""


def workspace_entry(name: str) -> str:
    """Unlike the digest of a workspace's plan, it stays the same as the agent writes more."""
    return f"workspace {name}"


class ScannedPlan(NamedTuple):
    """It waits as a change set, since a bundle holds no link, exact mode or unusual name."""

    name: str
    intent: str
    changes: list[Change]
    emptied: list[str]
    """The folders that go with their files."""
    metadata: dict[str, Any]
    found: list[Change]
    """From the workspace's base to its files. A merge or an amendment makes `changes` differ."""
    conflicts: list[str]
    """The paths at which the agent's change met someone else's in the workspace."""

    @property
    def paths(self) -> list[str]:
        return [change.path for change in self.changes]

    @property
    def outcome(self) -> Versions:
        return {change.path: change.after for change in self.changes}

    def drifted_paths(self, tree: Versions) -> list[str]:
        return [path for path, before, _ in self.changes if tree[path] != before]

    def to_json(self) -> bytes:
        return json.dumps(self._asdict()).encode()

    @classmethod
    def from_json(cls, data: bytes) -> Self:
        plan = cls(**json.loads(data))
        return plan._replace(changes=_changes(plan.changes), found=_changes(plan.found))


def _changes(rows: list[Any]) -> list[Change]:
    return [Change(path, old and Version(*old), new and Version(*new)) for path, old, new in rows]
