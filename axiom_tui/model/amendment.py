"""What a reviewer did to one file of an agent's plan."""

import json
from typing import Literal, NamedTuple

from axiom_tui.model.change import Version

Kind = Literal["left-out", "edited", "merged"]


class Amendment(NamedTuple):
    """The plan would have left the file as `was`, and now leaves it as `now`."""

    kind: Kind
    path: str
    was: Version | None
    now: Version | None
    whole: bool = False
    """Whether the plan no longer touches the file."""


def amendments_from(text: str | None) -> list[Amendment]:
    return [
        Amendment(kind, path, was and Version(*was), now and Version(*now), whole)
        for kind, path, was, now, whole in json.loads(text or "[]")
    ]
