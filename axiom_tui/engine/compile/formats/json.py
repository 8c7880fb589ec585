"""A plan in JSON. The standard parser keeps no positions, so they are sought only after a fault."""

import json
import math
import re

from axiom_tui.engine.compile.formats.positions import Node, Parsed, SyntaxProblem
from axiom_tui.model.json_text import TOO_DEEP, load_json
from axiom_tui.model.limits import MAX_JSON_DEPTH

# No fault of the schema lies deeper than artifacts.0.source.content.
_OUTLINE_DEPTH = 4
_GAP = re.compile(r"[\s,:]*+")
_TOKEN = re.compile(
    r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]'
    r"|(?P<number>NaN|-?Infinity|-?[0-9]++(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?)"
)
_DECODER = json.JSONDecoder(parse_int=float)


def parse(text: str) -> Parsed:
    try:
        document = load_json(text)
    except json.JSONDecodeError as error:
        raise SyntaxProblem(f"JSON syntax: {error.msg.removesuffix(' at')}", error.pos) from error
    except (ValueError, RecursionError) as error:
        raise _beyond_limits(text) from error
    return Parsed(document, lambda: _outline(text, _skip_gap(text, 0), _OUTLINE_DEPTH))


def _beyond_limits(text: str) -> SyntaxProblem:
    depth = 0
    for token in _TOKEN.finditer(text):
        if token["number"] and not math.isfinite(float(token["number"])):
            return SyntaxProblem("a number must be finite", *token.span())
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if depth > MAX_JSON_DEPTH:
            return SyntaxProblem(TOO_DEEP, *token.span())
    return SyntaxProblem(TOO_DEEP, 0)


def _outline(text: str, start: int, depth: int) -> Node:
    """The positions in a text that is known to be JSON, without the values."""
    if depth == 0 or text[start] not in "[{":
        return Node(None, start, _DECODER.raw_decode(text, start)[1])
    members: dict[str, Node] = {}
    offset = _skip_gap(text, start + 1)
    while text[offset] not in "]}":
        key, key_end = str(len(members)), offset
        if text[start] == "{":
            key, key_end = _DECODER.raw_decode(text, offset)
        members[key] = _outline(text, _skip_gap(text, key_end), depth - 1).starting_at(offset)
        offset = _skip_gap(text, members[key].end)
    return Node(None, start, offset + 1, members)


def _skip_gap(text: str, offset: int) -> int:
    gap = _GAP.match(text, offset)
    return gap.end() if gap else offset
