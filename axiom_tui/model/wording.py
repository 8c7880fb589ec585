"""Small helpers for messages."""

from collections.abc import Mapping, Sequence


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def some(names: Sequence[str], most: int = 3) -> str:
    """The first few names, and how many more there are."""
    listed = ", ".join(names[:most])
    return f"{listed} and {len(names) - most:,} more" if len(names) > most else listed


def describe_edit(files: Mapping[str, tuple[bool, bool]]) -> tuple[str, str]:
    """A name and an intent, from whether each file is there before and after."""
    by_verb: dict[str, list[str]] = {}
    paths = sorted(files)
    for path in paths:
        was_there, is_there = files[path]
        verb = "Delete" if not is_there else "Edit" if was_there else "Create"
        by_verb.setdefault(verb, []).append(path)
    if not paths:
        return "Not kept", "Changes that could not be kept."
    intent = " ".join(f"{verb} {some(each)}." for verb, each in by_verb.items())
    verb = next(iter(by_verb)) if len(by_verb) == 1 else "Edit"
    others = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
    return f"{verb} {paths[0].rpartition('/')[2]}{others}", intent


def storable(text: str) -> str:
    """Text from a command line or a file can hold bytes that are not UTF-8."""
    return text.encode(errors="backslashreplace").decode()


def shortened(text: str, most: int) -> str:
    """As one line of at most so many characters."""
    line = " ".join(text.split())
    return line if len(line) <= most else f"{line[: most - 1]}…"
