"""JSON with comments and trailing commas, parsed into values that know where they stand."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

_MOST_LEVELS = 100
_CLOSERS = {"{": "}", "[": "]"}
_GAP = re.compile(r"(?:[ \t\r\n]+|//[^\r\n]*|/\*.*?\*/|\A\ufeff)*+", re.DOTALL)
_SCALARS = json.JSONDecoder()


class Item(NamedTuple):
    """A member of an object or an element of an array. It starts at its key, if it has one."""

    key: str | int
    start: int
    node: "JsonNode"
    comma: int | None


@dataclass(frozen=True)
class JsonNode:
    start: int
    end: int
    value: Any
    items: list[Item] = field(default_factory=list)

    def item(self, key: str | int) -> Item:
        """Of a repeated key the last counts, as it does for the agents."""
        return next(item for item in reversed(self.items) if item.key == key)


def skip_gap(text: str, position: int) -> int:
    """Where the next thing starts that is neither space nor comment."""
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def parse(text: str) -> JsonNode:
    """Raises `json.JSONDecodeError`."""
    node = _value(text, skip_gap(text, 0), level=0)
    end = skip_gap(text, node.end)
    if end < len(text):
        raise json.JSONDecodeError("Expecting the end of the file", text, end)
    return node


def _value(text: str, start: int, level: int) -> JsonNode:
    if level > _MOST_LEVELS:
        raise json.JSONDecodeError("Nested too deeply", text, start)
    if text[start : start + 1] in _CLOSERS:
        return _container(text, start, level)
    if text.startswith(("NaN", "Infinity", "-Infinity"), start):  # only Python reads these
        raise json.JSONDecodeError("Expecting value", text, start)
    value, end = _SCALARS.raw_decode(text, start)
    return JsonNode(start, end, value)


def _container(text: str, start: int, level: int) -> JsonNode:
    closer = _CLOSERS[text[start]]
    items: list[Item] = []
    position = skip_gap(text, start + 1)
    while not text.startswith(closer, position):
        if items and items[-1].comma is None:
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, position)
        key, value_start = _key(text, position) if closer == "}" else (len(items), position)
        node = _value(text, value_start, level + 1)
        after = skip_gap(text, node.end)
        comma = after if text.startswith(",", after) else None
        items.append(Item(key, position, node, comma))
        position = after if comma is None else skip_gap(text, comma + 1)
    if closer == "]":
        return JsonNode(start, position + 1, [item.node.value for item in items], items)
    return JsonNode(start, position + 1, {item.key: item.node.value for item in items}, items)


def _key(text: str, start: int) -> tuple[str, int]:
    """The key, and where its value starts."""
    if not text.startswith('"', start):
        raise json.JSONDecodeError("Expecting a key in double quotes", text, start)
    key, end = _SCALARS.raw_decode(text, start)
    colon = skip_gap(text, end)
    if not text.startswith(":", colon):
        raise json.JSONDecodeError("Expecting ':'", text, colon)
    return key, skip_gap(text, colon + 1)
