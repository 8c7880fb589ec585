"""What is sent to the process that evaluates expressions, and what it answers."""

from typing import Any, NamedTuple


class Piece(NamedTuple):
    """Two ways to write one CEL expression."""

    whole: str
    split: str
    """With `loopN()` for each loop. It is slower, and used where `whole` takes too many rounds."""


class Loop(NamedTuple):
    kind: str
    level: int
    """How many loops are around it. Its bodies get the current item from `itemLEVEL()`."""
    items: Piece
    bodies: list[Piece]
    is_constant: bool
    """Whether it reads no variable of the loops around it."""


class Program(NamedTuple):
    checked: str
    main: Piece
    loops: list[Loop]


class CelRequest(NamedTuple):
    """Answered with a bool."""

    program: Program
    variables: dict[str, Any]


class CedarRequest(NamedTuple):
    """Answered with the ids of the deciding policies, for each path that is denied."""

    policies: str
    requests: list[dict[str, Any]]
    entities: list[dict[str, Any]]


class Fault(NamedTuple):
    message: str
    """It never quotes a file's content."""
    in_params: bool = False
