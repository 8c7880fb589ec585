"""The root `.gitignore`, as AXIOM's listings read it: lines that start with `!` do not count."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Self

import regex
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store.fs.tree import Tree

MATCH_SECONDS = 1.0


class Ignore:
    def __init__(self, lines: Iterable[str] = ()) -> None:
        expressions = [expression for line in lines if (expression := expression_of(line))]
        # pathspec only translates: its own matching has no time limit, and a line can backtrack.
        self._pattern = regex.compile("|".join(expressions) or "(?!)", cache_pattern=False)

    @classmethod
    def of_root(cls, tree: Tree) -> Self:
        return cls(rules_in(tree, ".gitignore").decode("utf-8-sig", "replace").splitlines())

    def matches(self, path: str, is_folder: bool) -> bool:
        """True also for whatever lies in an ignored folder."""
        return match_in_time(self._pattern, path, "/" if is_folder else "") is not None


def rules_in(tree: Tree, path: str) -> bytes:
    try:
        return tree.read(path) or b""
    except AxiomError as error:
        if error.code != Code.TARGET_TYPE:
            raise
        return b""  # git reads neither a link nor a folder of that name


def match_in_time(pattern: regex.Pattern[str], path: str, ending: str) -> regex.Match[str] | None:
    try:
        return pattern.search(path + ending, timeout=MATCH_SECONDS)
    except TimeoutError as error:
        message = f"Matching .gitignore against {path} took too long. Simplify its patterns."
        raise AxiomError(Code.PROVIDER_FAILED, message, path) from error


def expression_of(line: str) -> str | None:
    with suppress(ValueError, regex.error):  # git skips a faulty line too
        expression, ignores = GitIgnoreSpecPattern.pattern_to_regex(line)
        if ignores and isinstance(expression, str):
            return regex.compile(expression, cache_pattern=False).pattern
    return None
