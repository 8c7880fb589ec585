"""One file going from one version to another, and a reviewer's amendments to that."""

import hashlib
import json
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from axiom_tui.model.digests import ABSENT, PREFIX

EXECUTABLE_BITS = 0o111
LINK_MODE = 0o120000
"""As in git, the mode also says that a version is a symbolic link."""


class Version(NamedTuple):
    """A file's content, or a link's target, by hash, and its mode. An absent file is None."""

    sha256: str
    mode: int

    @property
    def is_link(self) -> bool:
        return self.mode == LINK_MODE

    @property
    def executable(self) -> bool:
        return bool(self.mode & EXECUTABLE_BITS)


ReadContent = Callable[[str, str], bytes | None]
"""From a path and a hash to the bytes with that hash, if they can be found."""

Versions = dict[str, Version | None]


class Change(NamedTuple):
    path: str
    before: Version | None
    after: Version | None

    def reversed(self) -> "Change":
        return Change(self.path, self.after, self.before)


def image_of(version: Version | None) -> str:
    """The version without its permission bits. For a file, that is AXIOM's pre-image."""
    if version is None:
        return ABSENT
    return f"link {version.sha256}" if version.is_link else version.sha256


def digest_of_changes(changes: Iterable[Change], heading: object = None) -> str:
    """Of a change set's canonical form: the heading and then each change, as lines of JSON."""
    hasher = hashlib.sha256(json.dumps(heading, sort_keys=True).encode())
    for change in sorted(changes, key=lambda each: each.path):
        hasher.update(b"\n" + json.dumps(change).encode())
    return PREFIX + hasher.hexdigest()


def keeping_later_chmod(change: Change, now: Version | None) -> Version | None:
    """The version to go back to. Bits that the plan left alone and a person changed stay theirs."""
    _, before, after = change
    if not (before and after and now) or before.mode != after.mode or before.is_link != now.is_link:
        return before
    if now.sha256 in (before.sha256, after.sha256):
        return Version(before.sha256, now.mode)
    return before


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
