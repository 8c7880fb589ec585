"""Running a program on the CEL library. Only the worker imports this."""

import re
import time
from collections.abc import Callable
from functools import cache, partial
from itertools import product
from typing import Any

from cel_expr_python import cel
from cel_expr_python.ext import ext_bindings, ext_strings

from axiom_tui.engine.checks.expressions import cel_strings
from axiom_tui.engine.checks.expressions.protocol import CelRequest, Fault, Loop, Piece, Program

_TEXT, _INT, _BOOL, _ANY = cel.Type.STRING, cel.Type.INT, cel.Type.BOOL, cel.Type.DYN
_MAP = cel.Type.Map(_ANY, _ANY)
_VARIABLES = {"manifest": _MAP, "artifacts": cel.Type.List(_ANY), "content": _MAP, "repo": _MAP}
_COMPARABLE = [
    *product((_INT, cel.Type.UINT, cel.Type.DOUBLE), repeat=2),
    *((each, each) for each in (_TEXT, _BOOL, cel.Type.BYTES)),
]
_TWO_TEXTS_AND_MAYBE_INT = [[_TEXT, _TEXT], [_TEXT, _TEXT, _INT]]
# For each: the function, its result, and the lists of arguments that it takes.
_METHODS: dict[str, tuple[Callable[..., Any], cel.Type, list[list[cel.Type]]]] = {
    "lowerAscii": (str.lower, _TEXT, [[_TEXT]]),
    "upperAscii": (str.upper, _TEXT, [[_TEXT]]),
    "trim": (cel_strings.trim, _TEXT, [[_TEXT]]),
    "indexOf": (cel_strings.index_of, _INT, _TWO_TEXTS_AND_MAYBE_INT),
    "lastIndexOf": (cel_strings.last_index_of, _INT, _TWO_TEXTS_AND_MAYBE_INT),
    "substring": (cel_strings.substring, _TEXT, [[_TEXT, _INT], [_TEXT, _INT, _INT]]),
    "split": (cel_strings.split, cel.Type.List(_TEXT), _TWO_TEXTS_AND_MAYBE_INT),
    "matches": (cel_strings.matches, _BOOL, [[_TEXT, _TEXT]]),
    "digits": (cel_strings.digits, _TEXT, [[_TEXT]]),
    "decimal": (cel_strings.decimal, _TEXT, [[cel.Type.DOUBLE]]),
    "keys": (sorted, cel.Type.List(_ANY), [[_MAP]]),
}
_ACTIVATION_SECONDS = 1.0
_OUT_OF_ROUNDS = "Iteration budget exceeded"
_MISSING_KEY = re.compile(r'Key not found in map : "(.*)"', re.DOTALL)
_MIXED_ITEMS = re.compile(r"'_\?_:_' applied to '\(bool, (list|map)")
_DECORATION = re.compile(
    r"\[?\b[A-Z_]{5,}(: |\])|<input>:\d+:\d+: |\w*Error: |\bour_| \(in container.*"
)


class _EvaluationError(ValueError):
    pass


def answer(request: CelRequest) -> bool | Fault:
    try:
        result = _Evaluation(request.program, _without_nul(request.variables)).result()
    except (RuntimeError, ValueError) as error:
        return Fault(f"Its expression failed: {_reason(str(error), request)}.")
    if not isinstance(result, bool):
        return Fault("Its expression must give true or false. Make it a condition.")
    return result


