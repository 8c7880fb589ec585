"""Matching paths against globs, within limits that no glob can stretch."""

import sys
from collections.abc import Sequence
from functools import lru_cache

import regex

from axiom_tui.engine.checks.glob_syntax import translate
from axiom_tui.model.errors import AxiomError, Code

MAX_GLOB_LENGTH = 512
MAX_WILDCARD_RUNS = 5
# Compiling cannot be interrupted, so its input is bounded instead.
MAX_SET_LENGTH = 64 * 1024
MATCH_SECONDS = 1.0

_WILDCARD_RUN = regex.compile(r"[*?]+")


class GlobSet:
    """Globs as picomatch reads them with `dot` on. By default, case counts as the platform's."""

    def __init__(self, globs: Sequence[str], ignore_case: bool | None = None) -> None:
        if ignore_case is None:
            ignore_case = sys.platform in ("win32", "darwin")
        self._globs = tuple(globs)
        self._pattern = _compile(self._globs, ignore_case)

    def matches(self, path: str) -> bool:
        return self.first_match(path) is not None

    def first_match(self, path: str) -> str | None:
        """The glob that the path matches, for naming it in a message."""
        if path in self._globs:
            return path
        try:
            found = self._pattern.fullmatch(path, timeout=MATCH_SECONDS, concurrent=True)
        except TimeoutError as error:
            message = f"Matching globs against {path} took too long. Simplify the globs."
            raise AxiomError(Code.PROVIDER_FAILED, message, path) from error
        return self._globs[found.lastindex - 1] if found and found.lastindex else None


@lru_cache(maxsize=128)
def _compile(globs: tuple[str, ...], ignore_case: bool) -> regex.Pattern[str]:
    """One pattern for the set, in which each glob is the only capturing group of its branch."""
    if sum(map(len, globs)) > MAX_SET_LENGTH:
        message = f"The globs are over {MAX_SET_LENGTH:,} characters in all. Use fewer."
        raise AxiomError(Code.PREDICATE_PARAMS, message)
    for glob in globs:
        _require_allowed(glob)
    branches = [f"({translate(glob)})" for glob in globs]
    flags = regex.IGNORECASE if ignore_case else 0
    try:
        return regex.compile("|".join(branches), flags, cache_pattern=False)
    except (regex.error, RecursionError) as error:
        message = "A glob has a faulty [class] or nests too deeply. Correct it."
        raise AxiomError(Code.PREDICATE_PARAMS, message) from error


def _require_allowed(glob: str) -> None:
    if not 1 <= len(glob) <= MAX_GLOB_LENGTH:
        message = f"A glob must be 1 to {MAX_GLOB_LENGTH} characters long."
    elif glob.startswith("!"):
        message = f"The glob {glob} starts with !, but globs cannot negate. List what should match."
    elif len(_WILDCARD_RUN.findall(glob)) > MAX_WILDCARD_RUNS:
        message = f"The glob {glob} has over {MAX_WILDCARD_RUNS} runs of * or ?. Simplify it."
    else:
        return
    raise AxiomError(Code.PREDICATE_PARAMS, message)
