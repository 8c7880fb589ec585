"""A plan in `.axm`: its grammar, and from its syntax tree to the document of a JSON plan."""

import json
from functools import cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from axiom_tui.engine.compile.formats.positions import Node, Parsed, SyntaxProblem
from axiom_tui.model.json_text import TOO_DEEP, load_json
from axiom_tui.model.limits import MAX_JSON_DEPTH
from axiom_tui.model.wire import API_VERSION

_KEYWORDS = (
    *("axiom", "plan", "intent", "profile", "capabilities", "meta", "check", "using"),
    *("artifact", "mode", "op", "inline", "cas", "ref", "template", "patch", "absent"),
)
_GRAMMAR = r"""
start: AXIOM STRING PLAN WORD LBRACE (_setting | check | artifact)* RBRACE
_setting: intent | profile | capabilities | meta
intent: INTENT STRING
profile: PROFILE WORD
capabilities: CAPABILITIES LSQB (WORD ("," WORD)*)? RSQB
meta: META object
check: CHECK WORD USING DOTTED object?

artifact: ARTIFACT STRING LBRACE (mode | op | inline | cas | ref | template | patch)* RBRACE
mode: MODE WORD
op: OP WORD
inline: INLINE HEREDOC
cas: CAS STRING
ref: REF STRING STRING
template: TEMPLATE DOTTED STRING object?
patch: PATCH WORD (STRING | ABSENT) HEREDOC

object: LBRACE (pair ("," pair)*)? RBRACE
pair: STRING ":" _value
array: LSQB (_value ("," _value)*)? RSQB
_value: object | array | STRING | LITERAL

LBRACE: "{"
RBRACE: "}"
LSQB: "["
RSQB: "]"
WORD: /[A-Za-z0-9_][A-Za-z0-9_-]*+/
DOTTED: /[A-Za-z0-9_][A-Za-z0-9_.-]*+/
STRING: /"(?:[^"\\\n]++|\\.)*+"/
LITERAL: /true|false|null|-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?/
HEREDOC: /<<(?P<tag>[A-Za-z0-9_-]++)[ \t]*+\n(?:(?!(?P=tag)(?![^\n])).*+\n)*+(?P=tag)(?![^\n])/

%ignore /[ \t\r\n]++/
%ignore /\/\/.*+/
%ignore /\/\*(?:[^*]++|\*(?!\/))*+\*\//
"""
_SPELLING = {
    **{keyword.upper(): f"`{keyword}`" for keyword in _KEYWORDS},
    "LBRACE": "`{`",
    "RBRACE": "`}`",
    "LSQB": "`[`",
    "RSQB": "`]`",
    "COMMA": "`,`",
    "COLON": "`:`",
    "WORD": "a name",
    "DOTTED": "a dotted name",
    "STRING": "a string in double quotes, on one line",
    "LITERAL": "a JSON value",
    "HEREDOC": "a heredoc: `<<END`, its lines, and a line that is exactly `END`",
    "$END": "the end of the file",
}


@cache
def grammar() -> Lark:
    keywords = [f"{word.upper()}: /{word}(?![A-Za-z0-9_-])/" for word in _KEYWORDS]
    return Lark(_GRAMMAR + "\n".join(keywords), parser="lalr")


def syntax_problem(text: str, error: UnexpectedCharacters | UnexpectedToken) -> SyntaxProblem:
    ran_out = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    offset = len(text) if ran_out else error.pos_in_stream or 0
    if text.startswith("/*", offset):
        return SyntaxProblem("this comment is never closed; end it with `*/`", offset)
    accepted = error.interactive_parser.accepts()  # type: ignore[no-untyped-call]
    expected = " or ".join(words for name, words in _SPELLING.items() if name in accepted)
    return SyntaxProblem(f".axm syntax: expected {expected}", offset, min(offset + 1, len(text)))


_SOURCE_FIELDS = {
    "inline": ("content",),
    "cas": ("digest",),
    "ref": ("uri", "digest"),
    "template": ("emitter", "template", "params"),
    "patch": ("format", "preImage", "body"),
}


