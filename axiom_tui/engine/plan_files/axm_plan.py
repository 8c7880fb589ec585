"""A plan in `.axm`: from its syntax tree to the document that a JSON plan would be."""

import json
from typing import Any

from lark import Token, Tree, UnexpectedCharacters, UnexpectedToken

from axiom_tui.engine.plan_files.axm_grammar import grammar, syntax_fault
from axiom_tui.engine.plan_files.located import Fault, Node, Parsed
from axiom_tui.model.json_text import TOO_DEEP, load_json
from axiom_tui.model.limits import MAX_JSON_DEPTH
from axiom_tui.model.wire import API_VERSION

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
        raise syntax_fault(text, error) from error
    root = _plan(tree)
    return Parsed(root.value, lambda: root)


def _plan(tree: Tree[Any]) -> Node:
    _, version, keyword, name, _, *statements, closer = tree.children
    if _value(version).value != "2":
        raise Fault('the only version is "2"', *_span(version))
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
        raise Fault(f"this is a second {key}; keep one", node.start, node.end)
    members[key] = node


def _value(part: Any, depth: int = 0) -> Node:
    if isinstance(part, Token):
        return Node(_token_value(part), *_span(part))
    if depth >= MAX_JSON_DEPTH:
        raise Fault(TOO_DEEP, *_span(part))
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
        raise Fault(message, start + error.pos, end) from error
    except ValueError as error:
        raise Fault("a number must be finite", start, end) from error


def _span(part: Any) -> tuple[int, int]:
    first = last = part
    while isinstance(first, Tree):
        first = first.children[0]
    while isinstance(last, Tree):
        last = last.children[-1]
    return first.start_pos, last.end_pos
