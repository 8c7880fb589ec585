"""The first error in a JSON, YAML or TOML file."""

import json
import re
from collections.abc import Iterator
from typing import Any

from axiom_tui.review.signals.parsing.protocol import ParseError, Source

_ALLOWS_COMMENTS = re.compile(
    r"(?:^|/)(?:\.vscode/.+|\.zed/.+|(?:[^/]*\.)?[tj]sconfig[^/]*|\.?devcontainer[^/]*|[^/]+\.jsonc"
    r"|(?:\.eslintrc|\.babelrc|\.oxlintrc|deno|turbo|tslint|typedoc|api-extractor|\.?cspell"
    r"|appsettings[^/]*|language-configuration)\.json)\Z"
)
_NEVER_ALLOWS_COMMENTS = re.compile(r"(?:^|/)(?:package(?:-lock)?|composer)\.json\Z")
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*(?s:.*?)\*/")
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")
_NOT_A_NUMBER = re.compile(rf"{_STRING}|(NaN|Infinity)")
_TOML_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)\Z")


def json_error(source: Source, earlier: Source | None) -> ParseError | None:
    """Comments are allowed where the name, or the file as it first came, says so."""
    text = source.text
    error = _strict_json_error(text)
    if error is None or _NEVER_ALLOWS_COMMENTS.search(source.path):
        return error
    if _is_json_lines(text):
        return None
    plain = _COMMENT.sub(_blank_unless_string, text)
    first = earlier.text if earlier else text
    if _ALLOWS_COMMENTS.search(source.path) or _COMMENT.sub(_blank_unless_string, first) != first:
        return _strict_json_error(_TRAILING_COMMA.sub(_blank_unless_string, plain))
    return error


def _strict_json_error(text: str) -> ParseError | None:
    constants: list[str] = []
    try:
        json.loads(text, parse_int=str, parse_constant=constants.append)
    except json.JSONDecodeError as error:
        return ParseError(error.lineno, error.msg.removesuffix(" at").removesuffix(" starting"))
    if not constants:
        return None
    found = next(match for match in _NOT_A_NUMBER.finditer(text) if match[1])
    return ParseError(text.count("\n", 0, found.start()) + 1, f"JSON has no {found[1]}")


def _is_json_lines(text: str) -> bool:
    lines = text.strip().split("\n")
    return len(lines) > 1 and not any(map(_strict_json_error, lines))


def _blank_unless_string(match: re.Match[str]) -> str:
    return match[1] or " " + "\n" * match[0].count("\n")


def yaml_error(text: str) -> ParseError | None:
    """Nothing is constructed, so any tag is allowed and no alias is expanded."""
    from ruamel.yaml import YAML  # slow to import
    from ruamel.yaml.error import MarkedYAMLError
    from ruamel.yaml.reader import ReaderError

    try:
        for document in YAML(typ="safe", pure=True).compose_all(text):
            if lines := list(_lines_of_repeated_keys(document)):
                return ParseError(min(lines), "a key is repeated")
    except MarkedYAMLError as error:
        # What is left open is noticed only later, and the context is where it was opened.
        is_late = re.search(
            "simple key|a quoted scalar|flow (sequence|mapping)", error.context or ""
        )
        mark = error.context_mark if is_late else error.problem_mark
        return ParseError(mark.line + 1, error.problem)
    except ReaderError as error:
        return ParseError(text.count("\n", 0, error.position) + 1, error.reason)
    return None


def _lines_of_repeated_keys(document: Any) -> Iterator[int]:
    nodes, seen = [document], set()
    while nodes:
        node = nodes.pop()
        if node.id == "scalar" or id(node) in seen:
            continue
        seen.add(id(node))
        if node.id == "sequence":
            nodes += node.value
            continue
        keys = set()
        for key, value in node.value:
            nodes.append(value)
            if key.id == "scalar" and key.value != "<<":
                if (key.tag, key.value) in keys:
                    yield key.start_mark.line + 1
                keys.add((key.tag, key.value))


def toml_error(text: str) -> ParseError | None:
    import tomllib

    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        if _is_toml_1_1(text):
            return None
        place = _TOML_PLACE.search(str(error))
        line = int(place[1]) if place and place[1] else text.count("\n") + 1
        return ParseError(line, _TOML_PLACE.sub("", str(error)))
    return None


def _is_toml_1_1(text: str) -> bool:
    """It lets an inline table span lines, which `tomllib` accepts only from Python 3.15."""
    import tomlkit  # slow to import, and to run
    from tomlkit.exceptions import TOMLKitError

    try:
        tomlkit.parse(text).unwrap()
    except TOMLKitError:
        return False
    return True
