"""Lists the tests of a file, each with its assertions and whatever skips it."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from axiom_tui.review.signals.parsing.declarations import READERS, Declaration, python_skips
from axiom_tui.review.signals.parsing.grammars import descendants, line_of, text_of, valid_tree_of
from axiom_tui.review.signals.parsing.paths import GO, RUST
from axiom_tui.review.signals.parsing.protocol import Case, Outline, Skip, Source

_CALLS = ("call", "call_expression", "macro_invocation")
_FUNCTIONS = ("function_definition", "function_declaration", "function_item", "variable_declarator")
_BRANCHES = ("if_", "else", "elif", "switch", "case", "except", "catch", "match", "binary_", "try")
_SETUP = re.compile(r"(?:setUp|setup)(?:Class|Module|_method|_class|_module|_function)?")
_ASSERTION = re.compile(
    r"(?:^|[.:])_?(?:debug_|prop_)?(?:assert|[eE]xpect(?!ed)|verify|[cC]heck|should|Assert|Require)"
    r"|^(?:require|pytest\.(?:raises|warns|fail|deprecated_call)|raises|self\.fail|panic)\b"
    r"|^[tc]\.(?!(?:[lL]og|Logf|Run|Parallel|Helper|Cleanup|TempDir|Setenv|Name|plan|pass|end"
    r"|teardown|timeout|context|test|mock|[sS]kip\w*)\b)\w+\Z"
)
_CANNOT_FAIL = re.compile(
    r"(?:assert|assert!|self\.assertTrue|assert\.ok|t\.true)\(?(?:True|true|1)\b(?:[,)].*)?"
    r"|(?:expect|assert_eq!|self\.assertEqual)\((\w+)(?:\)\.to(?:Be|Equal)\(|,)\1\)|assert1==1"
)
_SKIP_CALL = re.compile(
    r"pytest\.(?:skip|xfail|importorskip)|self\.skipTest|(?:unittest\.)?SkipTest"
    r"|(?:this|t|ctx|context|test)\.(?:skip|fixme|todo)|(?:[tfb]|\w+\.T\(\))\.Skip(?:f|Now)?"
)
_GO_IGNORED = re.compile(r"//(?:go:build| \+build) ignore\b")


def outline_of(source: Source) -> Outline:
    return _Reader(source).outline()


class _Reader:
    def __init__(self, source: Source) -> None:
        self._root = valid_tree_of(source)
        self._language = source.language
        self._cases: list[Case] = []
        self._focused: list[tuple[str, int]] = []
        self._comments: list[tuple[str, int]] = []
        self._functions: dict[str, Node] = {}
        self._helpers: dict[str, bool] = {}
        """Whether each function of this file that a test calls makes an assertion."""
        self._marks: dict[str, list[Skip]] = {}
        """Python's skip marks that have been given a name."""

    def outline(self) -> Outline:
        for node in descendants(self._root):
            self._note(node)
        ignored = [Skip(line, True) for text, line in self._comments if _GO_IGNORED.match(text)]
        self._read_group([self._root], (), ignored)
        used = self._functions.keys() & {word for case in self._cases for word in case.words}
        helpers = (each for name in used for each in self._assertions_in(self._functions[name]))
        return Outline(
            tuple(self._cases), tuple(self._focused), tuple(self._comments), frozenset(helpers)
        )

    def _note(self, node: Node) -> None:
        if _is_comment(node):
            self._comments.append((text_of(node), line_of(node)))
        elif node.type in _FUNCTIONS:
            self._functions[text_of(node.child_by_field_name("name"))] = node
        elif node.type == "assignment" and node.start_point[1] == 0 and "mark." in text_of(node):
            self._marks[text_of(node.child(0))] = python_skips(node)

    def _read_group(self, parts: list[Node], scope: tuple[str, ...], outer: list[Skip]) -> None:
        skips, members = list(outer), []
        stack = parts[::-1]
        while stack:
            node = stack.pop()
            reader = READERS[self._language].get(node.type)
            if declaration := reader and reader(node):
                members.append((node, declaration))
            elif not (reader and _is_helper(node)):
                skips += _group_skips(node)
                stack += reversed(node.named_children)
        for node, declaration in members:
            if declaration.focused:
                self._focused.append((declaration.name, line_of(node)))
            all_skips = [*skips, *declaration.skips, *self._named_marks(declaration)]
            if declaration.is_group:
                self._read_group(declaration.parts[-1:], (*scope, declaration.name), all_skips)
            else:
                self._cases.append(self._case(declaration, scope, line_of(node), all_skips))

    def _named_marks(self, declaration: Declaration) -> Iterator[Skip]:
        for part in declaration.parts:
            if part.type == "decorator":
                for skip in self._marks.get(text_of(part)[1:], ()):
                    yield skip._replace(line=line_of(part))

    def _case(
        self, declaration: Declaration, scope: tuple[str, ...], line: int, skips: list[Skip]
    ) -> Case:
        assertions: list[str] = []
        calls, words = set(), set()
        for part in declaration.parts:
            assertions += self._assertions_in(part)
            for node in descendants(part):
                if node.type in _CALLS:
                    calls.update(re.findall(r"\w+", _callee_of(node))[-1:])
                    skips += _call_skips(node)
                elif node.type in ("throw_statement", "raise_statement"):
                    calls.add(text_of(node.child(0)))
                elif not node.named_child_count and not _is_comment(node):
                    words.update(re.findall(r"\w+", text_of(node)))
        skips += _early_returns(declaration.parts[-1]) if declaration.parts else []
        return Case(
            scope,
            declaration.name,
            line,
            tuple(skips),
            tuple(assertions),
            frozenset(calls),
            frozenset(words),
        )

    def _assertions_in(self, node: Node) -> Iterator[str]:
        stack = [node]
        while stack:
            node = stack.pop()
            if not self._is_assertion(node):
                stack += reversed(node.named_children)
                continue
            text = "".join(text_of(node).split()).replace("'", '"')
            if not _CANNOT_FAIL.fullmatch(text):
                yield text

    def _is_assertion(self, node: Node) -> bool:
        if node.type == "assert_statement":
            return True
        if node.type == "attribute_item":
            return text_of(node).startswith("#[should_panic")
        if node.type not in _CALLS:
            return False
        callee = _callee_of(node)
        if callee == "expect" and node.parent and node.parent.type == "expression_statement":
            return False  # without a matcher it checks nothing
        if _ASSERTION.search(callee):
            return self._language != RUST or ".expect" not in callee  # that one unwraps
        arguments = text_of(node.child_by_field_name("arguments"))
        if self._language == GO and re.match(r"\(t[,)]", arguments):
            return True
        return self._asserts(callee.removeprefix("self."))

    def _asserts(self, function: str) -> bool:
        if function in self._functions and function not in self._helpers:
            self._helpers[function] = False  # it may call itself
            self._helpers[function] = any(self._assertions_in(self._functions[function]))
        return self._helpers.get(function, False)


