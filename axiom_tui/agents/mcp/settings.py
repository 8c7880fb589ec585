"""What the person who started the server decided."""

from typing import Literal, NamedTuple

Autonomy = Literal["review", "auto", "read-only"]
Toolset = Literal["all", "core"]

WAIT_SECONDS = 25.0


class Settings(NamedTuple):
    autonomy: Autonomy = "review"
    profile: str | None = None
    """The floor of checks."""
    wait_seconds: float = WAIT_SECONDS
