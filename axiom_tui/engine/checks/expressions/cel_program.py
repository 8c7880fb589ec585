"""Rewriting a parsed expression so that the CEL library gives the answer that AXIOM would."""

import re
from enum import Enum, auto

from axiom_tui.engine.checks.expressions.cel_patterns import python_pattern
from axiom_tui.engine.checks.expressions.cel_strings import NUL_SUBSTITUTE, without_nul
from axiom_tui.engine.checks.expressions.cel_syntax import (
    LOOPS,
    Node,
    branches,
    refusal,
    variable_uses,
    word,
)
from axiom_tui.engine.checks.expressions.protocol import Loop, Piece, Program
from axiom_tui.model.errors import AxiomError, Code

_ESCAPE = re.compile(r"\\(?:[xX](\w{2})|u(\w{4})|U(\w{8})|([0-3][0-7]{2})|(.))", re.DOTALL)
_SHORT_ESCAPES = dict(zip("abfnrtv\\?\"'`", "\a\b\f\n\r\t\v\\?\"'`", strict=True))
_OUR_METHODS = ("lowerAscii", "upperAscii", "trim", "indexOf", "lastIndexOf", "substring", "split")
_CONVERSIONS = {
    "bytes": ("string", f"replace('{NUL_SUBSTITUTE}', '\\x00')"),
    "string": ("double", "our_decimal()"),
    "int": ("string", "our_digits()"),
    "uint": ("string", "our_digits()"),
}
_ORDERINGS = ("<", "<=", ">", ">=")


class _Form(Enum):
    CHECKED = auto()
    """Only for the type checker, which is stricter than AXIOM's in places and laxer in others."""
    WHOLE = auto()
    SPLIT = auto()
    """Each loop is a call of a function of ours, which has no limit on its rounds."""


def program_of(tree: Node) -> Program:
    loops: list[Loop] = []
    checked = _Writer(_Form.CHECKED, [], loops).write(tree)
    main = _Writer(_Form.SPLIT, [], loops).piece(tree)
    has_uints = any(
        word(node) == "uint" or (node.data == "number" and word(node)[-1] in "uU")
        for node in tree.iter_subtrees()
        if node.data in ("call", "number")
    )
    # A uint that passes through Python comes back as an int.
    return Program(checked, main._replace(split=main.whole) if has_uints else main, loops)


