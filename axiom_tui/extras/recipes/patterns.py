"""An agent's globs and regular expressions, within limits that none can stretch."""

import math
import time
from collections.abc import Iterator

import regex

from axiom_tui.engine.checks.globs import GlobSet
from axiom_tui.model.errors import AxiomError, Code

FILE_SECONDS = 5.0

_MOST_COPIES = 100_000
_PLAIN_WORDS = regex.compile(r"[\w |-]+")
_REPEAT = regex.compile(r"\{([0-9]+)|\)\+")


def glob_from(pattern: str) -> GlobSet:
    if pattern.startswith("/") or ".." in pattern.split("/"):
        message = f"The glob {pattern[:100]} leaves the root. Make it relative, without `..`."
        raise AxiomError(Code.CONTAINMENT, message)
    try:
        return GlobSet([pattern.removeprefix("./")], ignore_case=False)
    except AxiomError as error:
        raise AxiomError(Code.INVALID_INPUT, error.message) from error


def expression_from(pattern: str, ignore_case: bool) -> regex.Pattern[str]:
    if "\n" in pattern:
        message = "The pattern holds a line break, but lines are matched one by one. Remove it."
        raise AxiomError(Code.INVALID_INPUT, message)
    # Compiling unrolls nested repeats, and no time-out covers it.
    counts = _REPEAT.findall("".join(pattern.split()))
    if math.prod(int(count or 1) + 1 for count in counts) > _MOST_COPIES:
        message = "The pattern's repeats multiply to too many. Use * in place of large counts."
        raise AxiomError(Code.INVALID_INPUT, message)
    try:
        return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0, cache_pattern=False)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        message = f"The pattern is no regular expression: {error}. Escape literal signs with \\."
        raise AxiomError(Code.INVALID_INPUT, message) from error


def matches_in(
    path: str, lines: list[str], expression: regex.Pattern[str]
) -> Iterator[tuple[int, int]]:
    """The index of each line that matches, and the column where it does."""
    # Plain words cannot backtrack, so one search can rule out the whole file.
    if _PLAIN_WORDS.fullmatch(expression.pattern) and not expression.search("\n".join(lines)):
        return
    deadline = time.monotonic() + FILE_SECONDS
    for index, line in enumerate(lines):
        seconds = max(0.0, deadline - time.monotonic())  # below 0 would mean no limit
        try:
            found = expression.search(line, timeout=seconds)
        except (TimeoutError, MemoryError) as error:
            message = f"Matching the pattern in {path} took too long. Simplify it."
            raise AxiomError(Code.PROVIDER_FAILED, message, path) from error
        if found:
            yield index, found.start()
