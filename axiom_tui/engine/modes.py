"""The permission bits that a written file gets."""

import os

from axiom_tui.model.bundle import Artifact
from axiom_tui.model.change import EXECUTABLE_BITS, Version
from axiom_tui.model.decision import Inverse


def _read_umask() -> int:
    umask = os.umask(0o077)
    os.umask(umask)
    return umask


# Read once: the only way to read it is to set it, which other threads would feel.
PLAIN_MODE = 0o644 & ~_read_umask()


def version_after(
    artifact: Artifact, before: Version | None, inverse: Inverse | None = None
) -> Version | None:
    """A plan says only whether a file is executable. Who may read it stays as it was."""
    if artifact.sha256 is None:
        return None
    if inverse and artifact.path in inverse.modes:
        return Version(artifact.sha256, inverse.modes[artifact.path])
    executable = artifact.mode == "0755"
    if before is None:
        return Version(artifact.sha256, 0o755 if executable else PLAIN_MODE)
    mode = before.mode & 0o777  # new content never inherits setuid
    if executable == before.executable:
        return Version(artifact.sha256, mode)
    for_readers = (mode & 0o444) >> 2 | 0o100
    return Version(artifact.sha256, mode | for_readers if executable else mode & ~EXECUTABLE_BITS)
