"""One file going from one version to another."""

from typing import NamedTuple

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
