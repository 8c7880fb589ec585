"""JSON with comments and trailing commas: parsing it, and editing it by splicing its text."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from axiom_tui.agents.setup.formats.document import BOM, ConfigText, Document, Keys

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


_SPACE = " \t\r\n"
_INDENT = re.compile(r"[ \t]*")


class JsonDocument(Document):
    def __init__(self, source: ConfigText) -> None:
        super().__init__(source)
        self._parsed: tuple[str, JsonNode] | None = None

    def data(self) -> dict[str, Any]:
        return {} if self._is_void() else self._node(()).value

    def put(self, keys: Keys, value: Any) -> None:
        self._make_parents(keys)
        if _on_one_line(self._text_of(self._node(keys[:-1]))) and self.get(keys[:-1]):
            written = json.dumps(value, ensure_ascii=False)
        else:
            written = json.dumps(value, ensure_ascii=False, indent=self._indent_unit())
        self._place(keys, written.split("\n"))

    def copy_in(self, keys: Keys, origin: ConfigText, origin_keys: Keys) -> None:
        other = JsonDocument(origin)
        node = other._node(origin_keys)
        indent = other._indent_at(node.start)
        lines = re.split(r"\r?\n", other._text_of(node))
        self._make_parents(keys)
        self._place(keys, [line.removeprefix(indent) for line in lines])

    def remove(self, keys: Keys) -> None:
        parent = self._node(keys[:-1])
        item = parent.item(keys[-1])
        # From the back, so that the earlier positions hold.
        if item.comma is not None:
            self._splice(item.comma, item.comma + 1, "")
        self._cut(item)
        if item.comma is None and len(parent.items) > 1 and (comma := parent.items[-2].comma):
            self._splice(comma, comma + 1, "")
        parent = self._node(keys[:-1])
        if not self._text_of(parent)[1:-1].strip(_SPACE):
            self._splice(parent.start + 1, parent.end - 1, "")

    def has_comments(self, keys: Keys) -> bool:
        return bool(self._text_of(self._node(keys))[1:-1].strip(_SPACE))

    def _is_void(self) -> bool:
        return skip_gap(self.source.text, 0) == len(self.source.text)

    def _node(self, keys: Keys) -> JsonNode:
        text = self.source.text
        if self._parsed is None or self._parsed[0] != text:
            try:
                self._parsed = text, parse(text)
            except json.JSONDecodeError as error:
                raise self.source.error(error.msg.removesuffix(" at"), error.lineno) from error
        node = self._parsed[1]
        if not isinstance(node.value, dict):
            raise self.source.error("Expecting an object", text.count("\n", 0, node.start) + 1)
        for key in keys:
            node = node.item(key).node
        return node

    def _make_parents(self, keys: Keys) -> None:
        if self._is_void():
            newline = self.source.newline
            open_line = self.source.text.removeprefix(BOM).rpartition("\n")[2]
            self.source.text += f"{newline if open_line else ''}{{}}{newline}"
        if self.get(keys[:-1]) is None:
            self.put(keys[:-1], {})

    def _place(self, keys: Keys, lines: list[str]) -> None:
        parent, key = self._node(keys[:-1]), keys[-1]
        if any(item.key == key for item in parent.items):
            item = parent.item(key)
            written = (self.source.newline + self._indent_at(item.start)).join(lines)
            self._splice(item.node.start, item.node.end, written)
            return
        label = f"{json.dumps(key, ensure_ascii=False)}: " if isinstance(key, str) else ""
        lines = [label + lines[0], *lines[1:]]
        if parent.items:
            self._add_last(parent, lines)
        else:
            self._add_first(parent, lines)

    def _add_first(self, parent: JsonNode, lines: list[str]) -> None:
        outer = self.source.newline + self._indent_at(parent.start)
        inner = outer + self._indent_unit()
        end = self._end_of_content(parent.end - 1)
        self._splice(end, parent.end - 1, inner + inner.join(lines) + outer)

    def _add_last(self, parent: JsonNode, lines: list[str]) -> None:
        last = parent.items[-1]
        line_break = self.source.newline + self._indent_at(last.start)
        written = line_break.join(lines) + ("" if last.comma is None else ",")
        if _on_one_line(self.source.text[parent.start : last.start]):
            position = last.node.end if last.comma is None else last.comma + 1
            self._splice(position, position, " " + written)
        else:
            position = self._end_of_content(parent.end - 1)
            self._splice(position, position, line_break + written)
        if last.comma is None:
            self._splice(last.node.end, last.node.end, ",")

    def _cut(self, item: Item) -> None:
        """The space before an item goes with it, unless its line break is still needed."""
        text = self.source.text
        start = self._end_of_content(item.start)
        rest_of_line = text[item.node.end :].partition("\n")[0]
        if rest_of_line.strip(_SPACE) and not _on_one_line(text[start : item.start]):
            start = item.start
        self._splice(start, item.node.end, "")

    def _end_of_content(self, position: int) -> int:
        return len(self.source.text[:position].rstrip(_SPACE))

    def _indent_at(self, position: int) -> str:
        indent = _INDENT.match(self.source.text, self.source.text.rfind("\n", 0, position) + 1)
        return indent.group() if indent else ""

    def _indent_unit(self) -> str:
        indents = (self._indent_at(item.start) for item in self._node(()).items)
        return next(filter(None, indents), "  ")

    def _text_of(self, node: JsonNode) -> str:
        return self.source.text[node.start : node.end]

    def _splice(self, start: int, end: int, written: str) -> None:
        self.source.text = self.source.text[:start] + written + self.source.text[end:]


def _on_one_line(text: str) -> bool:
    return "\n" not in text
