"""A person's word that one finding shall not fail a plan."""

from typing import NamedTuple


class Waiver(NamedTuple):
    decision: int
    review: int | None
    """None if it stands for every plan."""
    finding: str
    path: str | None
    match: str | None
    """For a secret: the fingerprint of what was matched."""
    by: str
    reason: str
