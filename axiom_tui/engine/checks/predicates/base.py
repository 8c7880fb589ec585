"""The base of every predicate: a strict model of its params that knows how to run."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, ClassVar, Self

from pydantic import Field

from axiom_tui.engine.checks.inputs import CheckInputs
from axiom_tui.model.report import Finding
from axiom_tui.model.wire import Count, Wire

Globs = Annotated[list[str], Field(min_length=1)]


class Predicate(Wire):
    name: ClassVar[str]

    @abstractmethod
    def run(self, inputs: CheckInputs) -> Iterator[Finding]: ...

    def covers(self, other: Self) -> bool:
        """Whether these params are sure to find all that the other's would."""
        return self == other


class Ceiling(Predicate):
    """A predicate that counts something against a maximum."""

    max: Count

    def covers(self, other: Self) -> bool:
        return self.max <= other.max and self.model_copy(update={"max": other.max}) == other


class Blocklist(Predicate):
    """A predicate that objects to the paths its globs match."""

    globs: Globs

    def covers(self, other: Self) -> bool:
        return set(self.globs) >= set(other.globs)


class ContentPredicate(Predicate):
    """A predicate that reads new files. One that it cannot read is an error, never a pass."""

    def run(self, inputs: CheckInputs) -> Iterator[Finding]:
        for path in self.paths(inputs):
            if path in inputs.unreadable:
                yield inputs.unreadable_finding(self.name, path)
            elif path in inputs.contents:
                yield from self.inspect(path, inputs)

    @abstractmethod
    def paths(self, inputs: CheckInputs) -> Iterator[str]:
        """The written paths that this predicate is about."""

    @abstractmethod
    def inspect(self, path: str, inputs: CheckInputs) -> Iterator[Finding]:
        """The findings for a path that is in `inputs.contents`."""
