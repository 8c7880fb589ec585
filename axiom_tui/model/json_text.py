"""JSON as JavaScript reads and writes it, since AXIOM's digests are made there."""

import json
import math
from typing import Any

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.limits import MAX_JSON_DEPTH, MAX_SAFE_INTEGER

TOO_DEEP = f"it nests deeper than the limit of {MAX_JSON_DEPTH} levels"


def parse_json(data: bytes | str, code: Code, what: str) -> Any:
    """Parse a document, or raise `code` with the line and column of the fault."""
    try:
        return load_json(data)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        message = f"{what} is not valid JSON: {error.msg.removesuffix(' at')} at {where}."
        raise AxiomError(code, message, line=error.lineno, column=error.colno) from error
    except RecursionError as error:
        raise AxiomError(code, f"{what} is refused: {TOO_DEEP}.") from error
    except ValueError as error:
        raise AxiomError(code, f"{what} is not valid JSON: {error}.") from error


def load_json(data: bytes | str) -> Any:
    return json.loads(
        data, parse_float=json_number, parse_int=json_number, parse_constant=json_number
    )


def compact_json(document: Any) -> bytes:
    text = json.dumps(document, ensure_ascii=False, separators=(",", ":"))
    # A lone surrogate becomes its \uXXXX escape, as in JavaScript.
    return text.encode("utf-8", "backslashreplace")


def plain_json(value: Any, depth: int) -> Any:
    """A copy of a free-form value, `depth` levels into its document, as AXIOM would hold it."""
    if isinstance(value, dict | list) and depth >= MAX_JSON_DEPTH:
        raise ValueError(TOO_DEEP)
    if isinstance(value, dict):
        return {
            _key(key): plain_json(item, depth + 1)
            for key, item in value.items()
            if key != "__proto__"
        }
    if isinstance(value, list):
        return [plain_json(item, depth + 1) for item in value]
    if isinstance(value, str):
        return well_formed(value)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int | float):
        return json_number(str(value))
    raise ValueError(f"a {type(value).__name__} is not a JSON value")


def well_formed(text: str) -> str:
    """Refuse lone surrogates, which have no UTF-8 form and so no digest."""
    try:
        text.encode()
    except UnicodeEncodeError:
        raise ValueError("text holds a lone surrogate") from None
    return text


def _key(key: object) -> str:
    if not isinstance(key, str):
        raise ValueError(f"the key {key!r} is not text")
    return well_formed(key)


def json_number(literal: str | float) -> int | float:
    number = float(literal)
    if not math.isfinite(number):
        raise ValueError(f"{str(literal)[:20]} is not a finite number")
    return int(number) if number.is_integer() and abs(number) <= MAX_SAFE_INTEGER else number
