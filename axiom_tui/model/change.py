"""One file going from one version to another, and a reviewer's amendments to that."""

import json
from typing import Literal, NamedTuple

from axiom_tui.model.digests import ABSENT

EXECUTABLE_BITS = 0o111


class Version(NamedTuple):
    """A file's content, by hash, and its permission bits. An absent file is None."""

    sha256: str
    mode: int

    @property
    def executable(self) -> bool:
        return bool(self.mode & EXECUTABLE_BITS)


Versions = dict[str, Version | None]


class Change(NamedTuple):
    path: str
    before: Version | None
    after: Version | None

    def reversed(self) -> "Change":
        return Change(self.path, self.after, self.before)


def image_of(version: Version | None) -> str:
    """The version as AXIOM's pre-images spell it."""
    return version.sha256 if version else ABSENT


AmendmentKind = Literal["left-out", "edited", "merged"]


class Amendment(NamedTuple):
    """The plan would have left the file as `was`, and now leaves it as `now`."""

    kind: AmendmentKind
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
