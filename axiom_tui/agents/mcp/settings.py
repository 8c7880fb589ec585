"""What the person who started the server decided."""

from typing import Literal, NamedTuple

from axiom_tui.model.guards import GuardOptions

Autonomy = Literal["review", "auto", "read-only"]
Toolset = Literal["all", "full", "core"]
"""`full` is AXIOM's spelling of `all`."""

WAIT_SECONDS = 25.0


class Settings(NamedTuple):
    autonomy: Autonomy = "review"
    profile: str | None = None
    """The floor of checks."""
    wait_seconds: float = WAIT_SECONDS
    guards: GuardOptions = GuardOptions()
