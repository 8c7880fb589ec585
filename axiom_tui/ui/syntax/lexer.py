"""Chooses a file's lexer, and cuts its tokens into coloured spans for each line."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from posixpath import basename, splitext

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Token, _TokenType
from pygments.util import ClassNotFound

from axiom_tui.ui.syntax.protocol import CLASSES, LexSource

_SAMPLED_CHARACTERS = 2000
_VERSION = re.compile(r"[\d.]+$")
# Extensions that pygments does not know, or gives to a rarer language.
_EXTENSIONS = {
    ".cts": "typescript",
    ".h": "cpp",
    ".jsonc": "json",
    ".mts": "typescript",
    ".pl": "perl",
    ".sql": "sql",
}
_INTERPRETERS = {
    "ash": "sh",
    "bun": "typescript",
    "dash": "sh",
    "deno": "typescript",
    "node": "javascript",
    "pypy": "python",
    "Rscript": "r",
    "tclsh": "tcl",
    "uv": "python",
}
# A token that is not listed takes the class of its parent.
_CLASS_NAMES = {
    Token.Comment: "comment",
    # pygments files `#define` under comments, but it is code and must not look idle.
    Token.Comment.Preproc: "keyword",
    Token.Comment.PreprocFile: "string",
    Token.Generic.Heading: "heading",
    Token.Generic.Subheading: "heading",
    Token.Keyword: "keyword",
    Token.Keyword.Constant: "constant",
    Token.Keyword.Type: "type",
    Token.Literal.Date: "number",
    Token.Name.Attribute: "attribute",
    Token.Name.Builtin: "function",
    Token.Name.Builtin.Pseudo: "constant",
    Token.Name.Class: "type",
    Token.Name.Constant: "constant",
    Token.Name.Decorator: "attribute",
    Token.Name.Entity: "constant",
    Token.Name.Exception: "type",
    Token.Name.Function: "function",
    Token.Name.Tag: "tag",
    Token.Number: "number",
    Token.Operator: "operator",
    Token.Operator.Word: "keyword",
    Token.String: "string",
    Token.String.Escape: "constant",
}


def lexer_for(path: str, text: str) -> Lexer | None:
    if language := _EXTENSIONS.get(splitext(path)[1]):
        return get_lexer_by_name(language)
    # The sample decides between languages that share an extension.
    sample = text[:_SAMPLED_CHARACTERS]
    with suppress(ClassNotFound):
        return get_lexer_for_filename(basename(path), sample)
    if interpreter := _interpreter(sample.partition("\n")[0]):
        with suppress(ClassNotFound):
            return get_lexer_by_name(_INTERPRETERS.get(interpreter, interpreter))
    return None


@cache
def class_of(token: _TokenType) -> int | None:
    """An index into CLASSES, or None for a token that stays plain."""
    if token in _CLASS_NAMES:
        return CLASSES.index(_CLASS_NAMES[token])
    return None if token.parent is None else class_of(token.parent)


def _interpreter(first_line: str) -> str | None:
    if not first_line.startswith("#!"):
        return None
    for word in first_line.removeprefix("#!").split():
        belongs_to_env = basename(word) == "env" or word.startswith("-") or "=" in word
        if not belongs_to_env:
            return _VERSION.sub("", basename(word))
    return None


_BOM = "\ufeff"


def spans_by_line(source: LexSource) -> Iterator[list[int]]:
    """For each line in turn, three numbers a span. Ends where there is no more colour."""
    text, extents = _flattened(source.lines)
    lexer = lexer_for(source.path, text)
    if lexer is None:
        return
    tokens = _tokens(lexer, text)
    start = end = 0
    colour = None
    for line_start, line_end in extents:
        numbers: list[int] = []
        while True:
            first, last = max(start, line_start), min(end, line_end)
            if colour is not None and first < last:
                _add_span(numbers, first - line_start, last - line_start, colour)
            if end >= line_end:
                break
            token = next(tokens, None)
            if token is None:
                return
            start, end, colour = token
        yield numbers


def _flattened(lines: list[bytes]) -> tuple[str, list[tuple[int, int]]]:
    """The text as lexers expect it, and where in it each `Side.text` starts and ends."""
    parts = []
    extents = []
    position = 0
    for line in lines:
        part = line.decode("utf-8", "surrogateescape")
        if part.endswith("\r\n"):
            part = part[:-2] + "\n"
        extents.append((position, position + len(part.removesuffix("\n"))))
        parts.append(part)
        position += len(part)
    # Some languages end a comment at a lone CR: what follows one must not look idle.
    text = "".join(parts).replace("\r", "\n")
    if text.startswith(_BOM):
        text = text.removeprefix(_BOM)
        extents = [(start - 1, end - 1) for start, end in extents]
    return (text if text.endswith("\n") else text + "\n"), extents


def _tokens(lexer: Lexer, text: str) -> Iterator[tuple[int, int, int | None]]:
    """Stops at a token that is not in the text, since all after it would be misplaced."""
    position = 0
    # `get_tokens` would strip and rewrite the text first.
    for claimed_position, token, value in lexer.get_tokens_unprocessed(text):
        # Nested lexers misreport positions and others skip text, so neither count is trusted.
        if not text.startswith(value, position):
            if claimed_position < position or not text.startswith(value, claimed_position):
                return
            position = claimed_position
        yield position, position + len(value), class_of(token)
        position += len(value)


def _add_span(numbers: list[int], start: int, end: int, colour: int) -> None:
    if numbers[-2:] == [start, colour]:
        numbers[-2] = end
    else:
        numbers += (start, end, colour)
