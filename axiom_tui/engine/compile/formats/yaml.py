"""A plan in YAML 1.2, with the core schema.

Values are built from the parser's events. The library's own loader would lose their positions,
make dates of some texts, and put no bound on aliases.
"""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError
from ruamel.yaml.scanner import Scanner

from axiom_tui.engine.compile.formats.positions import Node, Parsed, SyntaxProblem
from axiom_tui.model.json_text import TOO_DEEP, json_number
from axiom_tui.model.limits import MAX_JSON_DEPTH, MIB

MAX_ALIASED_CHARACTERS = MIB

_TEXT_TAG = "tag:yaml.org,2002:str"
_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_DECIMAL = re.compile(r"[-+]?(?:\.[0-9]++|[0-9]++(?:\.[0-9]*+)?)(?:[eE][-+]?[0-9]++)?")
_OCTAL_OR_HEX = re.compile(r"0o[0-7]++|0x[0-9a-fA-F]++")
_NOT_FINITE = re.compile(r"[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)")
# The library takes these for line breaks, as YAML 1.1 did, which would change a file's content.
_OLD_LINE_BREAK = re.compile("[\x85\u2028\u2029]")
_NEEDS_ESCAPE = "YAML cannot hold this character as it is; write its escape in double quotes"

_Place = tuple[str | int, ...]


class _Anchor(NamedTuple):
    node: Node
    characters: int
    """How long its text is with every alias in it written out."""


class _ShallowScanner(Scanner):
    """Each open bracket slows the library's look-ahead, which runs before any event is seen."""

    def fetch_more_tokens(self) -> Any:
        if self.flow_level > MAX_JSON_DEPTH:
            raise SyntaxProblem(TOO_DEEP, self.reader.index - 1)
        return super().fetch_more_tokens()


def parse(text: str) -> Parsed:
    if found := _OLD_LINE_BREAK.search(text):
        raise SyntaxProblem(_NEEDS_ESCAPE, *found.span())
    root = _Builder(_events(text)).document()
    return Parsed(root.value, lambda: root)


def _events(text: str) -> Iterator[Any]:
    yaml = YAML(typ="safe", pure=True)
    yaml.Scanner = _ShallowScanner
    offset = 0
    try:
        for event in yaml.parse(text):
            offset = event.end_mark.index
            yield event
    except MarkedYAMLError as error:
        message = " ".join(filter(None, ["YAML syntax:", error.context, error.problem]))
        raise SyntaxProblem(
            message[:200], (error.problem_mark or error.context_mark).index
        ) from error
    except ReaderError as error:
        raise SyntaxProblem(_NEEDS_ESCAPE, error.position) from error
    except (ValueError, OverflowError, AssertionError) as error:
        raise SyntaxProblem(
            "an escape or a %YAML version after here is out of range", offset
        ) from error


class _Builder:
    def __init__(self, stream: Iterator[Any]) -> None:
        self._stream = stream
        self._anchors: dict[str, _Anchor] = {}
        self._aliased_characters = 0

    def document(self) -> Node:
        next(self._stream)  # the start of the stream
        if isinstance(next(self._stream), events.StreamEndEvent):
            raise SyntaxProblem("it is empty", 0)
        root = self._node(next(self._stream), ())
        next(self._stream)  # the end of the document
        following = next(self._stream)
        if not isinstance(following, events.StreamEndEvent):
            raise _fault(following, "a second YAML document starts; give each plan its own file")
        return root

    def _node(self, event: Any, place: _Place) -> Node:
        if isinstance(event, events.AliasEvent):
            return self._alias(event)
        aliased_before = self._aliased_characters
        is_scalar = isinstance(event, events.ScalarEvent)
        if event.tag is not None and not (is_scalar and event.tag == _TEXT_TAG):
            raise _fault(event, "the only tag that is read is !!str; remove this one")
        if is_scalar:
            node = Node(_scalar(event, place), event.start_mark.index, event.end_mark.index)
        elif len(place) >= MAX_JSON_DEPTH:
            raise _fault(event, TOO_DEEP)
        elif isinstance(event, events.SequenceStartEvent):
            node = self._list(event, place)
        else:
            node = self._object(event, place)
        if event.anchor is not None:
            aliased_inside = self._aliased_characters - aliased_before
            self._anchors[event.anchor] = _Anchor(node, node.end - node.start + aliased_inside)
        return node

    def _alias(self, event: Any) -> Node:
        anchor = self._anchors.get(event.anchor)
        if anchor is None:
            raise _fault(event, "this alias names no value that ends before it")
        self._aliased_characters += anchor.characters
        if self._aliased_characters > MAX_ALIASED_CHARACTERS:
            raise _fault(event, "aliases repeat more than the limit of 1 MiB; write the values out")
        return Node(anchor.node.value, event.start_mark.index, event.end_mark.index)

    def _list(self, opener: Any, place: _Place) -> Node:
        items: list[Node] = []
        while not isinstance(event := next(self._stream), events.SequenceEndEvent):
            items.append(self._node(event, (*place, len(items))))
        return Node.of_list(items, opener.start_mark.index, event.end_mark.index)

    def _object(self, opener: Any, place: _Place) -> Node:
        members: dict[str, Node] = {}
        while not isinstance(event := next(self._stream), events.MappingEndEvent):
            if not isinstance(event, events.ScalarEvent):
                raise _fault(event, "a key must be text")
            key = event.value
            if key in members:
                raise _fault(event, "this key appears twice; keep one")
            member = self._node(next(self._stream), (*place, key))
            members[key] = member.starting_at(event.start_mark.index)
        return Node.of_object(members, opener.start_mark.index, event.end_mark.index)


def _scalar(event: Any, place: _Place) -> Any:
    text = event.value
    # `mode: 0755` would be the number 755.
    is_mode = len(place) == 3 and (place[0], place[2]) == ("artifacts", "mode")
    if event.style or event.tag or is_mode:
        return text
    try:
        if _DECIMAL.fullmatch(text):
            return json_number(text)
        if _OCTAL_OR_HEX.fullmatch(text):
            return json_number(int(text, 0))
        if _NOT_FINITE.fullmatch(text):
            return json_number(math.inf)
    except (ValueError, OverflowError) as error:
        raise _fault(event, "a number must be finite; put text in quotes") from error
    return _WORDS.get(text, text)


def _fault(event: Any, message: str) -> SyntaxProblem:
    return SyntaxProblem(message, event.start_mark.index, event.end_mark.index)
