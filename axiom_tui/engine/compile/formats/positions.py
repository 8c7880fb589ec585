"""Values that know where in the text they stand. Offsets count characters from 0."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self


class SyntaxProblem(Exception):  # noqa: N818 - callers only ever see the AxiomError made of it
    def __init__(self, message: str, start: int, end: int | None = None, path: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.start = start
        self.end = start if end is None else end
        self.path = path


@dataclass(slots=True)
class Node:
    value: Any
    start: int
    end: int
    members: dict[str, "Node"] = field(default_factory=dict)
    """By key or by index. An object's member starts at its key."""

    @classmethod
    def of_object(cls, members: dict[str, "Node"], start: int, end: int) -> Self:
        return cls({key: member.value for key, member in members.items()}, start, end, members)

    @classmethod
    def of_list(cls, items: list["Node"], start: int, end: int) -> Self:
        members = {str(index): item for index, item in enumerate(items)}
        return cls([item.value for item in items], start, end, members)

    def starting_at(self, start: int) -> Self:
        return replace(self, start=start)

    def problem_at(self, path: str, message: str) -> SyntaxProblem:
        """A fault at the dotted path or, if that is missing, at what should hold it."""
        node = self
        for key in path.split("."):
            if key not in node.members:
                break
            node = node.members[key]
        return SyntaxProblem(message, node.start, node.end, path)


class Parsed(NamedTuple):
    document: Any
    outline: Callable[[], Node]
    """Called only when there is a fault to locate."""


def position(text: str, offset: int) -> dict[str, int]:
    """Both count from 1."""
    return {"line": text.count("\n", 0, offset) + 1, "column": offset - text.rfind("\n", 0, offset)}
