"""The first error in a Python file, whichever version of Python 3 it is written for.

Python's own compiler is exact, but refuses syntax that is newer than itself. tree-sitter knows
the new strings, but accepts bad indentation. So what is new is rewritten, and compiled again.
"""

import ast
import codecs
import re

from axiom_tui.review.signals.parsing.grammars import descendants, tree_of
from axiom_tui.review.signals.parsing.paths import PYTHON
from axiom_tui.review.signals.parsing.protocol import ParseError, Source

_TYPE_PARAMETERS = rb"\[(?:[^][]|\[(?:[^][]|\[(?:[^][]|\[[^][]*+\])*+\])*+\])++\]"
_GENERIC = re.compile(
    rb"(?m)^([ \t]*(?:class|(?:async +)?def) +[\w\x80-\xff]+) *" + _TYPE_PARAMETERS
)
_ALIAS = re.compile(rb"(?m)^([ \t]*)type +(?=[\w\x80-\xff]+ *(?:" + _TYPE_PARAMETERS + rb")? *=)")
_GENERIC_ALIAS = re.compile(rb"(?m)^([ \t]*type +[\w\x80-\xff]+) *" + _TYPE_PARAMETERS)
_BARE_EXCEPTIONS = re.compile(rb"(?m)^([ \t]*except\*? +)([\w.]+(?: *, *[\w.]+)+),? *:")
_LAZY_IMPORT = re.compile(rb"(?m)^([ \t]*)lazy +(?=import |from )")
_UNPACKING_COMPREHENSION = re.compile(rb"([\[({]\s*)\*(?=[^\n*]*\s+(?:async +)?for )")
_UNPACKING_DICTIONARY = re.compile(rb"(\{\s*)\*\*(?=[^\n]*\s+(?:async +)?for )")
_INTERPOLATED = re.compile(rb"r?[ft]", re.IGNORECASE)


def python_error(source: Source) -> ParseError | None:
    if _compiler_error(source.data) is None:
        return None
    return _compiler_error(_without_new_syntax(source.data.removeprefix(codecs.BOM_UTF8)))


def _compiler_error(data: bytes) -> ParseError | None:
    """Bytes let the compiler follow a coding line. Nothing is run."""
    try:
        compile(data, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        if b"\0" in data:
            line = data.count(b"\n", 0, data.index(b"\0")) + 1
            return ParseError(line, "it holds a null byte, or is not in UTF-8")
        return ParseError(getattr(error, "lineno", 1) or 1, getattr(error, "msg", str(error)))
    return None


def _without_new_syntax(data: bytes) -> bytes:
    """What Python 3.12 to 3.15 added, as older syntax on the same lines."""
    data = _with_plain_strings(data)
    for pattern in (_GENERIC, _GENERIC_ALIAS):
        data = pattern.sub(lambda match: match[1] + b" \\\n" * match[0].count(b"\n"), data)
    for pattern in (_ALIAS, _LAZY_IMPORT, _UNPACKING_COMPREHENSION, _UNPACKING_DICTIONARY):
        data = pattern.sub(rb"\1", data)
    return _BARE_EXCEPTIONS.sub(rb"\1(\2):", data)


def _with_plain_strings(data: bytes) -> bytes:
    """An f-string may now nest its quotes and span lines, and t-strings are new."""
    pieces, position = [], 0
    for node in descendants(tree_of(PYTHON, data)):
        start = node.start_byte
        is_interpolated = node.type == "string" and _INTERPOLATED.match(data, start)
        if is_interpolated and start >= position and not node.has_error:
            line_breaks = b"\\\n" * data.count(b"\n", start, node.end_byte)
            pieces += [data[position:start], b'r"', line_breaks, b'" ']
            position = node.end_byte
    return b"".join(pieces) + data[position:]
