"""A change set that is ready to be written, with the digest that names it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from axiom_tui.model.change import Change, ReadContent, Version, Versions
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Undo
from axiom_tui.model.wording import some

if TYPE_CHECKING:
    from axiom_tui.model.bundle import Bundle


@dataclass(frozen=True)
class ChangeSet:
    digest: str
    changes: list[Change]
    read: ReadContent
    """Finds each new content, one at a time."""
    event: Literal["applied", "rolled-back", "recovered"] = "applied"
    bundle: Bundle | None = None
    """For an apply that AXIOM's formats can express."""
    sealed_plan: dict[str, Any] | None = None
    """For a digest that the log does not know yet. Without a bundle, just a name and an intent."""
    undo: Undo | None = None
    about: int | None = None
    """The apply that it rolls back, recovers from, or repeats."""
    emptied: Sequence[str] = ()
    """The folders to remove if that leaves them empty."""
    parts: Sequence[ChangeSet] = ()
    """For a batch: those that it is the net change of, in order."""

    @property
    def cancelled(self) -> list[int]:
        """The past writes whose folders it removes, and whose files' attributes it restores."""
        if self.undo:
            return self.undo.targets
        if self.about:  # a recovery completes a rollback, or finishes with an apply that was undone
            return [self.about]
        return [target for part in reversed(self.parts) for target in part.cancelled]

    @property
    def paths(self) -> list[str]:
        return [change.path for change in self.changes]

    @cached_property
    def by_path(self) -> dict[str, Change]:
        return {change.path: change for change in self.changes}

    @property
    def tree(self) -> Versions:
        return {change.path: change.before for change in self.changes}

    def content(self, path: str, version: Version) -> bytes:
        content = self.read(path, version.sha256)
        if content is None:
            raise content_gone([path])
        return content


def content_gone(paths: list[str]) -> AxiomError:
    message = (
        f"The earlier content of {some(paths, 10)} is gone: its backup was pruned, and it is in "
        "no copy, bundle or commit. Restore that from a backup of your own."
    )
    return AxiomError(Code.ROLLBACK, message, paths[0], missing=paths)
