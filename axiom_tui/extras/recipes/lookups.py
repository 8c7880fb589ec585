"""The three things that a step can do."""

import math
import time
from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Any, Literal, TypeVar

import regex
from pydantic import Field

from axiom_tui.agents.mcp.schemas import full_schema_of
from axiom_tui.engine.checks.globs import GlobSet
from axiom_tui.extras.recipes.view import FileList, View, readable_path
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wire import Omittable, Positive, Text, Wire
from axiom_tui.review.privacy.redaction import REDACTED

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


Lookup = Literal["read", "glob", "grep"]
Found = dict[str, Any]

_READ_CHARACTERS = 48_000
_LINE_CHARACTERS = 2000
_MATCH_CHARACTERS = 300
_MATCH_LEAD = 100
_REDACTION_NOTICE = (
    f"Credentials in this file read as {REDACTED}. Writing this text back would destroy them, "
    "so change the file with a patch."
)

_Parameters = TypeVar("_Parameters", bound=Wire)
_Pattern = Annotated[str, Field(min_length=1, max_length=512)]
_Limit = Annotated[int, Field(ge=1, le=2000)]


class _Read(Wire):
    path: Text
    offset: Positive = 1
    limit: _Limit = 200


class _Glob(Wire):
    pattern: _Pattern
    path: Text = ""
    limit: _Limit = 100


class _Grep(Wire):
    pattern: _Pattern
    path: Text | list[Text] = ""
    include: Omittable[_Pattern] = None
    ignore_case: bool = False
    limit: _Limit = 100


def look_up(view: View, lookup: Lookup, parameters: dict[str, Any]) -> Found:
    match lookup:
        case "read":
            return _read(view, _parsed(_Read, lookup, parameters))
        case "glob":
            return _glob(view, _parsed(_Glob, lookup, parameters))
        case "grep":
            return _grep(view, _parsed(_Grep, lookup, parameters))


def _parsed(model: type[_Parameters], lookup: Lookup, parameters: dict[str, Any]) -> _Parameters:
    try:
        return model.from_wire(parameters, Code.INVALID_INPUT, f"The input of {lookup}")
    except AxiomError as error:
        error.message += f" It takes {', '.join(full_schema_of(model)['properties'])}."
        raise


def _read(view: View, asked: _Read) -> Found:
    view.checkpoint()
    path = readable_path(asked.path)
    file = view.text(path)
    if asked.offset > max(1, len(file.lines)):
        message = f"{path} ends at line {len(file.lines)}. Give a smaller offset."
        raise AxiomError(Code.INVALID_INPUT, message, path)
    wanted = file.lines[asked.offset - 1 :][: asked.limit]
    shown, room = [], _READ_CHARACTERS
    for line in wanted:
        kept = line[:_LINE_CHARACTERS]
        room -= len(kept) + 1
        if room < 0:
            break
        shown.append(kept)
    following = asked.offset + len(shown)
    has_more = following <= len(file.lines)
    found: Found = {
        "path": path,
        "totalLines": len(file.lines),
        "encoding": file.encoding,
        "crlf": file.crlf,
        "truncated": has_more or shown != wanted,
    }
    if has_more:
        found["nextOffset"] = following
    if file.redacted:
        found["notice"] = _REDACTION_NOTICE
    return found | {"text": "\n".join(shown)}


def _glob(view: View, asked: _Glob) -> Found:
    glob, folder = glob_from(asked.pattern), readable_path(asked.path)
    if not view.is_folder(folder):
        message = f"{folder} is not a folder, or is behind a link. Correct `path`, or leave it out."
        raise AxiomError(Code.NOT_FOUND, message, folder)
    listing = view.files_under(folder)
    paths = []
    for path in listing.paths:
        view.checkpoint()
        if glob.matches(path.removeprefix(f"{folder}/")):
            paths.append(path)
    truncated = listing.truncated or len(paths) > asked.limit
    return {"truncated": truncated, "paths": paths[: asked.limit]}


def _grep(view: View, asked: _Grep) -> Found:
    expression = expression_from(asked.pattern, asked.ignore_case)
    listing = _searched(view, asked)
    skipped = []

    def search() -> Iterator[Found]:
        for path in listing.paths:
            view.checkpoint()
            try:
                lines = view.text(path).lines
            except (AxiomError, OSError):
                # One odd file must not spoil a search of many.
                if isinstance(asked.path, str) and path == readable_path(asked.path):
                    raise
                skipped.append(path)
                continue
            for index, column in matches_in(path, lines, expression):
                yield {"path": path, "line": index + 1, "text": _around(lines[index], column)}

    matches = list(islice(search(), asked.limit + 1))
    kept = matches[: asked.limit]
    return {
        "truncated": listing.truncated or len(matches) > asked.limit,
        "skipped": len(skipped),
        "paths": list(dict.fromkeys(each["path"] for each in kept)),
        "matches": kept,
    }


def _searched(view: View, asked: _Grep) -> FileList:
    places = [asked.path] if isinstance(asked.path, str) else asked.path
    include = asked.include
    glob = include and glob_from(include if "/" in include else f"**/{include}")
    paths, truncated = [], False
    for place in dict.fromkeys(map(readable_path, places)):
        is_folder = view.is_folder(place)
        view.require_public(place, is_folder)
        listing = view.files_under(place) if is_folder else FileList([place], False)
        truncated |= listing.truncated
        for path in listing.paths:
            view.checkpoint()
            if not glob or glob.matches(path) or glob.matches(path.removeprefix(f"{place}/")):
                paths.append(path)
    return FileList(list(dict.fromkeys(paths)), truncated)


def _around(line: str, column: int) -> str:
    start = max(0, min(column - _MATCH_LEAD, len(line) - _MATCH_CHARACTERS))
    end = start + _MATCH_CHARACTERS
    return ("…" if start else "") + line[start:end] + ("…" if end < len(line) else "")
