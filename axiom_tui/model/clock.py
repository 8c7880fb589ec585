"""Timestamps in the one form that AXIOM accepts, and lengths of time as people type them."""

import re
from datetime import UTC, datetime


def timestamp(epoch_seconds: float) -> str:
    moment = datetime.fromtimestamp(epoch_seconds, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def now() -> str:
    return timestamp(datetime.now(UTC).timestamp())


def epoch_seconds(stamp: str) -> float:
    return datetime.fromisoformat(stamp).timestamp()


def age(stamp: str) -> str:
    """How long ago, in the largest whole unit."""
    number, unit = _elapsed(stamp)
    return f"{number} {unit} ago" if number else "just now"


def short_age(stamp: str) -> str:
    number, unit = _elapsed(stamp)
    return f"{number}{unit[0]}" if number else "now"


def _elapsed(stamp: str) -> tuple[int, str]:
    seconds = datetime.now(UTC).timestamp() - epoch_seconds(stamp)
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= length:
            return int(seconds // length), unit
    return 0, "min"


def local_zone() -> str:
    return datetime.now().astimezone().strftime("UTC%z")


_UNITS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_DURATION = re.compile(rf"(\d{{1,6}}(?:\.\d{{1,3}})?)({'|'.join(_UNITS)})", re.ASCII)


def seconds_in(text: str) -> float | None:
    """`90s`, `15m`, `2h`, `3d` or `1w`. None for anything else."""
    found = _DURATION.fullmatch(text.lower())
    return float(found[1]) * _UNITS[found[2]] if found else None
