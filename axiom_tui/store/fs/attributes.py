"""What a file has besides its content and mode: owner, group, ACL and extended attributes."""

import base64
import errno
import json
import os
import sys
from contextlib import suppress
from typing import Any, NamedTuple, Self

ACL = "system.posix_acl_access"

# New content inherits no privilege, and no checksum of the old.
_NEVER_COPIED = ("security.capability", "security.ima", "security.evm")
_LABEL = "security.selinux"
_REFUSALS = {errno.EPERM, errno.EACCES, errno.EINVAL, errno.EOPNOTSUPP}


class Attributes(NamedTuple):
    owner: int
    group: int
    extended: dict[str, bytes]
    """On Linux, an ACL is one of these."""

    @classmethod
    def of(cls, descriptor: int) -> Self:
        status = os.fstat(descriptor)
        return cls(status.st_uid, status.st_gid, _extended(descriptor))

    @property
    def is_plain(self) -> bool:
        """Whether a new file of this process would have the same."""
        if sys.platform == "win32":
            return True
        is_ours = (self.owner, self.group) == (os.geteuid(), os.getegid())
        return is_ours and self.extended.keys() <= {_LABEL}

    @property
    def can_be_given(self) -> bool:
        if sys.platform == "win32" or os.geteuid() == 0:
            return True
        return self.owner == os.geteuid() and self.group in (os.getegid(), *os.getgroups())

    def give_to(self, descriptor: int) -> bool:
        """Give a new file as many of them as the system allows, and say whether that was all."""
        present, gave_all = Attributes.of(descriptor), True
        for call, *arguments in self._steps_from(present):
            try:
                call(descriptor, *arguments)
            except OSError as error:
                if error.errno not in _REFUSALS:
                    raise
                gave_all = False
        return gave_all

    def _steps_from(self, present: "Attributes") -> list[tuple[Any, ...]]:
        steps: list[tuple[Any, ...]] = []
        if sys.platform == "linux":
            missing = self.extended.items() - present.extended.items()
            steps += [(os.setxattr, name, value) for name, value in missing]
            if ACL in present.extended and ACL not in self.extended:  # a folder's default
                steps.append((os.removexattr, ACL))
        if self.group != present.group:
            steps.append((os.fchown, -1, self.group))
        if self.owner != present.owner:
            steps.append((os.fchown, self.owner, -1))
        return steps

    def to_json(self) -> str:
        values = {name: base64.b64encode(value).decode() for name, value in self.extended.items()}
        return json.dumps([self.owner, self.group, values])

    @classmethod
    def from_json(cls, text: str) -> Self:
        owner, group, values = json.loads(text)
        return cls(owner, group, {name: base64.b64decode(each) for name, each in values.items()})


def extended_names(file: int | str) -> list[str]:
    if sys.platform == "linux":
        with suppress(OSError):  # not every file system has them
            return os.listxattr(file)
    return []


def _extended(descriptor: int) -> dict[str, bytes]:
    names = (name for name in extended_names(descriptor) if name not in _NEVER_COPIED)
    return {name: os.getxattr(descriptor, name) for name in names}