class _Evaluation:
    """The library stops after 10,000 rounds, so we run the loops that need more."""

    def __init__(self, program: Program, variables: dict[str, Any]) -> None:
        self._program = program
        self._items: dict[int, Any] = {}
        self._compiled: dict[str, cel.Expression] = {}
        self._too_long: set[Piece] = set()
        calls: dict[str, Callable[[], Any]] = {}
        for number, loop in enumerate(program.loops):
            run = partial(self._run_loop, loop)
            calls[f"loop{number}"] = cache(run) if loop.is_constant else run
            calls[f"item{loop.level}"] = partial(self._items.get, loop.level)
        self._environment = _environment(calls)
        self._variables = variables
        self._renew_activation()

    def _renew_activation(self) -> None:
        """An activation keeps every value that was ever computed with it."""
        self._activation = self._environment.Activation(self._variables)
        self._renewal_due = time.process_time() + _ACTIVATION_SECONDS

    def result(self) -> Any:
        _environment({}).compile(self._program.checked)
        return self._value(self._program.main)

    def _value(self, piece: Piece) -> Any:
        if piece not in self._too_long:
            try:
                return self._evaluate(piece.whole)
            except RuntimeError as error:
                if _OUT_OF_ROUNDS not in str(error):
                    raise
                self._too_long.add(piece)
        return self._evaluate(piece.split)

    def _evaluate(self, text: str) -> Any:
        if text not in self._compiled:
            self._compiled[text] = self._environment.compile(text, disable_check=True)
        if time.process_time() > self._renewal_due:
            self._renew_activation()
        value = self._compiled[text].eval(self._activation)
        if value.type() == cel.Type.ERROR:
            raise _EvaluationError(value.value())
        return value.plain_value()

    def _run_loop(self, loop: Loop) -> Any:
        items = self._value(loop.items)
        if not isinstance(items, list | dict):
            raise _EvaluationError(f"{loop.kind} needs a list or a map")
        items = sorted(items) if isinstance(items, dict) else items
        if loop.kind in ("all", "exists"):
            return self._search(loop, items, decisive=loop.kind == "exists")
        results = []
        for item in items:
            self._items[loop.level] = item
            has_condition = loop.kind != "map" or len(loop.bodies) == 2
            if not has_condition or self._holds(loop):
                results.append(self._value(loop.bodies[-1]) if loop.kind == "map" else item)
        return len(results) == 1 if loop.kind == "exists_one" else results

    def _search(self, loop: Loop, items: list[Any], decisive: bool) -> bool:
        """As with && and ||, an item that decides the matter outweighs an error in another."""
        failure = None
        for item in items:
            self._items[loop.level] = item
            try:
                if self._holds(loop) == decisive:
                    return decisive
            except _EvaluationError as error:
                failure = failure or error
        if failure:
            raise failure
        return not decisive

    def _holds(self, loop: Loop) -> bool:
        result = self._value(loop.bodies[0])
        if not isinstance(result, bool):
            raise _EvaluationError(f"the condition of {loop.kind} must give true or false")
        return result


def _environment(calls: dict[str, Callable[[], Any]]) -> cel.Env:
    comparisons = [
        cel.Overload(f"compare{number}", _BOOL, pair) for number, pair in enumerate(_COMPARABLE)
    ]
    functions = [cel.FunctionDecl("compare", comparisons)]
    for name, call in calls.items():
        functions.append(cel.FunctionDecl(name, [cel.Overload(name, _ANY, [], impl=call)]))
    for name, (method, result, forms) in _METHODS.items():
        overloads = [
            cel.Overload(f"{name}_{len(form)}", result, form, is_member=True, impl=method)
            for form in forms
        ]
        functions.append(cel.FunctionDecl(f"our_{name}", overloads))
    extensions = [ext_strings.ExtStrings(), ext_bindings.ExtBindings()]
    return cel.NewEnv(variables=_VARIABLES, extensions=extensions, functions=functions)


def _without_nul(value: Any) -> Any:
    if isinstance(value, dict):
        return {_without_nul(key): _without_nul(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_nul(item) for item in value]
    return cel_strings.without_nul(value) if isinstance(value, str) else value


def _reason(error: str, request: CelRequest) -> str:
    """In the library's words, but without any value that could have come from a file."""
    if _OUT_OF_ROUNDS in error:
        return "with uints it can loop only 10,000 times. Use ints"
    if "bad_alloc" in error:
        return "it needs too much memory. Simplify it"
    if _MIXED_ITEMS.search(error):
        return "the items of a list or a map must be of one type"
    if missing := _MISSING_KEY.search(error):
        paths = [artifact["path"] for artifact in request.variables["artifacts"]]
        is_known = missing[1] in request.program.checked or missing[1] in paths
        key = f"the key {missing[1]}" if is_known else "a key"
        return f"{key} is missing. Test for it first, with `has` or `in`"
    first_line = re.split(r'["\n]', error)[0]
    reason = _DECORATION.sub("", first_line).strip(" :.")
    return f"{reason[:1].lower()}{reason[1:]}. Correct it"
