"""The base of every predicate: a strict model of its params that knows how to run."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, ClassVar, Self

from pydantic import Field

from axiom_tui.engine.checks.inputs import Subject
from axiom_tui.model.report import Finding
from axiom_tui.model.wire import Count, Wire

Globs = Annotated[list[str], Field(min_length=1)]


class Predicate(Wire):
    name: ClassVar[str]

    @abstractmethod
    def run(self, subject: Subject) -> Iterator[Finding]: ...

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

    def run(self, subject: Subject) -> Iterator[Finding]:
        for path in self.paths(subject):
            if path in subject.unreadable:
                yield subject.unreadable_finding(self.name, path)
            elif path in subject.contents:
                yield from self.inspect(path, subject)

    @abstractmethod
    def paths(self, subject: Subject) -> Iterator[str]:
        """The written paths that this predicate is about."""

    @abstractmethod
    def inspect(self, path: str, subject: Subject) -> Iterator[Finding]:
        """The findings for a path that is in `subject.contents`."""
