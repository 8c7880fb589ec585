"""Parsing with tree-sitter, and the first error in JavaScript, TypeScript, Go or Rust."""

import re
from collections.abc import Iterator
from functools import cache, partial
from importlib import import_module

from tree_sitter import Language, Node, Parser

from axiom_tui.review.signals.parsing.gaps import GAPS
from axiom_tui.review.signals.parsing.paths import (
    GO,
    JAVASCRIPT,
    PYTHON,
    RUST,
    TSX,
    TYPESCRIPT,
    YAML,
)
from axiom_tui.review.signals.parsing.protocol import ParseError, Source

_GRAMMARS = {
    PYTHON: ("tree_sitter_python", "language"),
    JAVASCRIPT: ("tree_sitter_javascript", "language"),
    TYPESCRIPT: ("tree_sitter_typescript", "language_typescript"),
    TSX: ("tree_sitter_typescript", "language_tsx"),
    GO: ("tree_sitter_go", "language"),
    RUST: ("tree_sitter_rust", "language"),
    YAML: ("tree_sitter_yaml", "language"),
}
_BINDING_FIELDS = {
    "export_statement": ("declaration",),
    "class_declaration": ("name",),
    "variable_declarator": ("name",),
    "import_specifier": ("alias", "name"),
    "pair_pattern": ("value",),
}
_BINDING_LISTS = {
    *("import_statement", "import_clause", "named_imports", "namespace_import"),
    *("lexical_declaration", "object_pattern", "array_pattern"),
}
_CLOSERS = {"(": ")", "[": "]", "{": "}", "${": "}"}


@cache
def _parser(language: str) -> Parser:
    module, function = _GRAMMARS[language]
    return Parser(Language(getattr(import_module(module), function)()))


def tree_of(language: str, data: bytes) -> Node:
    return _parser(language).parse(data).root_node


def descendants(node: Node) -> Iterator[Node]:
    """The node and the named ones within it, in the file's order."""
    stack = [node]
    while stack:
        node = stack.pop()
        yield node
        stack += reversed(node.named_children)


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def valid_tree_of(source: Source) -> Node:
    """A tree without errors, if only the grammar's gaps stood in the way."""
    text = source.text + "\n"  # Go's grammar needs the last line to end
    root = tree_of(source.language, text.encode())
    if not root.has_error:
        return root
    for pattern, replacement in GAPS.get(source.language, ()):
        text = re.sub(pattern, partial(_on_the_same_lines, replacement), text)
    return tree_of(source.language, text.encode())


def _on_the_same_lines(replacement: str, match: re.Match[str]) -> str:
    replaced = match.expand(replacement)
    return replaced + "\n" * (match[0].count("\n") - replaced.count("\n"))


def grammar_error(source: Source) -> ParseError | None:
    root = valid_tree_of(source)
    if root.has_error:
        return _first_error(root)
    if source.language == GO:
        return _go_error(root)
    return None if source.language == RUST else _repeated_declaration(root)


def _first_error(node: Node) -> ParseError:
    """An error's node can span the whole file, so look for the innermost one."""
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    if node.is_missing and not node.is_named:
        return ParseError(line_of(node), f"'{node.type}' is missing")
    opened: list[Node] = []
    for child in node.children:
        if child.type in _CLOSERS:
            opened.append(child)
        elif opened and child.type == _CLOSERS[opened[-1].type]:
            opened.pop()
    return ParseError(line_of(opened[-1] if opened else node), "invalid syntax")


def _go_error(root: Node) -> ParseError | None:
    """The grammar also accepts snippets, which the compiler does not."""
    items = [child for child in root.named_children if child.type != "comment"]
    if not items or items[0].type != "package_clause":
        return ParseError(1, "it does not start with a package clause")
    for item in items[1:]:
        if item.type == "short_var_declaration" or not item.type.endswith("_declaration"):
            return ParseError(line_of(item), "a statement is outside any function")
    return None


def _repeated_declaration(root: Node) -> ParseError | None:
    """JavaScript refuses the whole file for it. An edit that is applied twice leaves one."""
    for block in descendants(root):
        if block.type not in ("program", "statement_block"):
            continue
        seen = set()
        for statement in block.named_children:
            for name in _names_bound_by(statement):
                # In TypeScript an imported type may share its name with a value.
                key = (statement.type == "import_statement", name.text)
                if key in seen:
                    return ParseError(line_of(name), f"'{text_of(name)}' is declared twice")
                seen.add(key)
    return None


def _names_bound_by(node: Node) -> Iterator[Node]:
    if node.type in ("identifier", "type_identifier", "shorthand_property_identifier_pattern"):
        yield node
    elif node.type in _BINDING_LISTS:
        for child in node.named_children:
            yield from _names_bound_by(child)
    for field in _BINDING_FIELDS.get(node.type, ()):
        if bound := node.child_by_field_name(field):
            yield from _names_bound_by(bound)
            return
