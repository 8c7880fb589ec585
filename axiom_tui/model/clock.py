"""Timestamps in the one form that AXIOM accepts."""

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
    seconds = datetime.now(UTC).timestamp() - epoch_seconds(stamp)
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= length:
            return f"{int(seconds // length)} {unit} ago"
    return "just now"


def local_zone() -> str:
    return datetime.now().astimezone().strftime("UTC%z")
