"""Chooses a lexer for a file, and a class of colour for each of its tokens."""

import re
from contextlib import suppress
from functools import cache
from posixpath import basename, splitext

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Token, _TokenType
from pygments.util import ClassNotFound

from axiom_tui.ui.syntax.protocol import CLASSES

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
