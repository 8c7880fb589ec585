"""A root as one reviewer works on it."""

from copy import copy
from pathlib import Path
from typing import Self

from axiom_tui.model.decision import Actor, Via
from axiom_tui.model.guards import GuardOptions
from axiom_tui.review.state.guard_runs import GuardRuns
from axiom_tui.store.git.repo import person_at
from axiom_tui.store.store import Store


class Project:
    """`profile` names the floor of checks. Making a project touches nothing on disk."""

    def __init__(
        self,
        root: Path,
        profile: str | None = None,
        read_only: bool = False,
        guards: GuardOptions | None = None,
    ) -> None:
        self.store = Store(root, read_only)
        self.root = self.store.root
        self.profile = profile
        self.guards = guards or GuardOptions()
        self.guard_runs = GuardRuns()
        self.decider: Actor | None = None
        """Whose approval the checks are run for. None stands for a person."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.guard_runs.close()
        self.store.close()

    def without_waiting(self) -> Self:
        """The same project and store, whose checks start their guards and do not wait for them."""
        project = copy(self)
        project.guards = self.guards._replace(patience=0)
        return project

    def without_guards(self) -> Self:
        project = copy(self)
        project.guards = self.guards._replace(are_skipped=True)
        return project

    def decided_by(self, actor: Actor) -> Self:
        """The same project and store, with the checks that this actor's approval must pass."""
        project = copy(self)
        project.decider = actor
        return project

    def actor(self, via: Via) -> Actor:
        """Only what a person did at a terminal is recorded under their name."""
        return Actor(person_at(self.root) if via in ("tui", "cli") else via, via)