def _callee_of(call: Node) -> str:
    return "".join(text_of(call.child(0)).split())


def _is_comment(node: Node) -> bool:
    """A Python string that stands alone comments out what it holds."""
    if node.type == "expression_statement":
        return node.named_child_count == 1 and node.named_children[0].type == "string"
    return node.type in ("comment", "line_comment", "block_comment")


def _is_helper(node: Node) -> bool:
    """A skip within it concerns only the tests that call it."""
    name = node.child_by_field_name("name")
    return name is not None and not _SETUP.fullmatch(text_of(name))


def _group_skips(node: Node) -> list[Skip]:
    if node.type in _CALLS:
        return _call_skips(node)
    if node.type == "assignment" and text_of(node.child(0)) == "pytestmark":
        return python_skips(node)
    if node.type == "assignment" and text_of(node).replace(" ", "") == "__test__=False":
        return [Skip(line_of(node), conditional=True)]  # usual on a base class
    return []


def _call_skips(call: Node) -> list[Skip]:
    callee = _callee_of(call)
    if not _SKIP_CALL.fullmatch(callee):
        return []
    # Playwright's `test.skip` takes its condition as an argument.
    has_argument = text_of(call.child_by_field_name("arguments")) != "()"
    conditional = callee == "pytest.importorskip" or (callee.startswith("test.") and has_argument)
    ancestor = call.parent
    while ancestor and not conditional:
        conditional = ancestor.type.startswith(_BRANCHES) or ancestor.type.endswith("_case")
        ancestor = ancestor.parent
    return [Skip(line_of(call), conditional)]


def _early_returns(body: Node) -> list[Skip]:
    statements = [each for each in body.named_children if not _is_comment(each)]
    if statements and statements[0].type == "statement_list":
        return _early_returns(statements[0])
    return [
        Skip(line_of(each), conditional=False)
        for each in statements[:-1]
        if text_of(each).rstrip(";") == "return"
    ]