def parse(text: str) -> Parsed:
    try:
        tree = grammar().parse(text)
    except (UnexpectedCharacters, UnexpectedToken) as error:
        raise syntax_problem(text, error) from error
    root = _plan(tree)
    return Parsed(root.value, lambda: root)


def _plan(tree: Tree[Any]) -> Node:
    _, version, keyword, name, _, *statements, closer = tree.children
    if _value(version).value != "2":
        raise SyntaxProblem('the only version is "2"', *_span(version))
    start, end = _span(keyword)[0], _span(closer)[1]
    members = {
        "apiVersion": Node(API_VERSION, *_span(version)),
        "kind": Node("Plan", *_span(keyword)),
        "name": _value(name),
    }
    artifacts, checks = [], []
    for statement in statements:
        if statement.data == "artifact":
            artifacts.append(_artifact(statement))
        elif statement.data == "check":
            checks.append(_check(statement))
        else:
            _set_once(members, *_setting(statement))
    members["artifacts"] = Node.of_list(artifacts, start, end)
    members["checks"] = Node.of_list(checks, start, end)
    return Node.of_object(members, start, end)


def _setting(statement: Tree[Any]) -> tuple[str, Node]:
    keyword, *arguments = statement.children
    start, end = _span(statement)
    if keyword == "capabilities":
        return "capabilities", Node.of_list([_value(word) for word in arguments[1:-1]], start, end)
    key = "metadata" if keyword == "meta" else str(keyword)
    return key, _value(arguments[0]).starting_at(start)


def _check(statement: Tree[Any]) -> Node:
    _, name, _, predicate, *params = statement.children
    members = {
        "id": _value(name),
        "predicate": _value(predicate),
        "params": _value(params[0]) if params else Node({}, *_span(statement)),
    }
    return Node.of_object(members, *_span(statement))


def _artifact(statement: Tree[Any]) -> Node:
    _, path, _, *fields, _ = statement.children
    members = {"path": _value(path)}
    for field in fields:
        if field.data in _SOURCE_FIELDS:
            _set_once(members, "source", _source(field))
        else:
            _set_once(members, *_setting(field))
    return Node.of_object(members, *_span(statement))


def _source(field: Tree[Any]) -> Node:
    keyword, *arguments = field.children
    values = [_value(argument) for argument in arguments]
    members = dict(zip(_SOURCE_FIELDS[str(keyword)], values, strict=False))
    if keyword == "patch":
        members["body"].value += "\n"
    return Node.of_object({"type": _value(keyword)} | members, *_span(field))


def _set_once(members: dict[str, Node], key: str, node: Node) -> None:
    if key in members:
        raise SyntaxProblem(f"this is a second {key}; keep one", node.start, node.end)
    members[key] = node


def _value(part: Any, depth: int = 0) -> Node:
    if isinstance(part, Token):
        return Node(_token_value(part), *_span(part))
    if depth >= MAX_JSON_DEPTH:
        raise SyntaxProblem(TOO_DEEP, *_span(part))
    inside = part.children[1:-1]
    if part.data == "array":
        return Node.of_list([_value(item, depth + 1) for item in inside], *_span(part))
    pairs = [pair.children for pair in inside]
    members = {_token_value(key): _value(item, depth + 1) for key, item in pairs}
    return Node.of_object(members, *_span(part))


def _token_value(token: Token) -> Any:
    if token.type == "HEREDOC":
        return token.partition("\n")[2].rpartition("\n")[0]
    if token.type not in ("STRING", "LITERAL"):
        return str(token)
    start, end = _span(token)
    try:
        return load_json(str(token))
    except json.JSONDecodeError as error:
        message = f"a string is written as in JSON: {error.msg.removesuffix(' at')}"
        raise SyntaxProblem(message, start + error.pos, end) from error
    except ValueError as error:
        raise SyntaxProblem("a number must be finite", start, end) from error


def _span(part: Any) -> tuple[int, int]:
    first = last = part
    while isinstance(first, Tree):
        first = first.children[0]
    while isinstance(last, Tree):
        last = last.children[-1]
    return first.start_pos, last.end_pos
