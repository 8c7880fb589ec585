"""Matching paths against globs, within limits that no glob can stretch."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import regex

from axiom_tui.model.errors import AxiomError, Code

_IN_SEGMENT = "[^/]*"
_ANYTHING = "(?s:.*)"  # a bare dot would stop at a line break, and a deny rule with it

_TOKEN = re.compile(
    r"""
      (?P<folders>      (?<![^/]) \*\*/ )
    | (?P<or_nothing>   (?<=.) /\*\*/ (?=[{(] | [?*+@!]\() )
    | (?P<or_below>     (?<=[^*]) /\*\* \Z )
    | (?P<globstar>     (?<![^/{,(|]) \*\* (?![^/},)|]) )
    | (?P<opener>       [?*+@!]?\( | \{ )
    | (?P<star>         \*+ (?!\() )
    | (?P<one>          \? )
    | (?P<brackets>     \[ \^?+ \]?+ (?: \[:[a-z]+:\] | \\. | [^]\\] )*+ \] )
    | (?P<repeat>       (?<=[]})]) (?<!\\.) \+ )
    | \\?(?P<literal>   . )
    """,
    re.VERBOSE | re.DOTALL,
)
_FIXED_TOKENS = {
    "folders": f"(?:{_ANYTHING}/)?",
    # If the group that follows matches nothing, picomatch needs no slash before it.
    "or_nothing": rf"(?:/{_ANYTHING}/|/|\Z)",
    "or_below": f"(?:/{_ANYTHING})?",
    "globstar": _ANYTHING,
    "star": _IN_SEGMENT,
    "one": "[^/]",
    "repeat": "+",
}
_EXTGLOB_REPEATS = {"@(": "", "?(": "?", "*(": "*", "+(": "+"}
_CLASS_MEMBER = re.compile(r"(?P<as_is>\[:[a-z]+:\]|-|\\[dsw])|\\?(?P<literal>.)", re.DOTALL)
_CLASS_SYNTAX = re.compile(r"[-*+?.^${}(|)\[\]]")
_BRACE_RANGE = re.compile(r"(\w)\.\.(\w)")
_REPEATED_GLOBSTAR = re.compile(r"(?<![^/])\*\*(?:/\*\*)+(?![^/])")
_EXTENSION_ANYWHERE = re.compile(r"\*\*((?:\.\w+)+)", re.ASCII)
_EXTENSION = re.compile(r"\.[^\\/.]+")
_ONE_OR_MORE = re.compile(r"(?<!\\)\+")


@dataclass
class _Group:
    """An open brace or parenthesis, with the alternatives translated so far."""

    opener: str
    start: int
    branches: list[str] = field(default_factory=lambda: [""])

    @property
    def separator(self) -> str:
        return "," if self.opener == "{" else "|"

    @property
    def closer(self) -> str:
        return "}" if self.opener == "{" else ")"

    def as_text(self) -> str:
        return re.escape(self.opener) + re.escape(self.separator).join(self.branches)


def translate(glob: str) -> str:
    """A pattern for the `regex` package, to be matched against a whole path."""
    glob = _REPEATED_GLOBSTAR.sub("**", glob.removeprefix("./"))
    # The one place where picomatch lets `**` span folders without being a whole segment.
    if extension := _EXTENSION_ANYWHERE.fullmatch(glob):
        return _ANYTHING + re.escape(extension[1])
    groups = [_Group("", 0)]
    for token in _TOKEN.finditer(glob):
        group = groups[-1]
        if token["opener"]:
            groups.append(_Group(token["opener"], token.end()))
        elif group.opener and token[0] == group.separator:
            group.branches.append("")
        elif group.opener and token[0] == group.closer:
            groups.pop()
            inside, rest = glob[group.start : token.start()], glob[token.end() :]
            groups[-1].branches[-1] += _close(group, inside, rest)
        else:
            group.branches[-1] += _single(token)
    # Whatever was never closed stands for itself.
    return "".join(group.as_text() for group in groups)


def _single(token: re.Match[str]) -> str:
    if token["brackets"]:
        return _character_class(token["brackets"])
    if token["literal"]:
        return re.escape(token["literal"])
    return _FIXED_TOKENS[str(token.lastgroup)]


def _character_class(brackets: str) -> str:
    body = brackets[1:-1]
    members = "".join(
        member["as_is"] or re.escape(member["literal"])
        for member in _CLASS_MEMBER.finditer(body.removeprefix("^"))
    )
    if body.startswith("^"):
        return f"(?:(?!/)[^{members}])"
    if _CLASS_SYNTAX.search(body):
        return f"[{members}]"
    # `[id]` may be a class or the name of a route's folder, so it matches as both.
    return f"(?:[{members}]|{re.escape(brackets)})"


def _close(group: _Group, inside: str, rest: str) -> str:
    either = "(?:" + "|".join(group.branches) + ")"
    if group.opener == "+(" or rest.startswith("+"):
        _refuse_inner_repeat(either, inside)
    if group.opener == "!(":
        return _anything_but(either, inside, rest)
    if group.opener in _EXTGLOB_REPEATS:
        return either + _EXTGLOB_REPEATS[group.opener]
    if len(group.branches) > 1:
        return either
    if group.opener == "{" and (ends := _BRACE_RANGE.fullmatch(inside)):
        first, last = sorted(ends.groups())
        return f"[{first}-{last}]"
    return group.as_text() + re.escape(group.closer)


def _refuse_inner_repeat(translated: str, inside: str) -> None:
    # `regex` compiles x+ as xx*, so each level of nesting would double time and memory.
    if _ONE_OR_MORE.search(translated):
        message = f"A glob repeats {inside} with +, but that is a repeat already. Keep one +."
        raise AxiomError(Code.PREDICATE_PARAMS, message)


def _anything_but(excluded: str, inside: str, rest: str) -> str:
    """picomatch's `!(…)`, which in the middle of a glob rules out a prefix, not a whole name."""
    spans_folders = "/" in inside
    if "*" in inside and _EXTENSION.fullmatch(rest):
        excluded += translate(rest)
    elif spans_folders or not rest.strip(")"):
        excluded += r"\Z"
    return f"(?:(?!{excluded}){_ANYTHING if spans_folders else _IN_SEGMENT})"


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
