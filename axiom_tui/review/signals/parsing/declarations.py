"""How each language's test runners declare a test or a group of tests, and skip it."""

import re
from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node

from axiom_tui.review.signals.parsing.grammars import line_of, text_of
from axiom_tui.review.signals.parsing.paths import GO, JAVASCRIPT, PYTHON, RUST, TSX, TYPESCRIPT
from axiom_tui.review.signals.parsing.protocol import Skip

_PYTHON_SKIP = re.compile(r"\b(?:skip|xfail|expectedFailure|(skipif|skipIf|skipUnless))\b")
_PYTHON_CONDITION = re.compile(r"\bparam\(|\bxfail\(\s*(?!reason|strict|raises|run|\))")
_ALWAYS_TRUE = re.compile(r"\bskip[iI]f\(\s*(?:True|true)\b")
# A name such as `browserTest` or `itOnLinux` is taken for a project's wrapper around `test`.
_SCRIPT_RUNNER = re.compile(
    r"([xf]??)(?:(it|test|specify|(\w+Test|(?:it|test)[A-Z]\w*))|describe|suite|context)"
)
_SCRIPT_SKIPS = {"skip", "todo", "fixme", "failing", "fails", "fail", "ignore"}
_SCRIPT_CONDITIONS = {"skipIf", "runIf"}
_SCRIPT_MODIFIERS = {"only", "each", "for", "concurrent", "sequential", "serial", "parallel"}
_GO_TEST = re.compile(r"(?!TestMain\Z)(?:Test|Fuzz|Example)(?![a-z])")
_RUST_TEST = re.compile(r"#\[(?:\w+::)*(?:test|rstest|test_case|wasm_bindgen_test|quickcheck)\b")
_RUST_SKIP = re.compile(
    r"#\[(?:ignore\b|cfg\((?:any\(\)|false|FALSE)\)|(cfg_attr)\(.*,\s*ignore\b)"
)


class Declaration(NamedTuple):
    is_group: bool
    name: str
    parts: list[Node]
    """All of it but its name. The body is last."""
    skips: list[Skip]
    focused: bool = False


def python_skips(node: Node) -> list[Skip]:
    """In a decorator, or in what is assigned to `pytestmark`."""
    text = text_of(node)
    code = re.sub(r"""#.*|"[^"\n]*"|'[^'\n]*'""", "''", text)
    has_condition = bool(_PYTHON_CONDITION.search(code))
    is_certain = bool(_ALWAYS_TRUE.search(code))
    return [
        Skip(line_of(node), (bool(match[1]) or has_condition) and not is_certain)
        for match in _PYTHON_SKIP.finditer(code)
        if not code.startswith("=", match.end())
    ]


def _python(node: Node) -> Declaration | None:
    name, body = text_of(node.child_by_field_name("name")), node.child_by_field_name("body")
    is_group = node.type == "class_definition"
    if body is None or not (is_group or name.startswith("test")):
        return None
    decorators = _preceding(node, "decorator")
    if any(re.match(r"@[\w.]*fixture\b", text_of(each)) for each in decorators):
        return None
    skips = [skip for decorator in decorators for skip in python_skips(decorator)]
    return Declaration(is_group, name, [*decorators, body], skips)


def _script(node: Node) -> Declaration | None:
    callee, arguments = node.child_by_field_name("function"), node.child_by_field_name("arguments")
    first, *modifiers = _names_in(callee)
    runner = _SCRIPT_RUNNER.fullmatch(first)
    if not runner or not callee or not arguments or arguments.type != "arguments":
        return None
    if {*modifiers} - _SCRIPT_SKIPS - _SCRIPT_CONDITIONS - _SCRIPT_MODIFIERS - {"describe"}:
        return None
    values = [each for each in arguments.named_children if each.type != "comment"]
    has_title = bool(values) and values[0].type in ("string", "template_string")
    has_function = any("function" in each.type for each in values[1:])
    if not ((has_title and has_function) if runner[3] else (has_title or has_function)):
        return None
    options = " ".join(text_of(each) for each in values[1:-1] if each.type == "object")
    skips = []
    if runner[1] == "x" or _SCRIPT_SKIPS & {*modifiers} or len(values) == 1:
        # A new test without a body is a note of work to do.
        skips.append(Skip(line_of(node), conditional=len(values) == 1))
    elif _SCRIPT_CONDITIONS & {*modifiers}:
        skips.append(Skip(line_of(node), not _ALWAYS_TRUE.search(text_of(callee))))
    elif option := re.search(r"""\b(?:skip|todo): *(?!false| )(true|["'])?""", options):
        skips.append(Skip(line_of(node), conditional=not option[1]))
    focused = runner[1] == "f" or "only" in modifiers or bool(re.search(r"\bonly: *true", options))
    name = text_of(values[0])[1:-1] if has_title else text_of(values[0])
    is_group = not runner[2] or "describe" in modifiers
    tables = [callee] if callee.type == "call_expression" else []
    bodies = [each.child_by_field_name("body") or each for each in values[1:]]
    return Declaration(is_group, name, tables + bodies, skips, focused)


def _names_in(callee: Node | None) -> list[str]:
    """`test.each(table).skip` gives test, each and skip."""
    names = []
    while callee and callee.type in ("member_expression", "call_expression"):
        if callee.type == "member_expression":
            names.append(text_of(callee.child_by_field_name("property")))
        callee = callee.child(0)
    first = text_of(callee) if callee and callee.type == "identifier" else ""
    return names[::-1] if first == "Deno" and names else [first, *names[::-1]]


def _go(node: Node) -> Declaration | None:
    name, body = text_of(node.child_by_field_name("name")), node.child_by_field_name("body")
    return Declaration(False, name, [body], []) if body and _GO_TEST.match(name) else None


def _rust(node: Node) -> Declaration | None:
    name, body = text_of(node.child_by_field_name("name")), node.child_by_field_name("body")
    attributes = _preceding(node, "attribute_item")
    is_group = node.type == "mod_item"
    if not body or not (is_group or any(_RUST_TEST.match(text_of(each)) for each in attributes)):
        return None
    skips = [
        Skip(line_of(each), conditional=bool(match[1]))
        for each in attributes
        if (match := _RUST_SKIP.match(" ".join(text_of(each).split())))
    ]
    return Declaration(is_group, name, [*attributes, body], skips)


def _preceding(node: Node, kind: str) -> list[Node]:
    found, sibling = [], node.prev_named_sibling
    while sibling and (sibling.type == kind or sibling.type.endswith("comment")):
        found += [sibling] if sibling.type == kind else []
        sibling = sibling.prev_named_sibling
    return found[::-1]


READERS: dict[str, dict[str, Callable[[Node], Declaration | None]]] = {
    PYTHON: {"class_definition": _python, "function_definition": _python},
    **{language: {"call_expression": _script} for language in (JAVASCRIPT, TYPESCRIPT, TSX)},
    GO: {"function_declaration": _go, "method_declaration": _go},
    RUST: {"function_item": _rust, "mod_item": _rust},
}
"""For each language, the types of node that can declare a test."""
