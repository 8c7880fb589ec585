"""What the detector finds."""

from enum import IntEnum
from typing import NamedTuple


class Confidence(IntEnum):
    NONE = 0
    POSSIBLE = 1
    """Enough to redact it."""
    LIKELY = 2
    """Enough for a signal."""
    SURE = 3
    """Enough to fail a plan."""


class Kind(NamedTuple):
    name: str
    """It ends a finding's id."""
    description: str


class Credential(NamedTuple):
    start: int
    end: int
    kind: Kind
    confidence: Confidence
