"""Lengths of time as people type them."""

import re

_UNITS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_DURATION = re.compile(rf"(\d{{1,6}}(?:\.\d{{1,3}})?)({'|'.join(_UNITS)})", re.ASCII)


def seconds_in(text: str) -> float | None:
    """`90s`, `15m`, `2h`, `3d` or `1w`. None for anything else."""
    found = _DURATION.fullmatch(text.lower())
    return float(found[1]) * _UNITS[found[2]] if found else None
