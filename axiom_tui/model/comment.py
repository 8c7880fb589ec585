"""A reviewer's remark on some lines of a plan."""

from typing import Any, Literal, NamedTuple


class Comment(NamedTuple):
    path: str
    side: Literal["old", "new"]
    first: int
    """A line number, as is `last`. 0 is the file as a whole."""
    last: int
    quote: str
    text: str
    id: int | None = None
    outdated: bool = False
    """Whether the quoted lines are no longer in the plan."""

    @property
    def place(self) -> str:
        lines = f":{self.first}" + (f"-{self.last}" if self.last > self.first else "")
        if not self.first or self.outdated:
            return self.path
        return self.path + lines + (" (before the change)" if self.side == "old" else "")

    def to_wire(self) -> dict[str, Any]:
        lines = [self.first, self.last] if self.first and not self.outdated else None
        return {
            "path": self.path,
            "side": self.side,
            "lines": lines,
            "quote": self.quote,
            "text": self.text,
        }
