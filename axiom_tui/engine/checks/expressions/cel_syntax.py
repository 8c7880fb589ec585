"""Parsing a CEL expression, and refusing one that is over the limits or calls other functions."""

from collections.abc import Iterator
from functools import cache, lru_cache

from lark import Lark, Token, Tree, UnexpectedInput

from axiom_tui.model.errors import AxiomError, Code

Node = Tree[Token]

LOOPS = ("all", "exists", "exists_one", "map", "filter")
_FUNCTIONS = (
    *LOOPS,
    *("has", "size", "contains", "startsWith", "endsWith", "matches", "lowerAscii", "upperAscii"),
    *("trim", "split", "join", "indexOf", "lastIndexOf", "substring"),
    *("string", "int", "uint", "double", "bool", "bytes", "dyn", "type"),
)
_MOST_DEPTH = 24
_MOST_NODES = 2000
_MOST_ITEMS = 256
_MOST_ARGUMENTS = 8

# Runs of operators are flat, so that only what counts as depth makes the tree deep.
_GRAMMAR = r"""
?expression: logic | logic "?" expression ":" expression -> conditional
?logic: relation (LOGIC relation)*
?relation: arithmetic ((RELATION | IN) arithmetic)*
?arithmetic: unary ((ARITHMETIC | MINUS) unary)*
?unary: (NOT | MINUS)* member
?member: primary (field | method | index)*
field: "." NAME
method: "." NAME "(" _items? ")"
index: "[" expression "]"
?primary: NAME -> name
    | NAME "(" _items? ")" -> call
    | NUMBER -> number
    | STRING -> string
    | "(" expression ")" -> group
    | "[" _items? "]" -> list
    | "{" (entry ("," entry)* ","?)? "}" -> map
entry: expression ":" expression
_items: expression ("," expression)* ","?

LOGIC: "&&" | "||"
RELATION: "==" | "!=" | "<=" | ">=" | "<" | ">"
IN: /in\b/
ARITHMETIC: "+" | "*" | "/" | "%"
MINUS: "-"
NOT: "!"
NAME: /[A-Za-z_][A-Za-z0-9_]*/
NUMBER: /0[xX][0-9a-fA-F]+[uU]?|[0-9]+([uU]|(\.[0-9]+)?([eE][+-]?[0-9]+)?)/
STRING.2: /[bBrR]?(?P<quotes>'{3}|"{3})(\\[\s\S]|[^\\])*?(?P=quotes)/
    | /[bBrR]?('(\\.|[^'\\\r\n])*'|"(\\.|[^"\\\r\n])*")/
COMMENT.2: /\/\/[^\n]*/
%ignore COMMENT
%ignore /[ \t\r\n]+/
"""


@lru_cache(maxsize=64)
def parse(expression: str) -> Node:
    try:
        tree = _parser().parse(expression.removeprefix("\ufeff"))
    except UnexpectedInput as error:
        where = f"line {error.line}, column {error.column}"
        raise refusal(f"is not valid CEL at {where}. Correct it") from None
    if _count_nodes(tree, 1) > _MOST_NODES:
        raise refusal(f"has over {_MOST_NODES} parts. Split it into several checks")
    return tree


def refusal(reason: str) -> AxiomError:
    return AxiomError(Code.PREDICATE_PARAMS, f"Its expression {reason}.")


def branches(node: Node) -> list[Node]:
    return [child for child in node.children if isinstance(child, Tree)]


def word(node: Node) -> str:
    """The text of a literal, or the name of a variable, a field or a function."""
    return str(node.children[0])


def variable_uses(node: Node) -> Iterator[tuple[str, str | None]]:
    """Each use of a variable, with the field that is taken from it, if one is."""
    parts = branches(node)
    if node.data == "name":
        yield word(node), None
    elif node.data == "member" and (parts[0].data, parts[1].data) == ("name", "field"):
        yield word(parts[0]), word(parts[1])
        parts = parts[2:]
    for part in parts:
        yield from variable_uses(part)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="expression", parser="lalr")


def _count_nodes(node: Node, depth: int) -> int:
    """Raises at the first limit that is broken, before the recursion can go deep."""
    if depth > _MOST_DEPTH:
        raise refusal(f"nests deeper than {_MOST_DEPTH} levels. Split it into several checks")
    parts = branches(node)
    match node.data:
        case "logic" | "relation" | "arithmetic" | "unary":
            operators = len(node.children) - len(parts)
            return operators + sum(_count_nodes(part, depth) for part in parts)
        case "member":
            return sum(_count_nodes(part, depth + step) for step, part in enumerate(parts))
        case "entry":
            return sum(_count_nodes(part, depth) for part in parts)
        case "group":
            return _count_nodes(parts[0], depth + 1)
        case "conditional":
            outcomes = sum(_count_nodes(part, depth + 1) for part in parts[1:])
            return 1 + _count_nodes(parts[0], depth) + outcomes
        case "list" | "map" if len(parts) > _MOST_ITEMS:
            raise refusal(f"has a {node.data} of over {_MOST_ITEMS} items. Use a shorter one")
        case "call" | "method":
            _require_callable(word(node), parts)
    return 1 + sum(_count_nodes(part, depth + 1) for part in parts)


def _require_callable(name: str, arguments: list[Node]) -> None:
    if name not in _FUNCTIONS:
        raise refusal(f"calls {name}, which is not allowed. Use {', '.join(_FUNCTIONS)}")
    if len(arguments) > _MOST_ARGUMENTS:
        raise refusal(f"gives {name} over {_MOST_ARGUMENTS} arguments. Give it fewer")