class _Writer:
    def __init__(self, form: _Form, variables: list[str], loops: list[Loop]) -> None:
        self._form = form
        self._variables = variables
        """Those of the loops of ours around the text, outermost first."""
        self._loops = loops

    def piece(self, node: Node) -> Piece:
        earlier = len(self._loops)
        split = self._with_variables(self.write(node))
        own = [loop for loop in self._loops[earlier:] if loop.level == len(self._variables)]
        if self._variables and all(loop.is_constant for loop in own):
            return Piece(split, split)  # so that those run once, and not once for each item
        whole = _Writer(_Form.WHOLE, self._variables, self._loops).write(node)
        return Piece(self._with_variables(whole), split)

    def _with_variables(self, text: str) -> str:
        for level, name in reversed(list(enumerate(self._variables))):
            text = f"cel.bind({name}, item{level}(), {text})"
        return text

    def write(self, node: Node) -> str:
        match node.data:
            case "name" | "number":
                return word(node)
            case "string":
                return word(node) if word(node)[0] in "bB" else _literal(_text_of(node))
            case "member":
                return self._member(branches(node))
            case "call":
                return self._call(word(node), branches(node))
            case "relation" if self._form is _Form.CHECKED:
                return self._checked_relation(node)
            case "logic" | "relation" | "arithmetic" | "unary":
                return " ".join(
                    each if isinstance(each, str) else self.write(each) for each in node.children
                )
        return self._enclosed(str(node.data), [self.write(part) for part in branches(node)])

    def _enclosed(self, kind: str, parts: list[str]) -> str:
        if kind == "conditional":
            return f"{parts[0]} ? ({parts[1]}) : {parts[2]}"
        if kind == "entry":
            return f"{parts[0]}: {parts[1]}"
        opening, closing = {"group": ("(", ")"), "list": ("[", "]"), "map": ("{", "}")}[kind]
        if self._form is _Form.CHECKED and len(parts) > 1:
            # All items must have one type, as the two outcomes of a conditional must.
            half = len(parts) // 2
            first, second = self._enclosed(kind, parts[:half]), self._enclosed(kind, parts[half:])
            return f"(true ? {first} : {second})"
        return f"{opening}{', '.join(parts)}{closing}"

    def _checked_relation(self, node: Node) -> str:
        """`1 < 1.5` runs, but the checker knows no such comparison."""
        text, *operands = map(self.write, branches(node))
        for operator, right in zip(node.children[1::2], operands, strict=True):
            is_ordering = operator in _ORDERINGS
            text = f"compare({text}, {right})" if is_ordering else f"{text} {operator} {right}"
        return text

    def _call(self, name: str, arguments: list[Node]) -> str:
        if name == "has":
            _require_fields(arguments)
        if name == "matches":
            _pattern_in(arguments[1:])
            raise _type_error("must call matches on its text, as in text.matches('pattern')")
        written = ", ".join(map(self.write, arguments))
        if name in _CONVERSIONS and len(arguments) == 1:
            written = self._adjusted(written, *_CONVERSIONS[name])
        if name == "string":
            return f"string({written}).replace('\\x00', '{NUL_SUBSTITUTE}')"
        return f"{name}({written})"

    def _adjusted(self, value: str, kind: str, method: str) -> str:
        """The value after a call of the method, if it turns out to be of that type."""
        if self._form is _Form.CHECKED:
            return value
        return f"cel.bind(it, {value}, type(it) == {kind} ? it.{method} : it)"

    def _member(self, steps: list[Node]) -> str:
        *before, last = steps
        if not before:
            return self.write(last)
        arguments = branches(last)
        if last.data == "field":
            return f"{self._member(before)}.{word(last)}"
        if last.data == "index":
            return f"{self._member(before)}[{self.write(arguments[0])}]"
        if word(last) in LOOPS:
            return self._loop(word(last), before, arguments)
        if word(last) == "matches":
            return f"{self._member(before)}.our_matches({_literal(_pattern_in(arguments))})"
        name = f"our_{word(last)}" if word(last) in _OUR_METHODS else word(last)
        return f"{self._member(before)}.{name}({', '.join(map(self.write, arguments))})"

    def _loop(self, kind: str, source: list[Node], arguments: list[Node]) -> str:
        if len(arguments) not in ((2, 3) if kind == "map" else (2,)):
            raise _type_error(f"gives {kind} the wrong number of arguments")
        if arguments[0].data != "name":
            raise refusal(f"must name a variable first in {kind}, as in {kind}(a, ...)")
        if self._form is not _Form.SPLIT:
            items = self._member(source)
            if kind in ("map", "filter") and source[-1].data != "method":
                items = self._adjusted(items, "map", "our_keys()")  # the library's order is random
            return f"{items}.{kind}({', '.join(map(self.write, arguments))})"
        inner = _Writer(self._form, [*self._variables, word(arguments[0])], self._loops)
        bodies = [inner.piece(body) for body in arguments[1:]]
        piece = self.piece(Node("member", [*source]))
        read = {name for part in (*source, *arguments) for name, _ in variable_uses(part)}
        is_constant = read.isdisjoint(self._variables)
        self._loops.append(Loop(kind, len(self._variables), piece, bodies, is_constant))
        return f"loop{len(self._loops) - 1}()"


def _require_fields(arguments: list[Node]) -> None:
    steps = branches(arguments[0]) if len(arguments) == 1 and arguments[0].data == "member" else []
    if not steps or steps[0].data != "name" or any(step.data != "field" for step in steps[1:]):
        raise _type_error("must give has a variable and its fields. After an index, use `in`")


def _type_error(reason: str) -> AxiomError:
    return AxiomError(Code.PROVIDER_FAILED, f"Its expression {reason}.")


def _pattern_in(arguments: list[Node]) -> str:
    if len(arguments) != 1 or arguments[0].data != "string" or word(arguments[0])[0] in "bB":
        raise refusal("must give matches its pattern as one string in quotes")
    return python_pattern(_text_of(arguments[0]))


def _text_of(string: Node) -> str:
    source = word(string)
    quoted = source.lstrip("rR")
    width = 3 if quoted.startswith(("'''", '"""')) else 1
    body = quoted[width:-width]
    try:
        return _ESCAPE.sub(_unescaped, body) if quoted == source else body
    except (KeyError, ValueError, OverflowError):
        raise refusal("has a string with an invalid escape. Double the backslash") from None


def _unescaped(escape: re.Match[str]) -> str:
    if escape[5]:
        return _SHORT_ESCAPES[escape[5]]
    point = int(escape[4], 8) if escape[4] else int(escape[0][2:], 16)
    return chr(point).encode().decode()  # raises for a surrogate


def _literal(text: str) -> str:
    try:
        escaped = re.sub(r"[^\w ./]", lambda each: f"\\U{ord(each[0]):08x}", without_nul(text))
    except ValueError as error:
        raise _type_error(f"failed: {error}") from None
    return f"'{escaped}'"
