"""Small helpers for messages."""

from collections.abc import Sequence


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def some(names: Sequence[str], most: int = 3) -> str:
    """The first few names, and how many more there are."""
    listed = ", ".join(names[:most])
    return f"{listed} and {len(names) - most:,} more" if len(names) > most else listed


def storable(text: str) -> str:
    """Text from a command line or a file can hold bytes that are not UTF-8."""
    return text.encode(errors="backslashreplace").decode()
